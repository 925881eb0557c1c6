import { inspect } from "node:util";
import { expect, test, vi } from "vitest";
import { brief, latch, responseOf, send, testGateway } from "../support/gateway.js";
import { compileShared } from "./contracts.js";

const tools = await compileShared();
const MARKER = "Zq7Kx51vJw9";
const fragments = Array.from({ length: MARKER.length - 3 }, (_, index) => MARKER.slice(index, index + 4));
const leaksIn = (value) => fragments.filter((fragment) => inspect(value, { depth: null }).includes(fragment));
const leak = () => {
  throw new Error(`bad token ${MARKER}`);
};

test("a call's event says what happened, without values", async () => {
  const { open, events } = testGateway(tools);
  const task = await open("t1", { provider: "openai", trace: { id: "tr1", promptVersion: "p3" } });
  await task.handle(responseOf([["log_in", { api_token: MARKER, mode: "safe" }], ["book"]]));
  const common = {
    traceId: "tr1",
    promptVersion: "p3",
    conversationId: "c1",
    taskId: "t1",
    provider: "openai",
    turnId: events[0].turnId,
  };
  expect(events).toMatchObject([
    {
      ...common,
      type: "call",
      tool: "log_in",
      version: 1,
      state: "succeeded",
      delivered: true,
      arguments: { mode: { member: "safe" } },
    },
    {
      ...common,
      type: "call",
      state: "rejected",
      error: { code: "INVALID_ARGUMENTS", class: "schema" },
      faults: ["day required"],
    },
    { ...common, type: "turn", calls: 2, next: "continue" },
  ]);
  expect(leaksIn(events)).toEqual([]);
});

test("fingerprints match within a conversation, and not across them", async () => {
  const { open, events } = testGateway(tools);
  for (const conversation of ["c1", "c1", "c2"])
    await send(await open("t1", { conversation }), "look", { q: "a" });
  const [first, second, third] = events.map(({ fingerprint }) => fingerprint);
  expect([first === second, first === third]).toEqual([true, false]);
});

test("results of a turn that waits for approval are marked as not delivered", async () => {
  const { open, events } = testGateway(tools);
  await (await open("t1", { provider: "openai" })).handle(responseOf([["look"], ["refund", { cents: 1 }]]));
  expect(events.map(({ delivered, next }) => delivered ?? next)).toEqual([false, false, "approval"]);
});

test("a late result has an event", async () => {
  const late = latch();
  const { open, events } = testGateway(tools, { hasty_send: () => late.promise });
  await send(await open(), "hasty_send", { to: "ann" }, "c");
  late.resolve({});
  await vi.waitFor(() =>
    expect(events[1]).toMatchObject({
      type: "settled",
      callId: "c",
      state: "succeeded",
      through: "late_result",
    }),
  );
});

test.each([
  ["broken JSON", `{"api_token": ${MARKER}}`, {}],
  ["a cut-off value", `{"api_token": "${MARKER}`, {}],
  ["a value that is too long", { api_token: MARKER.repeat(3) }, {}],
  ["a value of the wrong type", { api_token: { [MARKER]: MARKER } }, {}],
  ["a misspelt key's value", { api_tokn: MARKER }, {}],
  ["an exception in run", { api_token: MARKER }, { run: leak }],
  ["an exception in check", { api_token: MARKER }, { check: leak }],
  ["an exception in reconcile", { api_token: MARKER }, { run: leak, reconcile: leak }],
  ["an undeclared error code", { api_token: MARKER }, { run: (_, ctx) => ctx.fail(MARKER, MARKER) }],
  ["an output that throws", { api_token: MARKER }, { run: () => ({ toJSON: leak }) }],
])("nothing of %s reaches an event, an error or the model", async (_, input, executor) => {
  const { open, events } = testGateway(tools, { log_in: executor });
  const task = await open();
  const results = [await send(task, "log_in", input), await send(task, "log_in", input)];
  expect(events).toHaveLength(2);
  expect(leaksIn([events, results, task.stop])).toEqual([]);
});

test("undeclared keys, unknown names and outputs reach no event", async () => {
  const { open, events } = testGateway(tools, {
    count_guests: () => ({ [MARKER]: MARKER }),
    look: () => MARKER,
  });
  const task = await open("t1", { provider: "openai" });
  await task.handle(
    responseOf([["look", { [MARKER]: 1 }], [MARKER], ["count_guests"], ["look", { q: MARKER }]], {
      text: MARKER,
    }),
  );
  expect([events.length, leaksIn(events)]).toEqual([5, []]);
});

test("the exception itself goes to onError, with where it came from", async () => {
  const { open, errors, events } = testGateway(tools, {}, { authorize: leak });
  expect(leaksIn([await send(await open(), "look", {}, "c"), events])).toEqual([]);
  expect(errors).toMatchObject([
    { error: { message: `bad token ${MARKER}` }, stage: "authorize", tool: "look", callId: "c" },
  ]);
});

test.each([
  ["throw", leak],
  ["reject", async () => leak()],
  ["change what they get", (value) => Object.assign(value, { state: "failed", result: "" })],
])("listeners that %s change no outcome", async (_, listener) => {
  const { open, runs } = testGateway(tools, {}, { onEvent: listener, onError: listener });
  const task = await open("t1", { provider: "openai" });
  const turn = await task.handle(responseOf([["ping"], ["look"]]), { onCall: listener });
  expect([...turn.calls, await send(task, "weigh")].map(brief)).toEqual(Array(3).fill("succeeded"));
  expect(runs).toHaveLength(3);
});
