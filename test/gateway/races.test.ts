import { setTimeout as sleep } from "node:timers/promises";
import { hostGateway } from "toolc/host";
import { memoryLedger } from "toolc/runtime";
import { expect, test } from "vitest";
import { pruneLedger } from "../../runtime/ledger/prune.js";
import { brief, compileTools, latch, PRINCIPAL, responseOf, send, testGateway } from "../support/gateway.js";
import { contract } from "../support/project.js";
import { object } from "../support/schemas.js";

// Orders of events that the simulation has shown to matter.

const WINDOW_MS = 10 * 60_000;
const once = "non_idempotent_write";
const WRITES = {
  add: { class: once, scope: "task" },
  remove: { class: once, scope: "task" },
  insert: { class: once, scope: "task", resend: true },
  order: { class: once, scope: "conversation", key: ["ref"] },
  set: { class: "idempotent_write" },
};

/** With `change`, each tool has a version 2 in which `n` has become `field`. */
function release(change, field) {
  const version = (name, number, n, changes) =>
    contract(name, {
      version: number,
      changes,
      idempotency: WRITES[name],
      timeout: "300ms",
      retry: WRITES[name].resend && { attempts: 2 },
      input: object({ [n]: { type: "integer" }, ref: { type: "string" } }, [n]),
      errors: { BUSY: { kind: "TEMPORARY_UNAVAILABLE", message: "It is busy.", repair: "Try again." } },
    });
  return compileTools(
    Object.keys(WRITES).flatMap((name) => [
      version(name, 1, "n"),
      ...(change ? [version(name, 2, field, [change])] : []),
    ]),
  );
}
const first = await release();
const renamed = await release({ rename: { from: "n", to: "count" } }, "count");
const converted = await release({ convert: "n" }, "n");

/** One ledger with its own clock. Each `start` is a process, whose `link.before` sees its ledger operations. */
function cluster() {
  let time = Date.UTC(2030, 0, 1);
  const ledger = memoryLedger({ now: () => time });
  const start = (executors, { tools = first, ...options } = {}) => {
    const link = {};
    const through = (method) => async (argument) => {
      await link.before?.(method, argument);
      return ledger[method](argument);
    };
    const linked = { ...ledger, read: through("read"), commit: through("commit") };
    const process = testGateway(tools, executors, { ...options, ledger: linked });
    const server = hostGateway(process.gateway);
    /** Calls the newest version of a tool, for a client that cannot be asked. */
    const mcp = async (tool, input, caller) => {
      const { name } = (await server.listTools()).find((listed) => listed.tool === tool);
      return send(await server.open({ principal: PRINCIPAL, canAsk: false, ...caller }), name, input);
    };
    return { ...process, link, mcp };
  };
  const advance = (ms) => {
    time += ms;
  };
  return { ledger, start, advance };
}

/** An executor that does these in turn, and then succeeds. */
function inTurn(...steps) {
  return (input, ctx) => steps.shift()?.(input, ctx) ?? {};
}
const lost = () => Promise.reject(new Error("connection reset"));
const busy = (_, ctx) => ctx.fail("BUSY");

/** A step that has `started`, and waits for `finish`. */
function held() {
  const [begun, end] = [latch(), latch()];
  const step = () => {
    begun.resolve();
    return end.promise;
  };
  return { step, started: begun.promise, finish: (value = {}) => end.resolve(value) };
}

const ONE = { n: 1 };
const TWO = { n: 2 };
const MODEL = { provider: "openai" };
const respond = async (task, ...calls) => (await task.handle(responseOf(calls))).calls[0];
const finish = (task) => task.handle(responseOf([], { text: "Done." }));

test("a call that is aborted while it waits leaves the live write alone", async () => {
  const slow = held();
  const { open, events } = cluster().start({ add: inTurn(slow.step) });
  const running = send(await open("t1"), "add", ONE);
  await slow.started;
  const waiting = send(await open("t2", { signal: AbortSignal.timeout(20) }), "add", TWO);
  expect(brief(await waiting)).toBe("rejected ABORTED");
  slow.finish();
  await running;
  expect(events.filter(({ type }) => type === "settled")).toEqual([]);
  expect(brief(await send(await open("t2"), "add", TWO))).toBe("succeeded");
});

