import { expect, test } from "vitest";
import { forgetPrincipal } from "../../../runtime/ledger/forget.js";
import { listCalls, settleCall, showCall } from "../../../runtime/ledger/operations.js";
import { readStats } from "../../../runtime/ledger/stats.js";
import { disabledTools, setDisabled } from "../../../runtime/ledger/switches.js";
import { brief, responseOf, send } from "../../support/gateway.js";

const RENT = { invoice: "I7", cents: 900 };

const lose = () => Promise.reject(new Error("socket hang up"));

export function operationCases(world) {
  test("the kill switch stops a tool in a task that is already open, until it is lifted", async () => {
    const { open, runs } = world.start();
    const task = await open();
    await Promise.all(["look", "ping"].map((tool) => setDisabled(world.ledger, tool, true)));
    expect(await disabledTools(world.ledger)).toEqual(["look", "ping"]);
    for (const tool of ["look", "ping", "ping"])
      expect(brief(await send(task, tool))).toBe("rejected TOOL_DISABLED");
    expect(runs).toEqual([]);
    await setDisabled(world.ledger, "ping", false);
    expect(brief(await send(task, "ping"))).toBe("succeeded");
  });

  test("the list leads with what needs a person, and arguments are kept only until a call is settled", async () => {
    const { open } = world.start({ send: lose });
    const task = await open();
    for (const call of [["send", { to: "ann" }], ["pay", RENT], ["refund", { cents: 5 }], ["ping"]]) {
      await send(task, ...call);
      world.advance(1000);
    }
    const calls = await listCalls(world.ledger);
    expect(calls.map(({ tool, needs, input }) => [tool, needs, input])).toEqual([
      ["send", "settling", { to: "ann" }],
      ["refund", "approval", { cents: 5 }],
      ["ping", undefined, undefined],
      ["pay", undefined, undefined],
    ]);
    expect(await listCalls(world.ledger, { states: ["succeeded"], limit: 1 })).toMatchObject([
      { tool: "ping" },
    ]);
    expect(await listCalls(world.ledger, { principal: "u2" })).toEqual([]);
    await settleCall(world.ledger, calls[0].id, { state: "succeeded", by: "kim" });
    expect(await showCall(world.ledger, calls[0].id)).toMatchObject({
      input: undefined,
      resolved: { through: "settle", by: "kim" },
    });
    await expect(settleCall(world.ledger, calls[0].id, { state: "failed", by: "lee" })).rejects.toThrow(
      "is not unknown",
    );
  });

  test("settle refuses an output that breaks the contract", async () => {
    const { gateway, open } = world.start({ note: lose });
    const { unknownWrite } = await send(await open(), "note");
    await expect(
      gateway.settle(unknownWrite, { state: "succeeded", output: { id: 1 }, by: "kim" }),
    ).rejects.toThrow("breaks the contract");
  });

  test.each([
    [{ id: "n1", secret: 1 }, { id: "n1" }],
    [{ id: 1 }, undefined],
  ])(
    "an output %j that was settled with only a ledger is checked when it is told",
    async (output, expected) => {
      const task = await world.start({ note: lose }).open();
      const { unknownWrite } = await send(task, "note");
      await settleCall(world.ledger, unknownWrite, { state: "succeeded", output, by: "kim" });
      const replay = await send(task, "note");
      expect([brief(replay), replay.output]).toEqual(["succeeded replayed", expected]);
    },
  );

  test("forgetting a principal deletes their records alone, once nothing of theirs is unsettled", async () => {
    const { gateway, open } = world.start({ send: lose });
    await send(await open("t1", { principal: { id: "u2" } }), "pay", RENT);
    const { unknownWrite } = await send(await open(), "send", { to: "ann" });
    await expect(forgetPrincipal(world.ledger, "u1")).rejects.toThrow(unknownWrite);
    await gateway.settle(unknownWrite, { state: "failed", by: "kim" });
    expect([await forgetPrincipal(world.ledger, "u1"), await forgetPrincipal(world.ledger, "u1")]).toEqual([
      5, 0,
    ]);
    expect(await listCalls(world.ledger)).toMatchObject([{ principal: "u2" }]);
  });

  test("statistics add up over processes, by tool and version", async () => {
    for (const conversation of ["c1", "c2"]) {
      const check = ({ cents }, ctx) => cents > 900 && ctx.fail("NOT_YET");
      const { gateway, open } = world.start({
        pay: { check },
        send: lose,
        look: (_, ctx) => ctx.fail("BUSY"),
      });
      const task = await open("t1", { conversation, provider: "anthropic" });
      const calls = [
        ["pay", {}],
        ["pay", { ...RENT, cents: 901 }],
        ["pay", RENT],
        ["pay", RENT],
        ["look"],
        ["send", { to: "ann" }],
      ];
      await task.handle(responseOf(calls, {}, "anthropic"));
      const answer = responseOf([], { text: "Done." }, "anthropic");
      for (const response of [answer, answer]) expect((await task.handle(response)).next).toBe("done");
      await gateway.close();
    }
    const { tools, pinned } = await readStats(world.ledger);
    expect(tools).toMatchObject([
      { tool: "look", version: 1, calls: 2, failed: 2, retries: 4 },
      { tool: "pay", calls: 8, invalid: 2, refused: 2, succeeded: 2, duplicates: 2, completedTasks: 2 },
      { tool: "send", calls: 2, unknown: 2 },
    ]);
    expect(pinned).toContainEqual({
      tool: "pay",
      version: 1,
      conversations: 2,
      lastUsedAt: Date.UTC(2030, 0, 1),
    });
  });

  test("processes that spend one task's budget at once never overspend it", async () => {
    const tasks = await Promise.all(Array.from({ length: 10 }, () => world.start().open()));
    const granted = await Promise.all(tasks.map((task) => task.spend("failover")));
    expect(granted.filter(Boolean)).toHaveLength(6);
    expect(brief(await send(tasks[granted.indexOf(true)], "look"))).toBe("rejected TASK_STOPPED");
  });
}
