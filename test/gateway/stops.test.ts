import { memoryLedger } from "toolc/runtime";
import { manualClock } from "toolc/testing";
import { expect, test } from "vitest";
import { brief, responseOf, send, testGateway, told } from "../support/gateway.js";
import { compileShared } from "./contracts.js";

const tools = await compileShared();
const MINUTE = 60_000;
const notYet = (_, ctx) => ctx.fail("NOT_YET");

test.each(["look", "shell", "set_lamp"])(
  "declared errors of %s cost no repair, however many there are",
  async (tool) => {
    const task = await testGateway(tools, { [tool]: notYet }, { budget: { repairs: 0 } }).open();
    for (let index = 0; index < 20; index++) {
      const input = tool === "set_lamp" ? { on: true } : { q: `file ${index}` };
      expect(brief(await send(task, tool, input))).toBe("failed NOT_YET");
      if (tool === "set_lamp") await send(task, "ping");
    }
    expect(task.stop).toBeUndefined();
  },
);

test.each([
  ["look", "NOT_YET", 2],
  ["look", "GONE", 3],
  ["shell", "NOT_YET", 2],
  ["shell", "GONE", 3],
])("the same %s meeting %s with no write between stops the task at call %i", async (tool, code, count) => {
  const { open, ran } = testGateway(
    tools,
    { [tool]: (_, ctx) => ctx.fail(code) },
    { budget: { repairs: 0 } },
  );
  const task = await open();
  let calls = 0;
  for (; !task.stop && calls < 9; calls++) await send(task, tool, { q: "a" });
  expect([calls, task.stop.code]).toEqual([count, "REPEATED_ERROR"]);
  if (tool === "shell") expect(ran()).toHaveLength(count);
});

test.each(["NOT_YET", "GONE"])(
  "another command that fails with %s counts as a write between",
  async (code) => {
    const task = await testGateway(tools, { shell: (_, ctx) => ctx.fail(code) }).open();
    for (const q of ["test", "fix 1", "test", "fix 2", "test", "fix 3", "test"])
      await send(task, "shell", { q });
    expect(task.stop).toBeUndefined();
  },
);

test("after an edit, a command that had failed before counts as a write between again", async () => {
  const task = await testGateway(tools, {
    shell: (input, ctx) => (input.q === "edit" ? {} : notYet(input, ctx)),
  }).open();
  for (const q of ["test", "make", "edit", "test", "make", "test"]) await send(task, "shell", { q });
  expect(task.stop).toBeUndefined();
});

test.each(["NOT_YET", "GONE"])("two commands that fail in turn with %s are stopped", async (code) => {
  const task = await testGateway(tools, { shell: (_, ctx) => ctx.fail(code) }).open();
  for (let index = 0; index < 10; index++) await send(task, "shell", { q: `${index % 2}` });
  expect(task.stop?.code).toBe("REPEATED_ERROR");
});

test("a write whose outcome is unknown counts as a write between", async () => {
  const { open } = testGateway(tools, {
    look: (_, ctx) => ctx.fail("GONE"),
    shell: () => Promise.reject(new Error("killed")),
  });
  const task = await open();
  for (const _ of [1, 2, 3, 4]) {
    expect(brief(await send(task, "look"))).toBe("failed GONE");
    await send(task, "shell");
  }
});

test("a denial with a reason tells the model, costs a repair, and lets the task go on", async () => {
  const authorize = ({ input }) => (input.q.startsWith("sudo") ? { deny: "No sudo." } : "allow");
  const { open, runs } = testGateway(tools, {}, { authorize, budget: { repairs: 2 } });
  const task = await open();
  const denied = await send(task, "shell", { q: "sudo ls" });
  expect([brief(denied), denied.result]).toEqual([
    "rejected NOT_AUTHORIZED",
    expect.stringContaining("No sudo."),
  ]);
  for (const q of ["sudo pwd", "ls"]) await send(task, "shell", { q });
  expect([runs.length, task.stop, await task.spend("failover")]).toEqual([1, undefined, false]);
});

