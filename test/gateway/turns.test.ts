import { scriptedResponse, scriptedStream } from "toolc/testing";
import { expect, test } from "vitest";
import { brief, responseOf, testGateway } from "../support/gateway.js";
import { compileShared } from "./contracts.js";

const tools = await compileShared();
const OPENAI = { provider: "openai" };

test.each([
  ["cut-off", "rejected ARGUMENTS_CUT_OFF", "continue"],
  ["incomplete", "rejected RESPONSE_INCOMPLETE", "continue"],
  ["failed", "rejected RESPONSE_INCOMPLETE", "continue"],
  ["refused", "rejected RESPONSE_INCOMPLETE", "stop"],
])(
  "no call of a response that ends as %s runs, and the whole response can follow",
  async (end, state, next) => {
    const { open, runs } = testGateway(tools);
    const task = await open("t1", { provider: "openai-chat" });
    const script = { id: "r1", calls: [{ id: "a", name: "ping", arguments: { q: "x" } }] };
    const turn = await task.handle(scriptedResponse("openai-chat", { ...script, end }));
    expect([turn.calls.map(brief), turn.next, runs]).toEqual([[state], next, []]);
    expect((await task.handle(scriptedResponse("openai-chat", script))).calls.map(brief)).toEqual([
      "succeeded",
    ]);
  },
);

test.each([
  ["finished", "done", undefined],
  ["paused", "continue", undefined],
  ["malformed", "continue", undefined],
  ["cut-off", "stop", "RESPONSE_CUT_OFF"],
  ["refused", "stop", "MODEL_REFUSED"],
  ["incomplete", "stop", "RESPONSE_INCOMPLETE"],
])("a response without calls that ends as %s leads to %s", async (end, next, code) => {
  const task = await testGateway(tools).open("t1", { provider: "anthropic" });
  const turn = await task.handle(responseOf([], { text: "Hm.", end }, "anthropic"));
  expect([turn.next, turn.stop?.code, task.stop]).toEqual([next, code, undefined]);
});

test("malformed responses cost budget", async () => {
  const task = await testGateway(tools, {}, { budget: { repairs: 1 } }).open("t1", { provider: "gemini" });
  const botch = () => task.handle(responseOf([], { end: "malformed" }, "gemini"));
  expect(JSON.stringify((await botch()).messages.at(-1))).toContain("was malformed");
  expect((await botch()).stop.code).toBe("BUDGET_EXHAUSTED");
});

test("text and calls are reported as they come, and a stream and its response are one delivery", async () => {
  const { open, runs } = testGateway(tools);
  const task = await open("t1", OPENAI);
  const script = { id: "r1", text: "One moment.", calls: [{ id: "a", name: "ping", arguments: { q: "x" } }] };
  const seen = [];
  const hooks = { onText: (text) => seen.push(text), onCall: (call) => seen.push(` ${brief(call)}. `) };
  const turn = await task.handle(scriptedStream("openai", script, { chunk: 3 }), hooks);
  await task.handle(turn.response, hooks);
  expect([seen.join(""), runs.length]).toEqual([
    "One moment. succeeded. One moment. succeeded replayed. ",
    1,
  ]);
});

test("one response that is handled twice at once runs its write once", async () => {
  const { open, runs } = testGateway(tools);
  const task = await open("t1", OPENAI);
  const response = responseOf([["ping"], ["weigh"]]);
  const [first, second] = await Promise.all([task.handle(response), task.handle(response)]);
  expect([second.messages, runs.length]).toEqual([first.messages, 2]);
});

test("a thousand calls in one turn each get a result, and only those within the limit run", async () => {
  const { open, runs } = testGateway(tools);
  const turn = await (await open("t1", OPENAI)).handle(responseOf(Array(1000).fill(["look"])));
  expect([turn.next, turn.calls.length, runs.length, turn.calls[128].error.code]).toEqual([
    "continue",
    1000,
    128,
    "TOO_MANY_CALLS",
  ]);
});

test("arguments of any depth, as text or as a value, get a result", async () => {
  const text = `${'{"q":'.repeat(50_000)}1${"}".repeat(50_000)}`;
  const { open, runs } = testGateway(tools);
  const block = { type: "tool_use", id: "a", name: "ping", input: JSON.parse(text) };
  const response = { id: "m1", role: "assistant", stop_reason: "tool_use", content: [block] };
  const turns = [
    await (await open("t1", OPENAI)).handle(responseOf([["ping", text]])),
    await (await open("t2", { provider: "anthropic" })).handle(response),
  ];
  expect([turns.map(({ calls }) => calls[0].error.code), runs]).toEqual([
    ["ARGUMENTS_TOO_LARGE", "ARGUMENTS_TOO_LARGE"],
    [],
  ]);
});

test.each([scriptedResponse, scriptedStream])(
  "an onText that throws or rejects changes nothing",
  async (script) => {
    const { open, errors } = testGateway(tools);
    const task = await open("t1", OPENAI);
    const fail = () => {
      throw new Error("The client has gone.");
    };
    for (const onText of [fail, async () => fail()]) {
      expect((await task.handle(script("openai", { text: "H" }), { onText })).next).toBe("done");
    }
    expect(errors.map(({ stage }) => stage)).toEqual(["onText", "onText"]);
  },
);

test.each([
  ["stalls", () => new Promise(() => {})],
  ["throws", () => Promise.reject(new Error("Aborted."))],
])("an abort ends the wait for a stream that then %s", async (_, next) => {
  const { open, runs } = testGateway(tools);
  const controller = new AbortController();
  const task = await open("t1", { provider: "openai-chat", signal: controller.signal });
  async function* stream() {
    yield { choices: [{ delta: { tool_calls: [{ id: "a", function: { name: "ping" } }] } }] };
    controller.abort();
    await next();
  }
  const turn = await task.handle(stream());
  expect([turn.next, turn.stop.code, turn.messages.length, runs]).toEqual(["stop", "ABORTED", 2, []]);
});

test("Bedrock's roles alternate after an empty turn", async () => {
  const task = await testGateway(tools).open("t1", { provider: "bedrock" });
  const empty = await task.handle({ stopReason: "malformed_tool_use", output: { message: { content: [] } } });
  expect(empty.messages.map(({ role }) => role)).toEqual(["assistant", "user"]);
});