test("a write that is approved after its task reached done puts its repeat in doubt", async () => {
  const { gateway, open } = cluster().start({}, { authorize: ({ context }) => context ?? "allow" });
  const task = await open("t1", { ...MODEL, context: "ask" });
  const response = responseOf([["add", ONE]]);
  const { approval } = (await task.handle(response)).calls[0];
  await finish(task);
  await gateway.approve(approval.id, { by: "kim" });
  expect(brief((await task.handle(response)).calls[0])).toBe("succeeded");
  expect(brief(await send(await open("t2"), "add", ONE))).toBe("rejected CONFIRM_REPEAT");
});

test("overlapping MCP calls do not share a result that another write may have undone", async () => {
  const slow = held();
  const { mcp } = cluster().start({ add: inTurn(slow.step) });
  const running = mcp("add", ONE);
  await slow.started;
  await mcp("remove", ONE);
  const again = mcp("add", ONE);
  await sleep(20);
  slow.finish();
  await running;
  expect(brief(await again)).toBe("rejected ALREADY_DONE");
});

test("a response that an outage kept from being counted still leaves its task unfinished", async () => {
  const { start, advance } = cluster();
  const { open, link } = start();
  const task = await open("t1", MODEL);
  link.before = inTurn(lost);
  expect(brief(await respond(task, ["add", ONE]))).toBe("succeeded");
  advance(2 * WINDOW_MS);
  expect(brief(await send(await open("t2"), "add", ONE))).toBe("rejected CONFIRM_REPEAT");
});

test("the window starts when a slow write ends", async () => {
  const { start, advance } = cluster();
  const slow = async () => {
    await sleep(120);
    advance(WINDOW_MS);
    return {};
  };
  const { mcp } = start({ add: inTurn(slow) });
  await mcp("add", ONE);
  expect(brief(await mcp("add", ONE))).toBe("rejected ALREADY_DONE");
});

test("an unknown call without its optional key blocks keyed ones only for the window", async () => {
  const { start, advance } = cluster();
  const { mcp } = start({ order: inTurn(lost) });
  await mcp("order", ONE);
  expect(brief(await mcp("order", { ...ONE, ref: "r1" }))).toBe("rejected OUTCOME_UNKNOWN");
  advance(2 * WINDOW_MS);
  expect(brief(await mcp("order", { ...ONE, ref: "r1" }))).toBe("succeeded");
});

test("an unknown idempotent write from before a conversion blocks only for the window", async () => {
  const { start, advance } = cluster();
  await start({ set: lost }).mcp("set", ONE);
  advance(2 * WINDOW_MS);
  expect(brief(await start({}, { tools: converted }).mcp("set", TWO))).toBe("succeeded");
});

test("a failed write does not hide the success before it from a retry after a deploy", async () => {
  const { start } = cluster();
  const old = start({ add: inTurn(() => ({}), busy) });
  await old.mcp("add", ONE);
  expect(brief(await old.mcp("add", TWO))).toBe("failed BUSY");
  expect(brief(await start({}, { tools: converted }).mcp("add", ONE))).toBe("rejected ALREADY_DONE");
});

test("a slow delivery records no refusal for a call that has run and been pruned", async () => {
  const { start, ledger, advance } = cluster();
  const asking = held();
  const slow = start({}, { authorize: asking.step });
  const refused = send(await slow.open(), "add", ONE, "call");
  await asking.started;
  await send(await start().open(), "add", ONE, "call");
  advance(1000);
  expect(await pruneLedger(ledger, 0)).toBe(1);
  asking.finish(lost());
  expect(brief(await refused)).toBe("rejected TASK_EXPIRED");
});

test("a new call does not resend a keyless write after another write", async () => {
  const { open, ran } = cluster().start({ insert: inTurn(lost, lost) });
  const task = await open();
  await send(task, "insert", ONE);
  await send(task, "remove", ONE);
  expect(brief(await send(task, "insert", ONE))).toBe("rejected OUTCOME_UNKNOWN");
  expect(ran()).toEqual(["insert", "insert", "remove"]);
});

