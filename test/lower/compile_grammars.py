"""Reads a JSON list of schemas, and prints llguidance's objections to each."""

import json
import sys

from llguidance import LLMatcher, LLTokenizer

# A token for each byte, so that no model's vocabulary is needed.
TOKENIZER = LLTokenizer("byte")


def objections(schema: dict) -> list[str]:
    grammar = LLMatcher.grammar_from_json_schema(schema)
    _, messages = LLMatcher.validate_grammar_with_warnings(grammar, TOKENIZER)
    if messages:
        return messages
    matcher = LLMatcher(TOKENIZER, grammar, log_level=0)
    matcher.compute_bitmask()
    return [matcher.get_error()] if matcher.is_error() else []


json.dump([objections(schema) for schema in json.load(sys.stdin.buffer)], sys.stdout)
