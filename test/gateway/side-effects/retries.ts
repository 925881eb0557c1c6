import { expect, test, vi } from "vitest";
import { brief, latch, responseOf, send, told } from "../../support/gateway.js";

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

  test("the news of a success holds the tool's other calls in its turn, any of which may be the retry", async () => {
    const { open, runs } = await afterUnknown("send", ANN, "succeeded");
    const task = await open("t2", { provider: "openai" });
    const toBob = ["send", { to: "bob", body: null }];
    const turn = await task.handle(
      responseOf([toBob, ["send", { to: "ann", body: "again" }], ["ping", { q: null }]]),
    );
    expect(turn.calls.map(brief)).toEqual(["rejected ALREADY_DONE", "rejected ALREADY_DONE", "succeeded"]);
    await task.handle(responseOf([toBob]));
    expect(runs.map(({ input }) => input.to)).toEqual(["ann", undefined, "bob"]);
  });

  test("the news of a success reaches the model even if the ledger's answer is lost", async () => {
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

  test("two tasks whose shared rerun was refused get a new key each", async () => {
    const run = vi.fn(() => ({})).mockImplementationOnce((_, ctx) => ctx.fail("NOT_YET"));
    const { open, runs } = await afterUnknown("send", ANN, "failed", (...given) => run(...given));
    for (const id of ["t2", "t2", "t1"]) await send(await open(id), "send", ANN);
    expect([runs.length, new Set(runs.map(({ key }) => key)).size]).toEqual([4, 3]);
  });

  test.each(["t1", "t2"])(
    "an idempotent write that turns out to have succeeded runs again in %s if another write ran since",
    async (id) => {
      const { open, runs } = await afterUnknown("set_lamp", ON, "succeeded");
      const task = await open(id);
      await send(task, "ping");
      expect([brief(await send(task, "set_lamp", ON)), runs[2].key]).toEqual(["succeeded", runs[0].key]);
    },
  );

  test("an idempotent attempt that lands after its rerun and a later write lets that write run again", async () => {
    const straggler = latch();
    const run = vi.fn(() => ({})).mockReturnValueOnce(straggler.promise);
    const { open } = world.start({ hasty_lamp: run });
    const task = await open();
    for (const on of [true, true, false]) await send(task, "hasty_lamp", { on });
    straggler.resolve({});
    await vi.waitFor(
      async () => expect(brief(await send(task, "hasty_lamp", { on: false }))).toBe("succeeded"),
      5000,
    );
    expect(run).toHaveBeenCalledTimes(4);
  });
}
