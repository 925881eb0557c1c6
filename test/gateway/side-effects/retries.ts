import { expect, test, vi } from "vitest";
import { listCalls } from "../../../runtime/ledger/operations.js";
import { brief, responseOf, send, told } from "../../support/gateway.js";

const ANN = { to: "ann" };
const ON = { on: true };

export function retryCases(world) {
  /** A process in which the first run of `tool` throws, and is then settled as `state`. */
  async function afterUnknown(tool, input, state, run = () => ({})) {
    const process = world.start({ [tool]: vi.fn(run).mockRejectedValueOnce(new Error("socket hang up")) });
    const { unknownWrite } = await send(await process.open(), tool, input);
    await process.gateway.settle(unknownWrite, { state, by: "kim" });
    return process;
  }

  test("a late success holds back the other writes of the turn that is told of it, any of which may be the retry", async () => {
    const { open, runs } = await afterUnknown("send", ANN, "succeeded");
    const task = await open("t2", { provider: "openai" });
    const toBob = ["send", { to: "bob", body: null }];
    const turn = await task.handle(
      responseOf([toBob, ["send", { to: "ann", body: "again" }], ["ping", { q: null }]]),
    );
    expect(turn.calls.map(brief)).toEqual([
      "rejected CONFIRM_REPEAT",
      "rejected NOT_RUN",
      "rejected NOT_RUN",
    ]);
    await task.handle(responseOf([toBob]));
    expect(runs.map(({ input }) => input.to)).toEqual(["ann", "bob"]);
  });

  test("a late success reaches the model even if the ledger's answer is lost", async () => {
    const { open, link } = await afterUnknown("send", ANN, "succeeded");
    const task = await open("t2");
    link.after = (method) => method === "commit" && Promise.reject(new Error("lost"));
    expect(told(await send(task, "send", ANN))).toMatchObject({
      code: "LEDGER_UNAVAILABLE",
      message: expect.stringContaining("has succeeded"),
    });
  });

  test("a rerun in a new task counts for the first task too, whose key it used", async () => {
    const { open, runs } = await afterUnknown("send", ANN, "failed");
    expect(brief(await send(await open("t2"), "send", ANN))).toBe("succeeded");
    expect(brief(await send(await open("t1"), "send", ANN))).toBe("succeeded replayed");
    expect(runs.map(({ key }) => key)).toEqual([runs[0].key, runs[0].key]);
  });

  test("a rerun that is refused spends the key for both tasks", async () => {
    const run = vi.fn(() => ({})).mockImplementationOnce((_, ctx) => ctx.fail("NOT_YET"));
    const { open, runs } = await afterUnknown("send", ANN, "failed", (...given) => run(...given));
    for (const id of ["t2", "t1"]) await send(await open(id), "send", ANN);
    expect([runs.length, new Set(runs.map(({ key }) => key)).size]).toEqual([3, 2]);
  });

  test.each(["t1", "t2"])(
    "an idempotent write that turns out to have succeeded runs again in %s, under a new key",
    async (id) => {
      const { open, runs } = await afterUnknown("set_lamp", ON, "succeeded");
      const task = await open(id);
      expect(brief(await send(task, "set_lamp", ON))).toBe("succeeded");
      expect(runs[1].key).not.toBe(runs[0].key);
    },
  );

  test.each([
    ["send", ANN],
    ["pay", { invoice: "I7", cents: 900 }],
    ["pay_per_task", { invoice: "I7", cents: 900 }],
  ])(
    "%s keeps its key after a temporary failure, in later tasks too, until it succeeds",
    async (tool, input) => {
      const busy = (_, ctx) => ctx.fail("BUSY");
      const { open, runs } = world.start({
        [tool]: vi
          .fn(() => ({}))
          .mockImplementationOnce(busy)
          .mockImplementationOnce(busy),
      });
      for (const id of ["t1", "t2", "t3"]) {
        await send(await open(id), tool, input);
        world.advance(60 * 60_000);
      }
      expect([runs.length, new Set(runs.map(({ key }) => key)).size]).toEqual([3, 1]);
      await send(await open("t4"), tool, input);
      expect(runs[3]?.key).not.toBe(runs[0].key);
    },
  );

  test.each([
    ["an exception", () => Promise.reject(new Error("reset"))],
    ["a temporary failure", (_, ctx) => ctx.fail("BUSY")],
  ])("after %s an idempotent write keeps its key, unless another write has run since", async (_, run) => {
    const { open, runs } = world.start({ set_lamp: run }, { budget: { repairs: 0 } });
    for (const [index, tool] of ["set_lamp", "set_lamp", "ping", "set_lamp"].entries())
      await send(await open(`t${index}`), tool, tool === "ping" ? {} : ON);
    expect(runs.map(({ key }) => key === runs[0].key)).toEqual([true, true, false, false]);
  });

  test.each([
    ["in a row", []],
    ["with other writes between", ["ping"]],
  ])("an idempotent write that fails 40 times %s costs the same each time", async (_, between) => {
    const reconcile = vi.fn(() => ({ state: "outcome_unknown" }));
    const { open, link } = world.start({
      set_lamp: { run: () => Promise.reject(new Error("reset")), reconcile },
    });
    const task = await open();
    const costs = [];
    for (let round = 0; round < 40; round++) {
      for (const tool of between) await send(task, tool);
      let read = 0;
      link.before = (method, keys) => {
        if (method === "read") read += keys.filter((key) => !key.startsWith("counts")).length;
      };
      reconcile.mockClear();
      await send(task, "set_lamp", ON);
      costs.push([read, reconcile.mock.calls.length]);
    }
    expect([costs[39], costs[39][1]]).toEqual([costs[2], 1]);
    expect((await listCalls(world.ledger)).filter(({ needs }) => needs)).toHaveLength(1);
  });
}