test("a redelivery's resend does not put its write after one that has run since", async () => {
  const task = await cluster()
    .start({ insert: inTurn(lost, lost) })
    .open();
  await send(task, "insert", ONE, "first");
  await send(task, "remove", ONE);
  expect(brief(await send(task, "insert", ONE, "first"))).toBe("succeeded");
  expect(brief(await send(task, "insert", ONE))).toBe("rejected CONFIRM_REPEAT");
});

test("a resent write is in doubt until the task that got its result is done", async () => {
  const { open } = cluster().start({ insert: inTurn(lost, lost) });
  const task = await open("t1", MODEL);
  await respond(task, ["insert", ONE]);
  await finish(task);
  expect(brief(await respond(await open("t2", MODEL), ["insert", ONE]))).toBe("succeeded");
  expect(brief(await send(await open("t3"), "insert", ONE))).toBe("rejected CONFIRM_REPEAT");
});

test("a late result under an old key does not answer for an idempotent write's new attempt", async () => {
  const slow = held();
  const { open } = cluster().start({ set: inTurn(slow.step, lost) });
  const task = await open();
  await send(task, "set", ONE);
  await send(task, "remove", ONE);
  expect(brief(await send(task, "set", ONE, "again"))).toBe("outcome_unknown OUTCOME_UNKNOWN");
  slow.finish();
  await sleep(20);
  expect(brief(await send(task, "set", ONE, "again"))).toBe("outcome_unknown OUTCOME_UNKNOWN");
});

test("nor does what reconcile found under the old key", async () => {
  const { start } = cluster();
  const asking = held();
  const task = await start({ set: lost }).open();
  await send(task, "set", ONE, "first");
  const reconciling = send(await start({ set: { reconcile: asking.step } }).open(), "set", ONE, "first");
  await asking.started;
  await send(task, "remove", ONE);
  await send(task, "set", ONE, "again");
  asking.finish({ state: "succeeded", output: {} });
  await reconciling;
  expect(brief(await send(task, "set", ONE, "again"))).toBe("outcome_unknown OUTCOME_UNKNOWN");
});

test("an old release does not reuse a key under which a new one has succeeded", async () => {
  const { start, advance } = cluster();
  const old = start({ add: inTurn(busy) });
  const next = start({}, { tools: renamed });
  await old.mcp("add", ONE);
  await next.mcp("add", { count: 1 });
  advance(2 * WINDOW_MS);
  expect(brief(await old.mcp("add", ONE))).toBe("succeeded");
  expect(next.runs[0].key).toBe(old.runs[0].key);
  expect(old.runs[1].key).not.toBe(old.runs[0].key);
});

test("the retry of a call that was told of a late success is in doubt under a new version too", async () => {
  const { start } = cluster();
  const old = start({ add: inTurn(lost) });
  const { unknownWrite } = await old.mcp("add", ONE);
  await old.gateway.settle(unknownWrite, { state: "succeeded", by: "kim" });
  expect(brief(await old.mcp("add", TWO))).toBe("rejected ALREADY_DONE");
  expect(brief(await start({}, { tools: renamed }).mcp("add", { count: 2 }))).toBe("rejected ALREADY_DONE");
});

test("a delivery is not told of a failure once another has resent its write", async () => {
  const { start } = cluster();
  const pausing = latch();
  const wait = (_, ctx) => {
    pausing.resolve();
    ctx.fail("BUSY", undefined, { retryAfterMs: 1000 });
  };
  const waiting = send(await start({ insert: wait }).open(), "insert", ONE, "call");
  await pausing.promise;
  expect(brief(await send(await start().open(), "insert", ONE, "call"))).toBe("succeeded");
  expect(brief(await waiting)).toBe("outcome_unknown OUTCOME_UNKNOWN");
});

