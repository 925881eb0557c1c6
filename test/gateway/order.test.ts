import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, test } from "vitest";
import { brief, latch, responseOf, send, testGateway } from "../support/gateway.js";
import { compileShared } from "./contracts.js";

const tools = await compileShared();
const OPENAI = { provider: "openai" };

/** Executors that log `+` when they start and `-` when they end. */
function logging(log) {
  const run = (name) => async () => {
    log.push(`+${name}`);
    await sleep(5);
    log.push(`-${name}`);
  };
  return Object.fromEntries(Object.keys(tools).map((name) => [name, run(name)]));
}

describe.each([
  ["one response", async (task, calls) => (await task.handle(responseOf(calls))).calls],
  ["calls made at once", (task, calls) => Promise.all(calls.map((call) => send(task, ...call)))],
])("in %s", (_, runAll) => {
  const play = async (calls, executors, options) =>
    runAll(await testGateway(tools, executors, options).open("t1", OPENAI), calls);
  const logOf = async (calls, options) => {
    const log = [];
    await play(calls, logging(log), options);
    return log.join(" ");
  };

  test("a read does not overtake a write", async () => {
    let count = 0;
    const calls = await play([["ping"], ["count_guests"]], {
      ping: () => sleep(50).then(() => ++count),
      count_guests: () => ({ count }),
    });
    expect(calls[1].output).toEqual({ count: 1 });
  });

  test("neighbouring parallel calls overlap, and others stand alone", async () => {
    expect(await logOf([["look"], ["verify"], ["solo_look"], ["look"], ["ping"], ["weigh"]])).toBe(
      "+look +verify -look -verify +solo_look -solo_look +look -look +ping -ping +weigh -weigh",
    );
    const pay = (invoice) => ["pay_together", { invoice, cents: 1 }];
    expect(await logOf([pay("a"), pay("b"), ["look"]])).toBe(
      "+pay_together +pay_together -pay_together -pay_together +look -look",
    );
  });

  test("no more overlap than the limit allows, and each result stays with its call", async () => {
    let [running, most] = [0, 0];
    const look = async ({ q }) => {
      most = Math.max(most, ++running);
      await sleep(10 - Number(q));
      running--;
      return q;
    };
    const names = [..."0123456789"];
    const calls = await play(
      names.map((q) => ["look", { q }]),
      { look },
      { limits: { parallelCalls: 3 } },
    );
    expect([calls.map(({ output }) => output), most]).toEqual([names, 3]);
  });

  test("a prerequisite moves up, and nothing else moves", async () => {
    expect(await logOf([["ping"], ["ship"], ["look"], ["weigh"]])).toBe(
      "+ping -ping +weigh -weigh +ship -ship +look -look",
    );
  });

  test("a dependant of a call that fails is skipped, and still gets a result", async () => {
    const calls = await play([["ship"], ["weigh"], ["ping"]], { weigh: (_, ctx) => ctx.fail("NOT_YET") });
    expect(calls.map(brief)).toEqual(["rejected PREREQUISITE_FAILED", "failed NOT_YET", "succeeded"]);
    expect(brief((await play([["ship"], ["weigh", "{"]]))[0])).toBe("rejected PREREQUISITE_FAILED");
  });

  test("a parallel write for which authorize asks holds its neighbours too", async () => {
    const authorize = ({ input }) => (input.invoice === "a" ? sleep(5, "ask") : "allow");
    const calls = await play(
      ["a", "b"].map((invoice) => ["pay_together", { invoice, cents: 1 }]),
      {},
      { authorize },
    );
    expect(calls.map(brief)).toEqual(["pending_approval", "rejected HELD"]);
  });

  test("a pending write holds the rest, and after an unknown one only reads run", async () => {
    expect((await play([["refund", { cents: 1 }], ["look"]])).map(brief)).toEqual([
      "pending_approval",
      "rejected HELD",
    ]);
    const calls = await play([["ping"], ["weigh"], ["look"]], {
      ping: () => Promise.reject(new Error("lost")),
    });
    expect(calls.map(brief)).toEqual(["outcome_unknown OUTCOME_UNKNOWN", "rejected NOT_RUN", "succeeded"]);
  });
});

test("calls in separate ticks keep their order while their tools load", async () => {
  const log = [];
  const slow = { ...tools.ping, load: () => sleep(20).then(tools.ping.load) };
  const task = await testGateway({ ...tools, ping: slow }, logging(log)).open();
  const first = send(task, "ping");
  await sleep(1);
  await Promise.all([first, send(task, "look")]);
  expect(log).toEqual(["+ping", "-ping", "+look", "-look"]);
});

test("a required dependency is met by any of its tools, earlier in the conversation", async () => {
  const { open } = testGateway(tools, { verify: (_, ctx) => ctx.fail("NOT_YET") });
  const task = await open();
  await send(task, "verify");
  expect((await send(task, "close_account")).result).toContain("Call verify or verify_by_phone");
  await send(task, "verify_by_phone");
  expect(brief(await send(await open("t2"), "close_account"))).toBe("succeeded");
  expect(brief(await send(await open("t2", { conversation: "c2" }), "close_account"))).toBe(
    "rejected PREREQUISITE_MISSING",
  );
});

test("an abort stops a running read and the calls that have not started", async () => {
  const controller = new AbortController();
  let signal = null;
  const look = (_, ctx) => {
    signal = ctx.signal;
    setTimeout(() => controller.abort(), 5);
    return new Promise(() => {});
  };
  const { open, ran } = testGateway(tools, { look });
  const turn = await (await open("t1", { ...OPENAI, signal: controller.signal })).handle(
    responseOf([["look"], ["ping"]]),
  );
  expect(turn.calls.map(brief)).toEqual(["failed ABORTED", "rejected ABORTED"]);
  expect([turn.stop.code, signal.aborted, ran()]).toEqual(["ABORTED", true, ["look"]]);
  expect(brief(await send(await open(), "ping"))).toBe("succeeded");
});

test("an abort lets a write that has started finish", async () => {
  const controller = new AbortController();
  const ping = (_, ctx) => controller.abort() ?? sleep(10).then(() => ctx.signal.aborted);
  const task = await testGateway(tools, { ping }).open("t1", { signal: controller.signal });
  expect(await send(task, "ping")).toMatchObject({ state: "succeeded", output: false });
});

test("close waits for a call under way, and then refuses more", async () => {
  const finish = latch();
  const { gateway, open, ledger } = testGateway(tools, { ping: () => finish.promise });
  const task = await open();
  const call = send(task, "ping");
  setTimeout(finish.resolve, 20);
  await gateway.close();
  expect((await ledger.scan({ kind: "call" })).records).toMatchObject([{ label: "succeeded" }]);
  expect(brief(await call)).toBe("succeeded");
  await expect(send(task, "look")).rejects.toThrow("closed");
  await expect(open("t2")).rejects.toThrow("closed");
});
