import { scriptedResponse } from "toolc/testing";
import { describe, expect, test } from "vitest";
import { MODEL_PROVIDERS } from "../support/provider-rules.js";
import { historyFault, read, readStream, refusedAll, runnable, stored } from "./support.js";

const calls = [{ id: "a", name: "ping" }];

const NOT_RUNNABLE = {
  openai:
    "failed cancelled incomplete max_output_tokens max_messages content_filter steered queued in_progress",
  "openai-chat": "length model_length stop_sequence content_filter function_call",
  anthropic:
    "stop_sequence server_timeout max_tokens refusal model_context_window_exceeded schema_enforcement_failed pause_turn compaction",
  gemini:
    "MAX_TOKENS CONTINUATION MALFORMED_FUNCTION_CALL UNEXPECTED_TOOL_CALL MISSING_THOUGHT_SIGNATURE SAFETY",
  "gemini-interactions": "failed cancelled incomplete budget_exceeded requires_continuation queued idle",
  bedrock:
    "stop_sequence max_tokens malformed_tool_use malformed_model_output guardrail_intervened content_filtered",
};

describe.each(MODEL_PROVIDERS)("%s", (provider) => {
  test("runs nothing after a reason off the allow-list", () => {
    for (const reason of [...NOT_RUNNABLE[provider].split(" "), "brand_new", "constructor"]) {
      const reading = read(provider, scriptedResponse(provider, { reasoning: "Hm.", calls, reason }));
      expect([reason, reading.calls.length, runnable(reading)]).toEqual([reason, 1, []]);
      expect(historyFault(provider, refusedAll(reading))).toBeUndefined();
    }
  });

  test("carries unknown fields of a call through", () => {
    const text = JSON.stringify(scriptedResponse(provider, { calls })).replace(
      '"name":',
      '"novel":[7],"name":',
    );
    expect(JSON.stringify(refusedAll(read(provider, JSON.parse(text))))).toContain('"novel":[7]');
  });

  test("mints other ids for another response", () => {
    const [first, second] = [1, 2].map((turn) => {
      const response = scriptedResponse(provider, { id: `r${turn}`, calls: [{ id: "", name: "ping" }] });
      return read(provider, { ...response, usage: { inputTokens: turn } }).calls[0].id;
    });
    expect(first).not.toBe(second);
  });

  test("echoes nothing too deep for an SDK to send", () => {
    const deep = `${'{"a":'.repeat(50_000)}1${"}".repeat(50_000)}`;
    const script = { calls: [{ id: "", name: "ping", arguments: { a: 0 } }] };
    const text = JSON.stringify(scriptedResponse(provider, script)).replace(
      /\{"a":0\}|"\{\\"a\\":0\}"/,
      deep,
    );
    expect(JSON.stringify(refusedAll(read(provider, JSON.parse(text)))).length).toBeLessThan(1000);
  });
});

test("Responses: custom, namespaced and unfinished calls are answered, and hosted ones left alone", () => {
  const search = { type: "web_search_call", id: "ws", status: "completed" };
  const call = { type: "function_call", name: "ping", arguments: "{}" };
  const reading = read("openai", {
    status: "completed",
    output: [
      search,
      { type: "custom_tool_call", call_id: "a", name: "ping", input: "{}" },
      { ...call, call_id: "b", namespace: "crm" },
      { ...call, call_id: "c", status: "incomplete" },
      { ...call, call_id: "d", parsed_arguments: {}, caller: { type: "program", caller_id: "p" } },
    ],
  });
  expect(reading.calls.map(({ fault }) => fault)).toEqual([
    "unsupported",
    "unsupported",
    "unfinished",
    undefined,
  ]);
  const messages = refusedAll(reading);
  expect([messages[0], messages[5].type, messages[8].caller.caller_id]).toEqual([
    search,
    "custom_tool_call_output",
    "p",
  ]);
  expect(historyFault("openai", messages)).toBeUndefined();
});

test.each([
  [{ tool_calls: [{ id: "a", type: "custom", custom: { name: "ping", input: "{}" } }] }, ["unsupported"]],
  [{ function_call: { name: "ping", arguments: "{}" } }, ["unsupported"]],
  [{ tool_calls: [{ function: { name: "ping", arguments: { a: 1 } } }] }, [undefined]],
  [{ content: "Hi.", tool_calls: [] }, []],
  [{ content: null, refusal: "No." }, []],
])("Chat: the message %j gives a valid history", (message, faults) => {
  const reading = read("openai-chat", { choices: [{ message, finish_reason: "stop" }] });
  expect(reading.calls.map(({ fault }) => fault)).toEqual(faults);
  expect(refusedAll(reading)).toHaveLength(1 + faults.length);
  expect(historyFault("openai-chat", refusedAll(reading))).toBeUndefined();
});

