import { expect, test, vi } from "vitest";
import { listCalls, showCall } from "../../../runtime/ledger/operations.js";
import { brief, latch, responseOf, send, told } from "../../support/gateway.js";

const RENT = { invoice: "I7", cents: 900 };
const MINUTE = 60_000;

const lose = () => {
  throw new Error("socket hang up");
};
const hang = () => new Promise(() => {});

export function unknownOutcomeCases(world) {
  const until = (id, expected) =>
    vi.waitFor(async () => expect(await showCall(world.ledger, id)).toMatchObject(expected), 5000);

  test.each([
    ["throws", lose],
    ["times out", hang],
  ])("a write that %s is unknown, is not retried, and blocks its arguments for good", async (_, run) => {
    const { open, runs } = world.start({ hasty_send: run });
    const first = await send(await open(), "hasty_send", { to: "ann" });
    expect(first).toMatchObject({
      state: "outcome_unknown",
      error: { code: "OUTCOME_UNKNOWN", retryable: false },
    });
    expect(told(first)).toMatchObject({
      statusTool: "look",
      message: expect.stringContaining("Do not send it again"),
    });
    world.advance(400 * 24 * 60 * MINUTE);
    const later = await open("t2");
    expect(brief(await send(later, "hasty_send", { to: "ann" }))).toBe("rejected OUTCOME_UNKNOWN");
    expect(runs).toHaveLength(1);
    expect(brief(await send(later, "note"))).toBe("succeeded");
    await send(await open("t1", { conversation: "c2" }), "hasty_send", { to: "ann" });
    expect(runs).toHaveLength(3);
  });

  test("other arguments are blocked in its task and for the window, and after that are in doubt", async () => {
    const { open } = world.start({ send: ({ to }) => (to === "ann" ? lose() : {}) });
    await send(await open(), "send", { to: "ann" });
    const toBob = async (task) => brief(await send(await open(task), "send", { to: "bob" }));
    world.advance(9 * MINUTE);
    expect(await toBob("t2")).toBe("rejected OUTCOME_UNKNOWN");
    world.advance(MINUTE);
    expect([await toBob("t1"), await toBob("t2"), await toBob("t2")]).toEqual([
      "rejected OUTCOME_UNKNOWN",
      "rejected CONFIRM_REPEAT",
      "succeeded",
    ]);
  });

  test("with a scope wider than the task, it blocks its tool until it is settled", async () => {
    const { open, gateway } = world.start({ post: ({ to }) => (to === "ann" ? lose() : {}) });
    const { unknownWrite } = await send(await open(), "post", { to: "ann" });
    world.advance(400 * 24 * 60 * MINUTE);
    const toBob = async () => brief(await send(await open("t2"), "post", { to: "bob" }));
    expect(await toBob()).toBe("rejected OUTCOME_UNKNOWN");
    await gateway.settle(unknownWrite, { state: "succeeded", by: "kim" });
    expect([await toBob(), await toBob()]).toEqual(["rejected ALREADY_DONE", "succeeded"]);
  });

  test("a repeatable write that is unknown is reported, is not retried, and blocks nothing", async () => {
    const { open, ran } = world.start({ shell: lose });
    const task = await open("t1", { provider: "openai" });
    const shell = ["shell", { q: "make" }];
    const { calls } = await task.handle(responseOf([shell, shell, ["ping", { q: null }]]));
    expect(calls.map(({ state }) => state)).toEqual(["outcome_unknown", "outcome_unknown", "succeeded"]);
    expect(ran()).toEqual(["shell", "shell", "ping"]);
    expect((await listCalls(world.ledger)).filter(({ needs }) => needs)).toEqual([]);
  });

  test.each([
    ["before", ["first", "second"]],
    ["after", ["second", "first"]],
  ])(
    "a write that was wrongly found to have failed, and succeeds %s its rerun, is flagged",
    async (_, order) => {
      const ends = { first: latch(), second: latch() };
      const starts = { first: latch(), second: latch() };
      const start = (name) =>
        world.start({
          pay: {
            run: () => starts[name].resolve() ?? ends[name].promise,
            reconcile: () => ({ state: "failed" }),
          },
        });
      const processes = { first: start("first"), second: start("second") };
      const calls = {};
      for (const name of ["first", "second"]) {
        calls[name] = send(await processes[name].open(name), "pay", RENT);
        await starts[name].promise;
        // As a process sees it whose clock is ahead.
        world.advance(MINUTE);
      }
      for (const name of order) await (ends[name].resolve({}) ?? calls[name]);
      await send(await processes.first.open("t3"), "refund", { cents: 1 });

      const [flagged] = await listCalls(world.ledger);
      expect(flagged).toMatchObject({ tool: "pay", needs: "review", task: order[1] });
      expect(processes[order[1]].events.filter(({ type }) => type === "doubled")).toMatchObject([
        { tool: "pay", writes: [flagged.id, flagged.doubles] },
      ]);
      await processes.first.gateway.settle(flagged.id, { state: "succeeded", by: "kim" });
      expect((await listCalls(world.ledger))[0].needs).toBe("approval");
    },
  );

  test("a payment planned again after a timeout is blocked until reconciled, and paid once", async () => {
    let answer = { state: "outcome_unknown" };
    const reconcile = vi.fn(() => answer);
    const { open, runs } = world.start({ hasty_pay: { run: hang, reconcile } });
    const task = await open();
    await send(task, "hasty_pay", { ...RENT, memo: "rent" }, "first");
    const again = () => send(task, "hasty_pay", { ...RENT, memo: "rent, second try" });
    expect(brief(await again())).toBe("rejected OUTCOME_UNKNOWN");
    answer = { state: "succeeded", output: { receipt: "r1" } };
    expect(told(await again())).toMatchObject({
      code: "CONFLICT",
      details: { earlierResult: { receipt: "r1" } },
    });
    expect(runs).toHaveLength(1);
    const [input, ctx] = reconcile.mock.calls[0];
    expect([input, ctx.callId, ctx.idempotencyKey]).toEqual([
      { ...RENT, memo: "rent" },
      "first",
      runs[0].key,
    ]);
  });

  test.each([
    ["pay", {}],
    ["pay_per_task", {}],
    ["pay_for_good", { conversation: "c2" }],
  ])("an unknown %s blocks its own key elsewhere, and no other", async (tool, where) => {
    const { open } = world.start({ [tool]: ({ invoice }) => (invoice === "I7" ? lose() : {}) });
    await send(await open(), tool, RENT);
    const later = await open("t2", where);
    expect(brief(await send(later, tool, RENT))).toBe("rejected OUTCOME_UNKNOWN");
    expect(brief(await send(later, tool, { ...RENT, invoice: "I8" }))).toBe("succeeded");
  });

  test("only the same idempotent write runs again, under the first key, which settles the first", async () => {
    const outcomes = [lose, (ctx) => ctx.fail("NOT_YET")];
    const { open, runs } = world.start({ set_lamp: (_, ctx) => outcomes.shift()?.(ctx) });
    const first = await send(await open(), "set_lamp", { on: true }, "first");
    const task = await open("t2");
    const states = [];
    for (const on of [false, true, false, true, false])
      states.push(brief(await send(task, "set_lamp", { on })));
    expect(states).toEqual([
      "rejected OUTCOME_UNKNOWN",
      "failed NOT_YET",
      "rejected OUTCOME_UNKNOWN",
      "succeeded",
      "succeeded",
    ]);
    expect(new Set(runs.slice(0, 3).map(({ key }) => key)).size).toBe(1);
    await until(first.unknownWrite, { state: "succeeded" });
    expect(brief(await send(await open(), "set_lamp", { on: true }, "first"))).toBe("succeeded replayed");
    expect(runs).toHaveLength(4);
  });

  test.each(["a late result", "reconcile", "settle"])(
    "after %s shows a success, the next call is told, even in a new task",
    async (way) => {
      const late = latch();
      const output = { id: "m1" };
      const reconcile = way === "reconcile" ? () => ({ state: "succeeded", output }) : undefined;
      const { gateway, open, runs } = world.start({
        hasty_send: { run: ({ to }) => (to === "ann" ? late.promise : {}), reconcile },
      });
      const { unknownWrite } = await send(await open(), "hasty_send", { to: "ann" });
      if (way === "settle") await gateway.settle(unknownWrite, { state: "succeeded", output, by: "kim" });
      if (way === "a late result") await until(late.resolve(output) ?? unknownWrite, { state: "succeeded" });

      const task = await open("t2");
      const reworded = await send(task, "hasty_send", { to: "Ann" });
      expect([brief(reworded), told(reworded).details]).toEqual([
        "rejected CONFIRM_REPEAT",
        { earlierResult: output },
      ]);
      expect(brief(await send(task, "hasty_send", { to: "ann" }))).toBe("rejected CONFIRM_REPEAT");
      expect(runs).toHaveLength(1);
      expect(brief(await send(task, "hasty_send", { to: "bob" }))).toBe("succeeded");
    },
  );

  test("a failure counts only once the attempt has ended, and the rerun keeps the key", async () => {
    const late = latch();
    const results = [late.promise];
    const { gateway, open, runs } = world.start({
      hasty_send: { run: () => results.shift(), reconcile: () => ({ state: "failed" }) },
    });
    const { unknownWrite } = await send(await open(), "hasty_send", { to: "ann" });
    const task = await open("t2");
    expect(brief(await send(task, "hasty_send", { to: "ann" }))).toBe("rejected OUTCOME_UNKNOWN");
    await expect(gateway.settle(unknownWrite, { state: "failed", by: "kim" })).rejects.toThrow(
      "may still be running",
    );
    late.reject(new Error("reset"));
    await until(unknownWrite, { live: false });
    expect(brief(await send(task, "hasty_send", { to: "ann" }))).toBe("succeeded");
    expect(runs.map(({ key }) => key)).toEqual([runs[0].key, runs[0].key]);
  });

  test("a failure that was looked up while the attempt was live does not count when it ends meanwhile", async () => {
    const reconcile = () => world.advance(MINUTE) ?? { state: "failed" };
    const { open, runs } = world.start({ hasty_send: { run: hang, reconcile } });
    const task = await open();
    await send(task, "hasty_send", { to: "ann" });
    expect(brief(await send(task, "hasty_send", { to: "ann" }))).toBe("rejected OUTCOME_UNKNOWN");
    expect(runs).toHaveLength(1);
  });

  test("a write that outruns its timeout keeps its lease while its process lives", async () => {
    const process = world.start({ hasty_send: hang }, { limits: { leaseMs: 40 } });
    const { unknownWrite } = await send(await process.open(), "hasty_send", { to: "ann" });
    world.advance(MINUTE);
    await until(unknownWrite, { state: "outcome_unknown", live: true });
    await process.gateway.close();
    await vi.waitFor(() => world.advance(MINUTE) ?? until(unknownWrite, { live: false }));
  });

  test("a late success overrules a wrong finding of failure, even after a rerun has failed", async () => {
    const late = latch();
    const { gateway, open } = world.start({ hasty_pay: () => late.promise });
    const { unknownWrite } = await send(await open(), "hasty_pay", RENT);
    world.advance(MINUTE);
    await gateway.settle(unknownWrite, { state: "failed", by: "kim" });
    const rerun = world.start({ hasty_pay: (_, ctx) => ctx.fail("GONE") });
    expect(brief(await send(await rerun.open("t3"), "hasty_pay", RENT))).toBe("failed GONE");
    late.resolve({ receipt: "r1" });
    await until(unknownWrite, { state: "succeeded" });
    expect(brief(await send(await open("t2"), "hasty_pay", RENT))).toBe("succeeded replayed");
  });

  test.each([
    ["throws", lose],
    ["hangs", hang],
    ["answers nonsense", () => "failed"],
    ["calls fail", (_, ctx) => ctx.fail("GONE")],
  ])("a reconcile that %s proves nothing", async (_, reconcile) => {
    const { open, runs } = world.start({ hasty_send: { run: lose, reconcile } });
    const task = await open();
    await send(task, "hasty_send", { to: "ann" });
    expect(brief(await send(task, "hasty_send", { to: "ann" }))).toBe("rejected OUTCOME_UNKNOWN");
    expect(runs).toHaveLength(1);
  });

  test("a redelivery never runs: it learns the outcome once that is known", async () => {
    const { gateway, open, runs } = world.start({ send: lose });
    const redeliver = async () => send(await open(), "send", { to: "ann" }, "c");
    const first = await redeliver();
    expect(await redeliver()).toEqual(first);
    await gateway.settle(first.unknownWrite, { state: "failed", by: "kim" });
    expect(await redeliver()).toMatchObject({
      state: "failed",
      error: { code: "NOT_CARRIED_OUT", retryable: true },
    });
    expect(runs).toHaveLength(1);
  });

  test("after a crash in the second of three writes, each has one true result", async () => {
    const response = responseOf([
      ["ping", { q: "1" }],
      ["send", { to: "ann", body: null }],
      ["note", { q: "3" }],
      ["look", { q: "4" }],
    ]);
    const dying = world.start({ ping: () => "pong", send: () => dying.cut() });
    await (await dying.open("t1", { provider: "openai" })).handle(response);
    world.advance(MINUTE);
    const next = world.start();
    const turn = await (await next.open("t1", { provider: "openai" })).handle(response);
    expect(turn.calls.map(brief)).toEqual([
      "succeeded replayed",
      "outcome_unknown OUTCOME_UNKNOWN",
      "rejected NOT_RUN",
      "succeeded",
    ]);
    expect([turn.next, turn.calls[0].output, next.ran()]).toEqual(["continue", "pong", ["look"]]);
  });

  test("a dead process's write counts as failed only when its lease has run out", async () => {
    const dying = world.start({ hasty_pay: () => dying.cut() });
    await send(await dying.open(), "hasty_pay", RENT);
    const next = world.start({ hasty_pay: { reconcile: () => ({ state: "failed" }) } });
    const task = await next.open("t2");
    expect(brief(await send(task, "hasty_pay", RENT))).toBe("rejected OUTCOME_UNKNOWN");
    world.advance(MINUTE);
    expect(brief(await send(task, "hasty_pay", RENT))).toBe("succeeded");
    expect(next.runs[0].key).toBe(dying.runs[0].key);
  });

  test("a stop names the writes that are unknown", async () => {
    const { open } = world.start({ send: lose, look: (_, ctx) => ctx.fail("FROZEN") });
    const task = await open();
    const { unknownWrite } = await send(task, "send", { to: "ann" });
    await send(task, "look", {}, "last");
    expect(task.stop).toMatchObject({
      code: "FROZEN",
      state: { lastCall: { id: "last", tool: "look", state: "failed" }, unknownWrites: [unknownWrite] },
      recovery: expect.stringContaining("settle"),
    });
  });
}
