import { memoryLedger } from "toolc/runtime";
import { expect, test } from "vitest";
import { brief, responseOf, send, testGateway, told } from "../support/gateway.js";
import { compileShared } from "./contracts.js";

const tools = await compileShared();
const OPENAI = { provider: "openai" };
const hang = () => new Promise(() => {});

test("the same mistake in a later turn stops the task, in a way that the host can see", async () => {
  const { open, runs } = testGateway(tools);
  const task = await open("t1", OPENAI);
  const first = await task.handle(
    responseOf([
      ["book", '{"day":"soon"}'],
      ["book", '{"day":"later"}'],
    ]),
  );
  expect([first.next, told(first.calls[0]).issues[0].path]).toEqual(["continue", "day"]);
  const second = await task.handle(responseOf([["book", '{ "day": "soon" }']]));
  expect([second.next, second.stop.code, told(second.calls[0]).retryable]).toEqual([
    "stop",
    "REPEATED_ERROR",
    false,
  ]);
  const resumed = await open("t1", { provider: "anthropic" });
  expect(resumed.request.tool_choice).toEqual({ type: "none" });
  expect([brief(await send(resumed, "look")), runs]).toEqual(["rejected TASK_STOPPED", []]);
});

test("a corrected call runs, and after it the old mistake is new again", async () => {
  const task = await testGateway(tools).open();
  const states = [];
  for (const day of ["soon", "2030-01-02", "soon"]) states.push((await send(task, "book", { day })).state);
  expect([states, task.stop]).toEqual([["rejected", "succeeded", "rejected"], undefined]);
  await send(task, "look");
  await send(task, "book", { day: "soon" });
  expect(task.stop.code).toBe("REPEATED_ERROR");
});

test("unknown tools spend the same budget as other errors, and their results are bounded", async () => {
  const task = await testGateway(tools).open("t1", OPENAI);
  const turns = [];
  for (const name of [
    "lookup_x",
    "lookup_y",
    "constructor",
    "__proto__",
    "x".repeat(5000),
    "book",
    "lookup_z",
  ]) {
    turns.push(await task.handle(responseOf([[name]])));
  }
  expect(turns.map(({ next }) => next)).toEqual([...Array(6).fill("continue"), "stop"]);
  expect(turns[6].stop.code).toBe("BUDGET_EXHAUSTED");
  for (const { calls } of turns) expect(Buffer.byteLength(calls[0].result)).toBeLessThanOrEqual(1024);
});

test("a turn's mistakes cost one repair, however often it is handled", async () => {
  const task = await testGateway(tools, {}, { budget: { repairs: 1, turns: 5 } }).open("t1", OPENAI);
  const response = responseOf([["book"], ["set_price"], ["nope"]]);
  for (let round = 0; round < 4; round++) expect((await task.handle(response)).next).toBe("continue");
  expect(await task.spend("failover")).toBe(false);
});

test("a terminal error refuses the same call unrun, other calls still run, and insisting stops the task", async () => {
  const { open, runs } = testGateway(tools, { look: (_, ctx) => ctx.fail("GONE") });
  const task = await open();
  const states = [];
  for (const q of ["a", "b", "c", "a"]) states.push(brief(await send(task, "look", { q })));
  expect(states).toEqual(["failed GONE", "failed GONE", "failed GONE", "rejected GONE"]);
  expect([runs.length, task.stop]).toEqual([3, undefined]);
  await send(task, "look", { q: "a" });
  expect(task.stop.code).toBe("REPEATED_ERROR");
});

test("the calls of a turn beyond the limit do not run", async () => {
  const { open, runs } = testGateway(tools, {}, { budget: { turns: 2 } });
  const turns = [];
  for (let round = 0; round < 3; round++)
    turns.push(await (await open("t1", OPENAI)).handle(responseOf([["look"]])));
  expect([turns[2].stop.code, turns[2].messages.length, runs.length]).toEqual(["TOO_MANY_TURNS", 2, 2]);
});

test("a server that sends one response for ever is stopped too", async () => {
  const task = await testGateway(tools, {}, { budget: { turns: 3 } }).open("t1", OPENAI);
  const response = responseOf([["book"]]);
  let rounds = 1;
  while ((await task.handle(response)).next === "continue" && rounds < 100) rounds++;
  expect(rounds).toBe(5);
});

test("a task ends after 15 minutes by the ledger's clock", async () => {
  let time = 0;
  const task = await testGateway(tools, {}, { ledger: memoryLedger({ now: () => time }) }).open();
  time = 15 * 60_000;
  expect(brief(await send(task, "look"))).toBe("succeeded");
  time++;
  expect([brief(await send(task, "ping")), task.stop.code]).toEqual([
    "rejected TASK_STOPPED",
    "DEADLINE_EXCEEDED",
  ]);
});

test("a read is retried after a timeout or a temporary failure, and its signal fires", async () => {
  const signals = [];
  const attempts = [hang, (ctx) => ctx.fail("BUSY"), () => "found"];
  const { open, events } = testGateway(tools, {
    hasty_look: (_, ctx) => signals.push(ctx.signal) && attempts.shift()(ctx),
  });
  expect((await send(await open(), "hasty_look")).output).toBe("found");
  expect(signals.map(({ aborted }) => aborted)).toEqual([true, false, false]);
  expect(events[0]).toMatchObject({ retries: 2, timeoutStage: "run" });
});

test.each([
  [6, 3],
  [1, 2],
  [0, 1],
])("with %i repairs a read that always times out has %i attempts", async (repairs, attempts) => {
  const { open, runs } = testGateway(tools, { hasty_look: hang }, { budget: { repairs } });
  expect([brief(await send(await open(), "hasty_look")), runs.length]).toEqual(["failed TIMEOUT", attempts]);
});

test("the pause before a retry grows", async () => {
  const times = [];
  const look = (_, ctx) => times.push(performance.now()) && ctx.fail("BUSY");
  await send(await testGateway(tools, { look }, { limits: { backoffMs: 40 } }).open(), "look");
  expect(times[1] - times[0]).toBeGreaterThanOrEqual(18);
  expect(times[2] - times[1]).toBeGreaterThanOrEqual(38);
});

test("a read that throws is not retried", async () => {
  const { open, runs } = testGateway(tools, { look: () => Promise.reject(new Error("boom")) });
  expect([brief(await send(await open(), "look")), runs.length]).toEqual(["failed EXECUTION_FAILED", 1]);
});