describe("Anthropic's own tools", () => {
  const text = { type: "text", text: "Searching." };
  const search = { type: "server_tool_use", id: "s1", name: "web_search", input: {} };
  const ended = (stop_reason) => read("anthropic", { content: [text, search], stop_reason });

  test("are not calls, and stay in a paused turn", () => {
    expect(ended("pause_turn")).toMatchObject({ ending: "paused", calls: [] });
    expect(refusedAll(ended("pause_turn"))).toEqual([{ role: "assistant", content: [text, search] }]);
  });

  test("are left out of a turn that was cut before their result", () => {
    expect(refusedAll(ended("max_tokens"))).toEqual([{ role: "assistant", content: [text] }]);
  });
});

test("Gemini: a blocked prompt is a refusal with no turn, and a call without an id is answered without", () => {
  const blocked = read("gemini", { promptFeedback: { blockReason: "SAFETY" } });
  expect([blocked.ending, blocked.messages([])]).toEqual(["refused", []]);
  const reading = read("gemini", scriptedResponse("gemini", { calls: [{ id: "", name: "ping" }] }));
  expect(reading.messages([{ text: '{"$ref":"x"}', isError: false }])[1].parts).toStrictEqual([
    { functionResponse: { name: "ping", response: { output: '{"$ref":"x"}' } } },
  ]);
});

test("Interactions: the input of a fetched interaction is not the model's turn", () => {
  const call = (id) => ({ type: "function_call", id, name: "ping", arguments: {} });
  const steps = [
    { type: "user_input" },
    call("old"),
    { type: "function_result", call_id: "old" },
    call("new"),
  ];
  expect(read("gemini-interactions", { status: "requires_action", steps }).calls).toMatchObject([
    { id: "new" },
  ]);
});

test("Bedrock: server tools, citations and images are assembled, and data named `bytes` is left alone", async () => {
  const start = (contentBlockIndex, start) => ({ contentBlockStart: { contentBlockIndex, start } });
  const delta = (contentBlockIndex, delta) => ({ contentBlockDelta: { contentBlockIndex, delta } });
  const reading = await readStream("bedrock", [
    start(0, { toolUse: { toolUseId: "s", name: "grounding", type: "server_tool_use" } }),
    delta(0, { toolUse: { input: '{"bytes":"AQ=="}' } }),
    start(1, { toolResult: { toolUseId: "s", type: "grounding_result" } }),
    delta(1, { toolResult: [{ json: { bytes: 3 } }] }),
    delta(2, { text: "So." }),
    delta(2, { citation: { title: "T" } }),
    start(3, { image: { format: "png" } }),
    delta(3, { image: { source: { bytes: Uint8Array.of(1) } } }),
    delta(3, { image: { source: { bytes: Uint8Array.of(2) } } }),
    { messageStop: { stopReason: "end_turn" } },
  ]);
  expect([reading.ending, reading.text()]).toEqual(["finished", "So."]);
  expect(read("bedrock", stored(reading.response)).messages([])[0].content).toStrictEqual([
    { toolUse: { toolUseId: "s", name: "grounding", type: "server_tool_use", input: { bytes: "AQ==" } } },
    { toolResult: { toolUseId: "s", type: "grounding_result", content: [{ json: { bytes: 3 } }] } },
    { citationsContent: { content: [{ text: "So." }], citations: [{ title: "T" }] } },
    { image: { format: "png", source: { bytes: Uint8Array.of(1, 2) } } },
  ]);
});

test.each(["whole", "streamed"])(
  "a %s Anthropic turn has only the calls after its last fallback",
  async (form) => {
    const use = (type, id) => ({ type, id, name: "ping", input: {} });
    const thinking = (signature) => ({ type: "thinking", thinking: "Hm.", signature });
    const fallback = { type: "fallback", from: { model: "a" }, to: { model: "b" } };
    const text = { type: "text", text: "Sure." };
    const search = [
      use("server_tool_use", "s1"),
      { type: "web_search_tool_result", tool_use_id: "s1", content: [] },
    ];
    const served = [fallback, thinking("new"), use("tool_use", "c")];
    const content = [
      ...[thinking("old"), text, ...search, use("tool_use", "a"), fallback],
      ...[use("server_tool_use", "s2"), use("tool_use", "b"), ...served],
    ];
    const events = [
      { type: "message_start", message: { id: "m", content: [] } },
      ...content.map((content_block, index) => ({ type: "content_block_start", index, content_block })),
      { type: "message_delta", delta: { stop_reason: "tool_use" } },
      { type: "message_stop" },
    ];
    const reading =
      form === "whole"
        ? read("anthropic", { id: "m", content, stop_reason: "tool_use" })
        : await readStream("anthropic", events);
    expect(reading.calls.map(({ id }) => id)).toEqual(["c"]);
    expect(reading.messages([{ text: "{}", isError: false }])).toEqual([
      { role: "assistant", content: [text, ...search, fallback, ...served] },
      { role: "user", content: [{ type: "tool_result", tool_use_id: "c", content: "{}" }] },
    ]);
  },
);
