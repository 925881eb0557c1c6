import fc from "fast-check";
import { encodeCall, scriptedResponse, scriptedStream } from "toolc/testing";
import { describe, expect, test } from "vitest";
import { brief, compileTools, testGateway, told } from "../support/gateway.js";
import { MODEL_PROVIDERS } from "../support/provider-rules.js";
import { CONTRACTS } from "./contracts.js";
import { chatStream, geminiStream, historyFault, stored } from "./support.js";

const tools = await compileTools(CONTRACTS);

async function start(provider) {
  const { open, runs } = testGateway(tools);
  return { task: await open("t1", { provider }), open, inputs: () => runs.map(({ input }) => input) };
}

test("a new id under a used index is a second call", async () => {
  const { task, inputs } = await start("openai-chat");
  const ping = (id, host) => ({ index: 0, id, name: "ping", text: JSON.stringify({ host }) });
  const turn = await task.handle(chatStream([ping("a", "x"), ping("b", "y")]));
  expect(turn.calls.map(({ id }) => id)).toEqual(["a", "b"]);
  expect(inputs()).toEqual([{ host: "x" }, { host: "y" }]);
});

test("whole calls in separate chunks without an index stay apart", async () => {
  const calls = [
    ["p", "A"],
    ["q", "B"],
  ];
  const streams = {
    gemini: geminiStream(calls.map(([id, sku]) => ({ functionCall: { id, name: "stock", args: { sku } } }))),
    "openai-chat": chatStream(
      calls.map(([id, sku]) => ({ id, name: "stock", text: JSON.stringify({ sku, depot: null }) })),
    ),
  };
  for (const [provider, stream] of Object.entries(streams)) {
    const { task, inputs } = await start(provider);
    expect((await task.handle(stream)).calls.map(({ id }) => id)).toEqual(["p", "q"]);
    expect(inputs()).toEqual([{ sku: "A" }, { sku: "B" }]);
  }
});

test("a signature stays on its part through assembly, storage and replay", async () => {
  const { task, open } = await start("gemini");
  const part = { functionCall: { name: "stock", args: { sku: "A" } }, thoughtSignature: "c2ln" };
  const turn = await task.handle(geminiStream([{ text: "Looking." }, part]));
  expect(turn.messages[0].parts).toStrictEqual([{ text: "Looking." }, part]);
  const resumed = await open("t1", { provider: "gemini" });
  expect((await resumed.handle(stored(turn.response))).messages).toStrictEqual(turn.messages);
});

