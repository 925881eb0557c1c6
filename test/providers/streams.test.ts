import { assemble } from "toolc/runtime";
import { scriptedResponse, scriptedStream } from "toolc/testing";
import { describe, expect, test } from "vitest";
import { MODEL_PROVIDERS } from "../support/provider-rules.js";
import { chatStream, geminiStream, historyFault, read, readStream, refusedAll, runnable } from "./support.js";

const PING = { id: "r1", calls: [{ id: "a", name: "ping", arguments: { host: "x" } }] };

describe("the habits of servers compatible with Chat", () => {
  const [X, Y] = ['{"h":"x}"}', '{"h":"y"}'];
  const two = [`ping ${X}`, `ping ${Y}`];
  const head = (fields) => ({ name: "ping", text: "", ...fields });

  test.each([
    [
      "indexes from 1, with gaps, interleaved",
      [
        head({ index: 1, id: "a" }),
        head({ index: 9e15, id: "b" }),
        { index: 1, text: X },
        { index: 9e15, text: Y },
      ],
      two,
    ],
    [
      "one index for all",
      [
        head({ index: 0, id: "a" }),
        { index: 0, text: X },
        head({ index: 0, id: "b" }),
        { index: 0, text: Y },
      ],
      two,
    ],
    ["no index", [head({ id: "a" }), { text: X }, head({ id: "b" }), { text: Y }], two],
    [
      "no index, interleaved by id",
      [head({ id: "a" }), head({ id: "b" }), { id: "a", text: X }, { id: "b", text: Y }],
      two,
    ],
    [
      "one id for all",
      [head({ index: 0, id: "a", text: X }), head({ index: 1, id: "a" }), { index: 1, id: "a", text: Y }],
      two,
    ],
    [
      "blank ids and one index",
      [head({ index: 0, id: "", text: X }), head({ index: 0, id: "", text: Y })],
      two,
    ],
    ["neither id nor index", [head(), { text: X }, head(), { text: Y }], two],
    [
      "the name on every fragment",
      [head({ index: 0, text: '{"h":' }), head({ index: 0, text: '"y"}' }), head({ index: 0 })],
      [`ping ${Y}`],
    ],
    [
      "blanks on later fragments",
      [head({ index: 0, id: "a" }), { index: 0, id: "", type: "", name: "", text: X }],
      [`ping ${X}`],
    ],
    [
      "the name and id after the arguments",
      [{ index: 0, text: X }, head({ index: 0, id: "a" })],
      [`ping ${X}`],
    ],
    [
      "a new index for every fragment",
      [head({ index: 0, id: "a" }), { index: 1, id: "a", text: X }],
      [`ping ${X}`],
    ],
    [
      "the name in pieces",
      [
        { index: 0, id: "a", name: "pi" },
        { index: 0, name: "ng", text: X },
      ],
      [`ping ${X}`],
    ],
    ["one id for whole calls, and no index", [head({ id: "0", text: X }), head({ id: "0", text: Y })], two],
    [
      "one id and index on every piece of glued arguments",
      [head({ index: 0, id: "a", text: X }), head({ index: 0, id: "a", text: Y })],
      [`ping ${X}${Y}`],
    ],
    [
      "a new id on every fragment",
      [
        head({ index: 0, id: "a" }),
        head({ index: 1, id: "b" }),
        ...[...X, ""].map((text, at) => ({ index: 0, id: `x${at}`, text })),
        ...[...Y].map((text) => ({ index: 1, id: "y", text })),
      ],
      two,
    ],
    [
      "a late name under a reused index",
      [head({ index: 0, id: "a" }), { index: 0, id: "b", text: Y }, head({ index: 0 })],
      ["ping ", `ping ${Y}`],
    ],
    ["arguments as a list", [head({ index: 0, id: "a", text: [1] })], ["ping [1]"]],
    ["arguments as an object", [head({ index: 0, id: "a", text: { h: "y" } })], [`ping ${Y}`]],
    ["an empty last fragment", [head({ index: 0, id: "a", text: X }), { index: 1, text: "" }], [`ping ${X}`]],
  ])("%s", async (_, fragments, expected) => {
    const reading = await readStream("openai-chat", chatStream(fragments, "stop"));
    expect(reading.calls.map((call) => `${call.name} ${call.arguments}`)).toEqual(expected);
    expect(runnable(reading)).toHaveLength(expected.length);
    expect(historyFault("openai-chat", refusedAll(reading))).toBeUndefined();
  });

  test("a call after the finish reason needs another, and a bad reason is final", async () => {
    const [first, second, end] = chatStream([head({ id: "a" }), head({ id: "b" })]);
    const [cut] = chatStream([], "length");
    expect((await readStream("openai-chat", [first, end, second])).ending).toBe("incomplete");
    expect((await readStream("openai-chat", [first, cut, end])).ending).toBe("cut-off");
  });

  test("other choices are ignored, and usage, reasoning and signatures are kept", async () => {
    const extra_content = { google: { thought_signature: "c2ln" } };
    const reading = await readStream("openai-chat", [
      { id: "", model: "", choices: [] },
      { id: "r1", model: "m", choices: [{ index: 0, delta: { reasoning_details: [{ data: "a" }] } }] },
      { choices: [{ index: 1, delta: { content: "other" }, finish_reason: "length" }] },
      ...chatStream([head({ id: "a", extra_content, text: Y })]),
      { id: "", choices: [], usage: { total_tokens: 3 } },
    ]);
    expect(reading).toMatchObject({
      id: "r1",
      model: "m",
      ending: "calls",
      response: { usage: { total_tokens: 3 } },
    });
    expect(refusedAll(reading)[0]).toMatchObject({
      content: null,
      reasoning_details: [{ data: "a" }],
      tool_calls: [{ extra_content }],
    });
  });
});

