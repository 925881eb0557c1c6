// The recordings that do not come out as recordings.test.ts expects, by the end of their path and their index.
export const EXCEPTIONS = [
  {
    reason: "a second message is spliced onto a broken one, so the stream has failed",
    rows: { "spliced-message-start.chunks.txt#0": ["ran 0"] },
  },
  {
    reason: "xAI has run these calls itself, and has answered",
    rows: { "xai-x-search-tool.chunks.txt#0": ["calls and results do not pair up", "next done"] },
  },
  {
    reason: "Snowflake never gives a reason, and its closing usage shows that the stream is whole",
    rows: { "test_snowflake_thinking_streaming.yaml#0": ["next done"] },
  },
  {
    reason: "in a strict schema, null stands for an optional field that is left out",
    rows: { "groq/agent_tool_sessions/sequential_complex_tool_calls_streaming.yaml#3": ["ran 1"] },
  },
  {
    reason: "the fixture's text blocks have a `type`, which Bedrock does not send and its SDK would drop",
    rows: { "amazon-bedrock-json-with-tool.1.json#0": ["empty content"] },
  },
  {
    reason: "the client sent back a turn that this response does not hold",
    rows: {
      "replay[anthropic-claude-sonnet-4-5-openai-responses-gpt-5.4].yaml#0": [
        "lacks .content.input",
        "lacks .content.name",
        "lacks .content.type",
        "lacks .role",
      ],
      "replay[google-gemini-3-flash-preview-openai-responses-gpt-5.4].yaml#0": [
        "lacks .parts.functionCall.args",
        "lacks .parts.functionCall.name",
        "lacks .parts.thoughtSignature",
        "lacks .role",
      ],
      "test_background_mode_with_tool_vcr.yaml#0": ["lacks .arguments", "lacks .name", "lacks .type"],
      "doubleword/prompt_caching/streaming_probe.yaml#1": ["lacks .content.text", "lacks .role"],
      "venice/prompt_caching/streaming_probe.yaml#1": ["lacks .content.text", "lacks .role"],
    },
  },
  {
    reason:
      "the client rewrote a tool search's arguments, an id, a name or a namespace; the echo has the provider's",
    rows: {
      "tool_search_handoff_openai_to_anthropic.yaml#0": ["lacks .arguments"],
      "openai_native_tool_search_gpt_5_6.yaml#0": ["lacks .arguments", "lacks .call_id"],
      "openai_native_tool_search_round_trip.yaml#0": ["lacks .call_id"],
      "openai_native_tool_search_streaming.yaml#0": ["lacks .arguments", "lacks .call_id"],
      "openai_native_tool_search_with_deferred_capability.yaml#0": ["lacks .arguments"],
      "openai_native_tool_search_with_deferred_capability.yaml#2": ["lacks .namespace"],
      "with_deferred_capability_gpt_5_6_sol.yaml#0": ["lacks .arguments"],
      "with_deferred_capability_gpt_5_6_sol.yaml#2": ["lacks .namespace"],
      "test_openai_responses_stream.yaml#0": ["lacks .call_id"],
      "repair_renames_tool_call_and_executes_it.yaml#0": ["lacks .parts.functionCall.name"],
      "streamed_repair_continues_the_same_stream.yaml#0": ["lacks .parts.functionCall.name"],
    },
  },
  {
    reason: "the client put reasoning or a signature in another place; the echo leaves it where it came",
    rows: {
      "test_bedrock_moonshotai_tool_call.yaml#0": ["lacks .content.text"],
      "vertexai_gemini-2_5-flash_can_use_parallel_tool_calls.yml#0": ["lacks .parts.thoughtSignature"],
      "vertexai_gemini-3-flash-preview_allows_removing_schema_mid-conversation.yml#0": [
        "lacks .parts.thought",
      ],
    },
  },
  {
    reason: "the recording has other punctuation on its two sides, or a placeholder for a long value",
    rows: {
      "test_bedrock_model_thinking_part_anthropic_legacy.yaml#0": ["lacks .content.text"],
      "test_openai_responses_phase_streamed_on_part_start.yaml#0": ["lacks .content.text"],
      "test_function_tools_with_builtin_tools.yaml#0": ["lacks .parts.thoughtSignature"],
    },
  },
];