describe.each(MODEL_PROVIDERS)("%s", (provider) => {
  const streamOf = (name, text, more) =>
    scriptedStream(provider, { calls: [{ name, arguments: text }], ...more });

  test.each([
    ["two objects glued together", '{"sku":"x"}{"sku":"y"}'],
    ["a repeated key", '{"sku":"x","sku":"y","count":1}'],
    ["an integer beyond a double", '{"sku":"x","count":7205759403792793611}'],
  ])("%s: refused, and again once stored", async (_, text) => {
    const { task, open, inputs } = await start(provider);
    const turn = await task.handle(streamOf("reserve", text));
    const again = await (await open("t2", { provider })).handle(stored(turn.response));
    expect(turn.calls).toMatchObject([{ state: "rejected", error: { class: "syntax" } }]);
    expect(again.calls).toEqual(turn.calls);
    expect([inputs(), historyFault(provider, turn.messages)]).toEqual([[], undefined]);
  });

  test("no argument text is {}, unless the stream broke", async () => {
    const { task, inputs } = await start(provider);
    expect((await task.handle(streamOf("list_depots", "", { end: "incomplete" }))).calls[0].state).toBe(
      "rejected",
    );
    expect((await task.handle(streamOf("list_depots", ""))).calls[0].state).toBe("succeeded");
    expect(inputs()).toEqual([{}]);
  });

  test.each(["cut-off", "calls"])("cut arguments do not run when the response ends as %s", async (end) => {
    const { task, inputs } = await start(provider);
    const turn = await task.handle(
      streamOf("save_memo", '{"name":"m","body":"First half of the sen', { end }),
    );
    expect(told(turn.calls[0])).toMatchObject({ code: "ARGUMENTS_CUT_OFF", retryable: true });
    expect([inputs(), turn.next, historyFault(provider, turn.messages)]).toEqual([[], "continue", undefined]);
  });

  test("an id that comes again in a later turn is a new call", async () => {
    const { task, inputs } = await start(provider);
    for (const tool of ["stock", "reserve"]) {
      const calls = [{ id: "c0", ...encodeCall(task, tool, { sku: "A" }) }];
      const turn = await task.handle(scriptedResponse(provider, { calls }));
      expect(turn.calls.map((call) => [call.id, call.tool, brief(call)])).toEqual([
        ["c0", tool, "succeeded"],
      ]);
    }
    expect(inputs()).toHaveLength(2);
  });

  test("blank ids are minted once", async () => {
    const { task, inputs } = await start(provider);
    const calls = ["A", "B"].map((sku) => ({ id: "", ...encodeCall(task, "reserve", { sku }) }));
    const turn = await task.handle(scriptedStream(provider, { calls }));
    const ids = turn.calls.map(({ id }) => id);
    expect(new Set(ids).size).toBe(2);
    const uses = ids.map((id) => JSON.stringify(turn.messages).split(id).length - 1);
    expect(uses).toEqual(provider === "gemini" ? [0, 0] : [2, 2]);
    expect((await task.handle(stored(turn.response))).messages).toEqual(turn.messages);
    expect(inputs()).toEqual([{ sku: "A" }, { sku: "B" }]);
  });

  test("arguments nested beyond the stack are refused", async () => {
    const { task } = await start(provider);
    const deep = `${'{"a":'.repeat(30_000)}1${"}".repeat(30_000)}`;
    const text = JSON.stringify(
      scriptedResponse(provider, { calls: [{ name: "ping", arguments: { a: 0 } }] }),
    );
    const turn = await task.handle(JSON.parse(text.replace(/\{"a":0\}|"\{\\"a\\":0\}"/, deep)));
    expect([turn.calls[0].state, historyFault(provider, stored(turn.messages))]).toEqual([
      "rejected",
      undefined,
    ]);
  });

  test("a cut stream runs nothing; a whole one runs the same however chunked, with one result for each call", async () => {
    const { open, inputs } = await start(provider);
    const entries = fc.array(
      fc.record({
        id: fc.constantFrom(undefined, "", "same"),
        tool: fc.constantFrom("stock", "reserve", "no such tool"),
        sku: fc.string({ unit: "grapheme", maxLength: 6 }),
      }),
      { minLength: 1, maxLength: 4 },
    );
    const chunks = fc.array(fc.integer({ min: 1, max: 20 }), { minLength: 1, maxLength: 3 });
    let serial = 0;
    const property = fc.asyncProperty(entries, chunks, fc.nat(), async (list, chunk, cut) => {
      const task = await open("t1", { provider, conversation: `c${++serial}-property` });
      const calls = list.map(({ id, tool, sku }, at) => ({
        id,
        ...(tools[tool] ? encodeCall(task, tool, { sku: sku + at }) : { name: tool }),
      }));
      const events = scriptedStream(provider, { reasoning: "Hm.", text: "On it.", calls }, { chunk });
      const before = inputs().length;
      const broken = await task.handle(events.slice(0, cut % events.length));
      expect([inputs().length, historyFault(provider, broken.messages)]).toEqual([before, undefined]);

      const turn = await (await open("t2", { provider, conversation: `c${serial}-property` })).handle(events);
      const meant = list.flatMap(({ tool, sku }, at) => (tools[tool] ? [{ sku: sku + at }] : []));
      expect(inputs().slice(before)).toEqual(meant);
      expect(new Set(turn.calls.map(({ id }) => id)).size).toBe(list.length);
      expect(historyFault(provider, turn.messages)).toBeUndefined();
    });
    await fc.assert(property, { seed: 5, numRuns: 60 });
  });
});