test("a task's budget overrides the gateway's, member by member", async () => {
  const task = await testGateway(tools, {}, { budget: { turns: 1, repairs: 0 } }).open("t1", {
    provider: "openai",
    budget: { turns: 3 },
  });
  for (const _ of [1, 2, 3]) expect((await task.handle(responseOf([["look"]]))).next).toBe("continue");
  expect(await task.spend("failover")).toBe(false);
});

test("a restart clears the stop and the budget once for each id, and no effect", async () => {
  const { open, runs } = testGateway(
    tools,
    { ping: (_, ctx) => ctx.fail("FROZEN") },
    { budget: { turns: 2 } },
  );
  const start = (restart) => open("t1", { provider: "openai", restart });
  const mail = () => responseOf([["send", { to: "ann", body: null }]]);
  const frozen = responseOf([["ping", { q: null }]]);
  const task = await start();
  await task.handle(mail());
  expect((await task.handle(frozen)).stop.code).toBe("FROZEN");

  const again = await start("r1");
  expect([again.stop, again.request.tool_choice]).toEqual([undefined, "auto"]);
  expect((await again.handle(frozen)).next).toBe("continue");
  for (const _ of [1, 2]) await again.handle(responseOf([["look"]]));
  expect((await again.handle(responseOf([["look"]]))).stop.code).toBe("TOO_MANY_TURNS");
  expect((await start("r1")).stop.code).toBe("TOO_MANY_TURNS");
  expect((await (await start("r2")).handle(mail())).calls.map(brief)).toEqual(["rejected CONFIRM_REPEAT"]);
  expect(runs.filter(({ tool }) => tool === "send")).toHaveLength(1);
});

test("the time between a task's openings does not count, and that within them adds up", async () => {
  const clock = manualClock();
  const { open } = testGateway(tools, {}, { ledger: memoryLedger(clock) });
  const states = [];
  for (const _ of [1, 2, 3]) {
    const task = await open("t1", { provider: "openai" });
    clock.advance(6 * MINUTE);
    states.push((await task.handle(responseOf([["look"]]))).stop?.code);
    clock.advance(1000 * MINUTE);
  }
  expect(states).toEqual([undefined, undefined, "DEADLINE_EXCEEDED"]);
});

test("a retry waits as long as `retryAfterMs` says, and a long wait is left to the model", async () => {
  const times = [];
  const look = ({ q }, ctx) =>
    times.push(performance.now()) && ctx.fail("BUSY", undefined, { retryAfterMs: Number(q) });
  const task = await testGateway(tools, { look }).open();
  expect(told(await send(task, "look", { q: "3600000" })).retryAfterMs).toBe(3_600_000);
  expect(times).toHaveLength(1);
  expect((await send(task, "look", { q: "40" })).error.retryAfterMs).toBe(40);
  expect(times[2] - times[1]).toBeGreaterThanOrEqual(38);
});

test.each([
  [
    "returns",
    (signal) => new Promise((resolve) => signal.addEventListener("abort", () => resolve("killed"))),
    "succeeded",
  ],
  [
    "throws",
    (signal) => new Promise((_, reject) => signal.addEventListener("abort", reject)),
    "outcome_unknown",
  ],
  ["goes on", () => new Promise(() => {}), "outcome_unknown"],
])("an abort reaches a repeatable write, which then %s", async (_, run, state) => {
  const controller = new AbortController();
  const shell = (_, { signal }) => setTimeout(() => controller.abort()) && run(signal);
  const { open, events } = testGateway(tools, { shell });
  expect((await send(await open("t1", { signal: controller.signal }), "shell")).state).toBe(state);
  expect([events[0].timeoutStage, brief(await send(await open(), "ping"))]).toEqual([undefined, "succeeded"]);
});
