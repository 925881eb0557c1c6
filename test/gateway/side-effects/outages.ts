import { expect, test, vi } from "vitest";
import { listCalls } from "../../../runtime/ledger/operations.js";
import { setDisabled } from "../../../runtime/ledger/switches.js";
import { brief, latch, responseOf, send } from "../../support/gateway.js";

const RENT = { invoice: "I7", cents: 900 };

const isClaim = (method, changes) =>
  method === "commit" && changes.some(({ label }) => label === "executing");

export function outageCases(world) {
  const states = async () => (await listCalls(world.ledger)).map(({ state }) => state);

  test("a write is recorded as executing before its executor starts", async () => {
    const { open } = world.start({ pay: states });
    expect((await send(await open(), "pay", RENT)).output).toEqual(["executing"]);
  });

  test("without the ledger writes are refused, reads go by what was last known, and no task opens", async () => {
    const { open, cut, mend, ran, errors } = world.start();
    await setDisabled(world.ledger, "verify", true);
    const task = await open("t1", { provider: "openai" });
    await send(task, "look");
    cut();
    const response = responseOf([
      ["ping", { q: null }],
      ["look", { q: null }],
      ["verify", { q: null }],
      ["book"],
    ]);
    const turn = await task.handle(response);
    expect(turn.calls.map(brief)).toEqual([
      "rejected LEDGER_UNAVAILABLE",
      "succeeded",
      "rejected TOOL_DISABLED",
      "rejected INVALID_ARGUMENTS",
    ]);
    expect([ran(), errors[0].stage]).toEqual([["look", "look"], "ledger"]);
    await expect(open("t2")).rejects.toThrow("The ledger is unavailable: connection lost");
    mend();
    expect(brief((await task.handle(response)).calls[0])).toBe("succeeded");
  });

  test("a claim whose confirmation is lost does not run, until it is delivered again", async () => {
    const { open, link, mend, runs } = world.start();
    const task = await open();
    link.after = (method, changes) => isClaim(method, changes) && Promise.reject(new Error("lost"));
    expect([brief(await send(task, "pay", RENT, "p")), runs]).toEqual(["rejected LEDGER_UNAVAILABLE", []]);
    mend();
    expect([brief(await send(task, "pay", RENT, "p")), runs.length]).toEqual(["succeeded", 1]);
  });

  test("a claim that took so long that it was given up for failed does not run", async () => {
    const { open, link, mend, runs } = world.start({}, { limits: { leaseMs: 1 } });
    const rival = world.start({ pay: { reconcile: () => ({ state: "failed" }) } });
    link.after = async (method, changes) => {
      if (!isClaim(method, changes)) return;
      mend();
      world.advance(60_000);
      await send(await rival.open("t2"), "pay", RENT);
      await new Promise((resolve) => setTimeout(resolve, 5));
    };
    expect(brief(await send(await open(), "pay", RENT))).toBe("rejected NOT_CARRIED_OUT");
    expect([runs.length, rival.runs.length]).toEqual([0, 1]);
  });

  test("a slow claim is confirmed until its lease is fresh, and heeds the kill switch", async () => {
    const { open, link, runs } = world.start({}, { limits: { leaseMs: 1 } });
    const delays = [5, 250];
    link.after = async (method, changes) => {
      if (!isClaim(method, changes) || delays.length === 0) return;
      await new Promise((resolve) => setTimeout(resolve, delays.shift()));
      if (delays.length === 0) await setDisabled(world.ledger, "pay", true);
    };
    expect([brief(await send(await open(), "pay", RENT)), runs]).toEqual(["rejected TOOL_DISABLED", []]);
  });

  test("a write that the ledger could not judge is not overtaken by the next in its turn", async () => {
    const { open, link, mend, runs } = world.start();
    const task = await open("t1", { provider: "openai" });
    const response = responseOf([
      ["set_lamp", { on: true }],
      ["set_lamp", { on: false }],
    ]);
    link.before = (method, changes) =>
      isClaim(method, changes) && mend() && Promise.reject(new Error("lost"));
    expect((await task.handle(response)).calls.map(brief)).toEqual(
      Array(2).fill("rejected LEDGER_UNAVAILABLE"),
    );
    await task.handle(response);
    expect(runs.map(({ input }) => input.on)).toEqual([true, false]);
  });

  test("a redelivery that has seen its write running is unknown, not unrun, if the ledger then fails", async () => {
    const [started, finish] = [latch(), latch()];
    const first = world.start({ pay: () => started.resolve() ?? finish.promise });
    const paying = send(await first.open(), "pay", RENT, "p");
    await started.promise;
    const second = world.start();
    const task = await second.open();
    second.link.after = () => second.cut();
    const answer = await send(task, "pay", RENT, "p");
    finish.resolve({});
    expect([brief(answer), brief(await paying)]).toEqual(["outcome_unknown OUTCOME_UNKNOWN", "succeeded"]);
  });

  test("an error that ends the task does so on redelivery, if its process died before it could", async () => {
    const dying = world.start({ pay: (_, ctx) => ctx.fail("FROZEN") });
    dying.link.after = (method, changes) =>
      method === "commit" && changes.some(({ label }) => label === "failed") && dying.cut();
    await send(await dying.open(), "pay", RENT, "p");
    const task = await world.start().open();
    expect([brief(await send(task, "pay", RENT, "p")), task.stop?.code]).toEqual(["failed FROZEN", "FROZEN"]);
  });

  test("a success during an outage is reported, and recorded when the ledger is back", async () => {
    const process = world.start({ pay: () => process.cut() ?? { receipt: "r1" } });
    expect(await send(await process.open(), "pay", RENT)).toMatchObject({
      state: "succeeded",
      output: { receipt: "r1" },
    });
    expect(await states()).toEqual(["executing"]);
    process.mend();
    await vi.waitFor(async () => expect(await states()).toEqual(["succeeded"]), 5000);
  });

  test.each(["before", "after"])(
    "a crash %s any ledger step never doubles a write, nor loses one",
    async (side) => {
      for (let step = 0; step < 8; step++) {
        const where = { conversation: `c${step}` };
        let effects = 0;
        const executor = {
          run: () => ++effects,
          reconcile: () => (effects ? { state: "succeeded", output: 1 } : { state: "failed" }),
        };
        const dying = world.start({ send: executor });
        let steps = 0;
        dying.link[side] = () =>
          steps++ >= step ? (dying.cut() ?? Promise.reject(new Error("killed"))) : undefined;
        const first = await dying.open("t1", where).then(
          (task) => send(task, "send", { to: "ann" }),
          () => undefined,
        );
        expect(effects).toBe(first?.state === "succeeded" ? 1 : 0);
        world.advance(60_000);
        const retry = await send(await world.start({ send: executor }).open("t1", where), "send", {
          to: "ann",
        });
        expect([retry.output, effects]).toEqual([1, 1]);
      }
    },
  );
}