describe("arguments that Vertex streams by path", () => {
  const stream = (...entries) =>
    geminiStream([
      { functionCall: { name: "ping", willContinue: true }, thoughtSignature: "c2ln" },
      ...entries.map((entry) => ({ functionCall: { partialArgs: [entry], willContinue: true } })),
      { functionCall: {} },
      { functionCall: { name: "bare" } },
    ]);

  test("are built into one value", async () => {
    const reading = await readStream(
      "gemini",
      stream(
        { jsonPath: "$.city", stringValue: "New ", willContinue: true },
        { jsonPath: "$.city", stringValue: "Delhi" },
        { jsonPath: "$.stops[0].n", numberValue: 0 },
        { jsonPath: "$.stops[1]['a.b\\'c']", boolValue: false },
        { jsonPath: "$.stops[]" },
        { jsonPath: "$.none", nullValue: "NULL_VALUE" },
        { jsonPath: "$.list[]" },
        { jsonPath: "$.map{}" },
        { jsonPath: "$.__proto__.hit", numberValue: 1 },
        { jsonPath: "$.constructor.prototype.hit", numberValue: 1 },
      ),
    );
    expect(runnable(reading).map((call) => JSON.stringify(call.arguments))).toEqual([
      '{"city":"New Delhi","stops":[{"n":0},{"a.b\'c":false}],"none":null,"list":[],"map":{},' +
        '"__proto__":{"hit":1},"constructor":{"prototype":{"hit":1}}}',
      undefined,
    ]);
    expect({}.hit).toBeUndefined();
    expect(historyFault("gemini", refusedAll(reading))).toBeUndefined();
  });

  test.each([
    ["a huge index", [{ jsonPath: "$.a[4000000000]", numberValue: 1 }]],
    ["a key of a list", [{ jsonPath: "$.a[]" }, { jsonPath: "$.a.length", numberValue: 1e9 }]],
    [
      "a path written twice",
      [
        { jsonPath: "$.a", stringValue: "x" },
        { jsonPath: "$.a", stringValue: "y" },
      ],
    ],
    ["an unfinished string", [{ jsonPath: "$.a", stringValue: "x", willContinue: true }]],
    ["an unreadable path", [{ jsonPath: "$..a", numberValue: 1 }]],
    ["endless nesting", [{ jsonPath: `$${".a".repeat(5000)}`, numberValue: 1 }]],
  ])("never run after %s", async (_, entries) => {
    const reading = await readStream("gemini", stream(...entries));
    expect(reading.calls.map((call) => call.fault)).toEqual(["unfinished", undefined]);
    expect(historyFault("gemini", refusedAll(reading))).toBeUndefined();
  });
});

