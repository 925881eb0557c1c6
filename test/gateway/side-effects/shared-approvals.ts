import { expect, test } from "vitest";
import { pruneLedger } from "../../../runtime/ledger/prune.js";
import { brief, responseOf, send, told } from "../../support/gateway.js";

const KIM = { by: "kim" };
const HOUR = 3_600_000;
const ASKS = { authorize: () => "ask" };
const OPENAI = { provider: "openai" };

export function sharedApprovalCases(world) {
  const refund = async (process, task, id, more) =>
    send(await process.open(task, more), "refund", { cents: 5 }, id);
  const waiting = async () => {
    const { records } = await world.ledger.scan({ kind: "call", labels: ["pending_approval"] });
    return records.length;
  };

  test("a turn's approvals are raised together, and the calls between them run afterwards", async () => {
    const { open, gateway, ran } = world.start();
    const task = await open("t1", OPENAI);
    const response = responseOf([
      ["refund", { cents: 1 }],
      ["look", { q: null }],
      ["refund", { cents: 2 }],
      ["refund", { cents: "x" }],
    ]);
    const { calls } = await task.handle(response);
    expect(calls.map(brief)).toEqual([
      "pending_approval",
      "rejected HELD",
      "pending_approval",
      "rejected HELD",
    ]);

    await gateway.approve(calls[2].approval.id, KIM);
    expect([(await task.handle(response)).next, ran()]).toEqual(["approval", []]);
    await gateway.approve(calls[0].approval.id, KIM);
    expect([(await task.handle(response)).next, ran()]).toEqual(["continue", ["refund", "look", "refund"]]);
  });

  test("an approval is raised for a call whose prerequisite waits too, and lapses if that is denied", async () => {
    const { open, gateway, runs } = world.start({}, ASKS);
    const task = await open("t1", OPENAI);
    const response = responseOf([
      ["weigh", { q: null }],
      ["ship", { q: null }],
    ]);
    const { calls } = await task.handle(response);
    await gateway.deny(calls[0].approval.id, KIM);
    await gateway.approve(calls[1].approval.id, KIM);
    expect([(await task.handle(response)).calls.map(brief), runs]).toEqual([
      ["rejected APPROVAL_DENIED", "rejected PREREQUISITE_FAILED"],
      [],
    ]);
  });

  test("an action has one waiting approval, from any task and process", async () => {
    const asked = await Promise.all([1, 2, 3, 4].map((n) => refund(world.start(), `t${n % 2}`, `r${n}`)));
    expect([new Set(asked.map(({ approval }) => approval.id)).size, await waiting()]).toEqual([1, 1]);
  });

  test.each([
    ["the first", ["t1", "t2"]],
    ["a later one", ["t2", "t1"]],
  ])("where %s of those calls comes back first, it runs, and the other is told so", async (_, order) => {
    const seen = [];
    const process = world.start({ refund: (_, ctx) => seen.push(ctx.taskId) });
    const { approval } = await refund(process, "t1", "r");
    await refund(process, "t2", "r");
    await process.gateway.approve(approval.id, KIM);
    const [ran, other] = [await refund(process, order[0], "r"), await refund(process, order[1], "r")];
    expect([brief(ran), brief(other), seen]).toEqual(["succeeded", "succeeded replayed", [order[0]]]);
    expect(other.result).toContain("not done again");
    expect((await refund(process, order[0], "r")).result).toBe(ran.result);
    expect(brief(await refund(process, order[0], "again"))).toBe("succeeded replayed");
  });

  test("calls that share an approval and come back at once have one effect", async () => {
    const processes = Array.from({ length: 5 }, () => world.start());
    const deliver = () => Promise.all(processes.map((process, n) => refund(process, `t${n}`, "r")));
    await processes[0].gateway.approve((await deliver())[0].approval.id, KIM);
    expect((await deliver()).map(({ state }) => state)).toEqual(Array(5).fill("succeeded"));
    expect(processes.flatMap(({ runs }) => runs)).toHaveLength(1);
  });

  test("an approval that has been used covers no later call", async () => {
    const process = world.start({}, ASKS);
    const shell = async (id) => send(await process.open(), "shell", {}, id);
    const { approval } = await shell("a");
    await process.gateway.approve(approval.id, KIM);
    expect(brief(await shell("b"))).toBe("succeeded");
    expect((await shell("c")).approval.id).not.toBe(approval.id);
  });

  test("an action that lasts beyond a conversation has one approval in all of them, and no other has", async () => {
    const { open } = world.start({}, ASKS);
    const idsOf = async (tool) => {
      const ids = new Set();
      for (const conversation of ["c1", "c2"])
        ids.add(
          (await send(await open("t1", { conversation }), tool, { invoice: "i1", cents: 5 })).approval.id,
        );
      return ids.size;
    };
    expect([await idsOf("pay_for_good"), await idsOf("pay")]).toEqual([1, 2]);
  });

  test("the same call twice in a turn is asked about once", async () => {
    const { open, gateway, ran } = world.start();
    const task = await open("t1", OPENAI);
    const response = responseOf([
      ["refund", { cents: 5 }],
      ["refund", { cents: 5 }],
    ]);
    const { calls } = await task.handle(response);
    expect(calls.map(brief)).toEqual(["pending_approval", "rejected HELD"]);
    await gateway.approve(calls[0].approval.id, KIM);
    expect([(await task.handle(response)).calls.map(brief), ran()]).toEqual([
      ["succeeded", "succeeded replayed"],
      ["refund"],
    ]);
  });

  test("on, off, on in one turn ends on", async () => {
    const { open, gateway, runs } = world.start({}, ASKS);
    const task = await open("t1", OPENAI);
    const response = responseOf([true, false, true].map((on) => ["set_lamp", { on }]));
    for (let turn = await task.handle(response); turn.next === "approval"; turn = await task.handle(response))
      for (const { approval } of turn.calls) if (approval) await gateway.approve(approval.id, KIM);
    expect(runs.map(({ input }) => input.on)).toEqual([true, false, true]);
  });

  test.each([
    ["t1", "t2"],
    ["t2", "t1"],
  ])(
    "%s has run a shared approval and %s has undone it since, so it is not told of a success",
    async (ran, other) => {
      const process = world.start({}, { authorize: ({ input }) => (input.on ? "ask" : "allow") });
      const lamp = async (task, on) => send(await process.open(task), "set_lamp", { on }, `${on}`);
      const { approval } = await lamp("t1", true);
      await lamp("t2", true);
      await process.gateway.approve(approval.id, KIM);
      await lamp(ran, true);
      await lamp(other, false);
      expect(brief(await lamp(other, true))).toBe("rejected ALREADY_DONE");
      const again = await send(await process.open(other), "set_lamp", { on: true }, "again");
      expect(brief(again)).toBe("pending_approval");
    },
  );

  test("a shared success stays a call's answer when other writes run later", async () => {
    const process = world.start();
    const { approval } = await refund(process, "t1", "r");
    await refund(process, "t2", "r");
    await process.gateway.approve(approval.id, KIM);
    await refund(process, "t1", "r");
    const first = await refund(process, "t2", "r");
    await send(await process.open("t2"), "set_lamp", { on: true }, "lamp");
    expect([brief(first), (await refund(process, "t2", "r")).result]).toEqual([
      "succeeded replayed",
      first.result,
    ]);
  });

  test.each([
    [false, "succeeded replayed"],
    [true, "rejected CONFIRM_REPEAT"],
  ])("an action with two approvals has one effect (another write between: %s)", async (disturbed, answer) => {
    const process = world.start({}, { authorize: ({ context }) => context?.() ?? "allow" });
    const response = responseOf([["refund", { cents: 5 }]]);
    const handle = async (task, context) =>
      (await (await process.open(task, { ...OPENAI, context })).handle(response)).calls[0];
    const first = await handle("t1");
    await process.gateway.approve(first.approval.id, KIM);
    // While it stands refused, its approval is not shared.
    expect(brief(await handle("t1", () => Promise.reject(new Error("down"))))).toBe("rejected CHECK_FAILED");
    const second = await handle("t2");
    await process.gateway.approve(second.approval.id, KIM);
    expect([second.approval.id === first.approval.id, brief(await handle("t1"))]).toEqual([
      false,
      "succeeded",
    ]);
    if (disturbed) await send(await process.open("t1"), "set_lamp", { on: true }, "lamp");
    await (await process.open("t1", OPENAI)).handle(responseOf([], { text: "Refunded." }));
    expect([brief(await handle("t2")), process.ran().filter((tool) => tool === "refund")]).toEqual([
      answer,
      ["refund"],
    ]);
  });

  test("a repeat that is asked for after the first is done runs once it is approved", async () => {
    const process = world.start();
    for (const id of ["t1", "t2"]) {
      const task = await process.open(id, OPENAI);
      const response = responseOf([["refund", { cents: 5 }]]);
      await process.gateway.approve((await task.handle(response)).calls[0].approval.id, KIM);
      await task.handle(response);
      await task.handle(responseOf([], { text: "Refunded." }));
    }
    expect(process.ran()).toEqual(["refund", "refund"]);
  });

  test.each([
    ["t1", "t2"],
    ["t2", "t1"],
  ])("a refusal in %s is not the answer of %s, which shares its approval", async (refused, other) => {
    const process = world.start({}, { authorize: ({ context }) => context ?? "allow" });
    const { approval } = await refund(process, "t1", "r");
    await refund(process, "t2", "r");
    await process.gateway.approve(approval.id, KIM);
    expect(brief(await refund(process, refused, "r", { context: "deny" }))).toBe("rejected NOT_AUTHORIZED");
    expect(brief(await refund(process, other, "r"))).toBe(other === "t1" ? "succeeded" : "pending_approval");
  });

  test("a call that shares an approval still waits for it after a passing refusal, whatever authorize then says", async () => {
    const process = world.start({}, { authorize: ({ context }) => context() });
    const ping = async (id, context) => send(await process.open(id, { context }), "send", { to: "ann" }, "s");
    const { approval } = await ping("t1", () => "ask");
    await ping("t2", () => "ask");
    expect(brief(await ping("t2", () => Promise.reject(new Error("down"))))).toBe("rejected CHECK_FAILED");
    expect([(await ping("t2", () => "allow")).approval.id, process.runs]).toEqual([approval.id, []]);
  });

  test("reconcile is given the ids of the call that ran", async () => {
    const ids = [];
    const note = (_, { taskId, callId }) => {
      ids.push([taskId, callId]);
      throw new Error("lost");
    };
    const process = world.start({ refund: { run: note, reconcile: note } });
    await process.gateway.approve((await refund(process, "t1", "a")).approval.id, KIM);
    await refund(process, "t2", "b");
    expect(brief(await refund(process, "t1", "a"))).toBe("outcome_unknown OUTCOME_UNKNOWN");
    expect(ids).toEqual([
      ["t2", "b"],
      ["t2", "b"],
    ]);
  });

  test("a denial's note reaches the model, through each call that waited", async () => {
    const process = world.start();
    const { approval } = await refund(process, "t1", "r");
    await refund(process, "t2", "r");
    await process.gateway.deny(approval.id, { by: "kim", note: "Offer a voucher." });
    for (const task of ["t2", "t1", "t1"])
      expect(told(await refund(process, task, "r"))).toMatchObject({
        code: "APPROVAL_DENIED",
        details: "Offer a voucher.",
      });
    expect(brief(await refund(process, "t3", "r"))).toBe("pending_approval");
  });

  test("an approval that has expired is not shared, and pruning leaves nothing of it", async () => {
    const process = world.start();
    const { approval } = await refund(process, "t1", "r");
    await refund(process, "t2", "r");
    world.advance(25 * HOUR);
    expect((await refund(process, "t3", "r")).approval.id).not.toBe(approval.id);
    world.advance(25 * HOUR);
    await pruneLedger(world.ledger, HOUR);
    for (const kind of ["call", "action"]) expect((await world.ledger.scan({ kind })).records).toEqual([]);
  });
}
