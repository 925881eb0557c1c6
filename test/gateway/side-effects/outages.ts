import { expect, test, vi } from "vitest";
import { listCalls } from "../../../runtime/ledger/operations.js";
import { setDisabled } from "../../../runtime/ledger/switches.js";
import { brief, responseOf, send } from "../../support/gateway.js";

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

  test("a claim whose confirmation is lost does not run, and does not block the action", async () => {
    const { open, link, mend, runs } = world.start();
    const task = await open();
    link.after = (method, changes) => isClaim(method, changes) && Promise.reject(new Error("lost"));
    expect([brief(await send(task, "pay", RENT)), runs]).toEqual(["rejected LEDGER_UNAVAILABLE", []]);
    mend();
    expect(brief(await send(task, "pay", RENT))).toBe("succeeded");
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