test.each([
  ["openai", { type: "response.function_call_arguments.delta", output_index: 7, delta: "{}" }],
  ["openai-chat", chatStream([{ index: 7, text: "{}" }])[0]],
  [
    "anthropic",
    { type: "content_block_delta", index: 7, delta: { type: "input_json_delta", partial_json: "{}" } },
  ],
  ["gemini", geminiStream([{ functionCall: { partialArgs: [{ jsonPath: "$.a", numberValue: 1 }] } }])[0]],
  [
    "gemini-interactions",
    { event_type: "step.delta", index: 7, delta: { type: "arguments_delta", arguments: "{}" } },
  ],
  ["bedrock", { contentBlockDelta: { contentBlockIndex: 7, delta: { toolUse: { input: "{}" } } } }],
])("%s: an orphan fragment is a call of its own that cannot run", async (provider, orphan) => {
  const reading = await readStream(provider, scriptedStream(provider, PING).toSpliced(-1, 0, orphan));
  expect(reading.calls.map(({ name, fault }) => [name, fault])).toEqual([
    ["ping", undefined],
    ["", "orphan"],
  ]);
  expect(historyFault(provider, refusedAll(reading))).toBeUndefined();
});

test.each([
  ["openai", { type: "error", code: "server_error", message: "Oops" }],
  ["openai-chat", { error: { message: "Oops" } }],
  ["anthropic", { type: "error", error: { type: "overloaded_error" } }],
  ["anthropic", { type: "message_start", message: { content: [] } }],
  ["gemini", { error: { code: 500 } }],
  ["gemini-interactions", { event_type: "error", error: { message: "Oops" } }],
  ["gemini", { candidates: [{ finishReason: "OTHER" }] }],
  ["bedrock", { messageStart: { role: "assistant" } }],
  ["bedrock", { throttlingException: { message: "Oops" } }],
])("%s: the event %j fails the response, whatever follows", async (provider, error) => {
  expect((await readStream(provider, scriptedStream(provider, PING).toSpliced(-1, 0, error))).ending).toBe(
    "failed",
  );
});

test("Responses: the finished items count where a proxy's last event has none", async () => {
  const events = scriptedStream("openai", { ...PING, reasoning: "Hm." });
  events.at(-1).response = { status: "completed", output: [] };
  expect(refusedAll(await readStream("openai", events))).toEqual(
    refusedAll(read("openai", scriptedResponse("openai", { ...PING, reasoning: "Hm." }))),
  );
});

test("Interactions: parsed steps in the last event do not hide a repeated key", async () => {
  const text = '{"host":"y","host":"x"}';
  const events = scriptedStream("gemini-interactions", {
    calls: [{ id: "a", name: "ping", arguments: text }],
  });
  events.at(-1).interaction = scriptedResponse("gemini-interactions", PING);
  expect((await readStream("gemini-interactions", events)).calls[0].arguments).toBe(text);
});

