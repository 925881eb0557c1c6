"""A module for each tool."""