test("a write whose caller was aborted puts no repeat in doubt once its task is done", async () => {
  const controller = new AbortController();
  const { open } = cluster().start({ add: inTurn(() => controller.abort()) });
  await respond(await open("t1", { ...MODEL, signal: controller.signal }), ["add", ONE]);
  const task = await open("t1", MODEL);
  await respond(task, ["remove", ONE]);
  expect(brief(await respond(task, ["add", ONE]))).toBe("rejected CONFIRM_REPEAT");
  await finish(task);
  expect(brief(await send(await open("t2"), "add", ONE))).toBe("succeeded");
});

test("two successes under one key are flagged though the action has been repeated since", async () => {
  const { start, advance } = cluster();
  const paused = held();
  const old = start({ add: paused.step });
  await old.mcp("add", ONE);
  advance(WINDOW_MS);
  const { mcp } = start({ add: { reconcile: () => ({ state: "failed" }) } });
  expect(brief(await mcp("add", ONE))).toBe("succeeded");
  advance(2 * WINDOW_MS);
  expect(brief(await mcp("add", ONE))).toBe("succeeded");
  paused.finish();
  await expect.poll(() => old.events.map(({ type }) => type)).toContain("doubled");
});

test("a write that runs only on redelivery still ends the time for a confirmation", async () => {
  const { open } = cluster().start({}, { authorize: ({ context }) => (context ? lost() : "allow") });
  await send(await open("t1"), "add", ONE);
  const task = await open("t2");
  expect(brief(await send(task, "add", ONE))).toBe("rejected CONFIRM_REPEAT");
  await send(await open("t2", { context: "outage" }), "remove", ONE, "call");
  expect(brief(await send(task, "remove", ONE, "call"))).toBe("succeeded");
  expect(brief(await send(task, "add", ONE))).toBe("rejected CONFIRM_REPEAT");
});

test("a task's attempt stays completed by another task's, though a third has repeated it", async () => {
  const { open } = cluster().start({ add: inTurn(busy) });
  await send(await open("t1"), "add", ONE);
  for (const id of ["t2", "t3"]) {
    const task = await open(id, MODEL);
    expect(brief(await respond(task, ["add", ONE]))).toBe("succeeded");
    await finish(task);
  }
  expect(brief(await send(await open("t1"), "add", ONE))).toBe("rejected CONFIRM_REPEAT");
});

test("a late failure does not take back the success that a repeat was given", async () => {
  const slow = held();
  const { gateway, open } = cluster().start({
    set: inTurn(lost, (_, ctx) => slow.step().then(() => busy(_, ctx))),
  });
  const task = await open();
  const { unknownWrite } = await send(task, "set", ONE);
  await send(task, "set", ONE, "again");
  await gateway.settle(unknownWrite, { state: "succeeded", by: "kim" });
  expect(brief(await send(task, "set", ONE, "again"))).toBe("succeeded replayed");
  slow.finish();
  await sleep(20);
  expect(brief(await send(task, "set", ONE, "again"))).toBe("succeeded replayed");
});

test("a write that is resent after a deploy is known by its new version's arguments", async () => {
  const { start, advance } = cluster();
  const caller = { principal: PRINCIPAL, canAsk: true, task: "t1" };
  await start({ insert: lost }).mcp("insert", ONE, caller);
  const next = start({}, { tools: converted });
  expect(brief(await send(await hostGateway(next.gateway).open(caller), "insert", ONE))).toBe("succeeded");
  advance(2 * WINDOW_MS);
  expect(brief(await next.mcp("insert", ONE, caller))).toBe("succeeded replayed");
});

test("two late successes under one key are flagged across a deploy", async () => {
  const { start, advance } = cluster();
  const [one, other] = [held(), held()];
  await start({ add: one.step }).mcp("add", ONE);
  advance(WINDOW_MS);
  const next = start(
    { add: { run: other.step, reconcile: () => ({ state: "failed" }) } },
    { tools: renamed },
  );
  await next.mcp("add", { count: 1 });
  one.finish();
  await sleep(20);
  other.finish();
  await expect.poll(() => next.events.map(({ type }) => type)).toContain("doubled");
});