describe.each(MODEL_PROVIDERS)("a stream of %s", (provider) => {
  test("may hold a megabyte in tiny pieces, and events of unknown types", async () => {
    const value = { body: "x".repeat(1 << 20) };
    const events = scriptedStream(
      provider,
      { calls: [{ id: "", name: "ping", arguments: value }] },
      { chunk: 8 },
    );
    const [call] = runnable(await readStream(provider, [{ type: "novel", event_type: "novel" }, ...events]));
    expect(typeof call.arguments === "string" ? JSON.parse(call.arguments) : call.arguments).toEqual(value);
  });

  test("that throws, even after its last event, gives no response", async () => {
    async function* broken() {
      yield* scriptedStream(provider, PING);
      throw new Error("reset");
    }
    await expect(assemble(provider, broken())).rejects.toThrow("reset");
  });

  test.each([
    ["characters", () => ({ text: "x".repeat(1 << 20) })],
    ["blocks", (index) => ({ id: "r", calls: [{ id: `c${index}`, name: "ping" }] })],
  ])("with endless %s is closed and refused", async (unit, script) => {
    let closed = false;
    function* endless() {
      try {
        for (let index = 0; ; index++) yield* scriptedStream(provider, script(index), { chunk: 1 << 20 });
      } finally {
        closed = true;
      }
    }
    await expect(assemble(provider, endless())).rejects.toThrow(new RegExp(`more than \\d+ ${unit}`));
    expect(closed).toBe(true);
  });

  test("is refused by every other provider, as is its whole response", async () => {
    for (const other of MODEL_PROVIDERS.filter((name) => name !== provider)) {
      await expect(assemble(other, scriptedStream(provider, PING))).rejects.toThrow(
        `stream of the provider "${other}"`,
      );
      expect(() => read(other, scriptedResponse(provider, PING))).toThrow(
        `response of the provider "${other}"`,
      );
    }
  });

  test("must be awaited and decoded", async () => {
    expect(() => read(provider, Promise.resolve())).toThrow("await it first");
    expect(() => read(provider, undefined)).toThrow("Not a whole response");
    await expect(assemble(provider, [Buffer.from("data: {}")])).rejects.toThrow("not decoded");
  });
});

describe("arguments are never lost on the way to their call", () => {
  const sent = { host: "x" };
  const toolUse = { toolUseId: "a", name: "ping" };
  const item = {
    type: "function_call",
    id: "i",
    call_id: "a",
    name: "ping",
    arguments: JSON.stringify(sent),
  };
  const bedrockEnd = { messageStop: { stopReason: "tool_use" } };

  test.each([
    [
      "anthropic",
      "as a value",
      [
        { type: "content_block_start", index: 0, content_block: { type: "tool_use", id: "a", name: "ping" } },
        { type: "content_block_delta", index: 0, delta: { type: "input_json_delta", partial_json: sent } },
        { type: "message_delta", delta: { stop_reason: "tool_use" } },
        { type: "message_stop" },
      ],
    ],
    [
      "gemini-interactions",
      "as a value",
      [
        { event_type: "step.start", index: 0, step: { type: "function_call", id: "a", name: "ping" } },
        { event_type: "step.delta", index: 0, delta: { type: "arguments_delta", arguments: sent } },
        { event_type: "interaction.completed", interaction: { status: "requires_action" } },
      ],
    ],
    [
      "bedrock",
      "as a value",
      [
        { contentBlockStart: { start: { toolUse } } },
        { contentBlockDelta: { delta: { toolUse: { input: sent } } } },
        bedrockEnd,
      ],
    ],
    [
      "bedrock",
      "in the opening event",
      [{ contentBlockStart: { start: { toolUse: { ...toolUse, input: sent } } } }, bedrockEnd],
    ],
    [
      "openai",
      "under the item's id alone",
      [
        { type: "response.output_item.added", output_index: 0, item: { ...item, arguments: "" } },
        { type: "response.function_call_arguments.delta", item_id: "i", delta: item.arguments },
        { type: "response.completed", response: { output: [item] } },
      ],
    ],
    [
      "openai",
      "under the call's id alone, as llama.cpp sends them",
      [
        { type: "response.output_item.added", item: { ...item, id: undefined, arguments: "" } },
        { type: "response.function_call_arguments.delta", item_id: item.call_id, delta: item.arguments },
        { type: "response.output_item.done", item: { ...item, id: undefined } },
        { type: "response.completed", response: { output: [{ ...item, id: undefined }] } },
      ],
    ],
  ])("%s, %s", async (provider, _, events) => {
    const { calls } = await readStream(provider, events);
    expect(calls).toMatchObject([{ name: "ping", arguments: provider === "openai" ? item.arguments : sent }]);
  });

  test("a call without arguments does not run beside arguments without a call", async () => {
    const fragments = [
      { index: 0, id: "a", name: "purge" },
      { index: 1, text: '{"older_than":30}' },
      { index: 2, id: "b", name: "ping", text: item.arguments },
    ];
    expect(runnable(await readStream("openai-chat", chatStream(fragments))).map(({ id }) => id)).toEqual([
      "b",
    ]);
  });
});
