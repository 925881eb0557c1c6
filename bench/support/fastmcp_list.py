"""Prints the MCP tool list that FastMCP makes of an OpenAPI description in one JSON file."""

import asyncio
import json
import sys
from pathlib import Path

import fastmcp
import httpx2


async def main(path: str) -> None:
    description = json.loads(Path(path).read_text(encoding="utf-8"))
    # Listing sends no request. The address is loopback so that none could leave.
    http = httpx2.AsyncClient(base_url="http://127.0.0.1:9")
    server = fastmcp.FastMCP.from_openapi(description, client=http)
    async with fastmcp.Client(server) as client:
        tools = await client.list_tools()
    listed = [
        t.model_dump(mode="json", by_alias=True, exclude_none=True) for t in tools
    ]
    json.dump({"version": fastmcp.__version__, "tools": listed}, sys.stdout)


asyncio.run(main(sys.argv[1]))
