import { describe, expect, test } from "vitest";
import { showCall } from "../../../runtime/ledger/operations.js";
import { setDisabled } from "../../../runtime/ledger/switches.js";
import { brief, responseOf, send } from "../../support/gateway.js";

const HOUR = 3_600_000;
const KIM = { by: "kim" };

export function approvalCases(world) {
  const refund = async (process, cents = 500, id = "r") =>
    send(await process.open(), "refund", { cents }, id);

  test("a pending write holds the rest of its turn, and on resuming no sibling runs again", async () => {
    const response = responseOf([
      ["send", { to: "ann", body: null }],
      ["refund", { cents: 500 }],
      ["look", { q: null }],
      ["ping", { q: null }],
    ]);
    const first = world.start({ send: () => ({ id: "m1" }) });
    const held = await (await first.open("t1", { provider: "openai" })).handle(response);
    expect([held.next, held.messages, first.ran()]).toEqual(["approval", [], ["send"]]);
    expect(held.calls.map(brief)).toEqual([
      "succeeded",
      "pending_approval",
      "rejected HELD",
      "rejected HELD",
    ]);
    const { approval } = held.calls[1];
    expect(approval).toEqual({
      id: expect.any(String),
      tool: "refund",
      input: { cents: 500 },
      expiresAt: Date.UTC(2030, 0, 2),
    });

    const second = world.start();
    const task = await second.open("t1", { provider: "openai" });
    expect((await task.handle(held.response)).calls[1].approval).toEqual(approval);
    await world.start().gateway.approve(approval.id, KIM);
    const turn = await task.handle(held.response);
    expect([turn.next, turn.calls[0].output, second.ran()]).toEqual([
      "continue",
      { id: "m1" },
      ["refund", "look", "ping"],
    ]);
  });

  test("an approval covers one call's arguments, for one principal", async () => {
    const process = world.start();
    await process.gateway.approve((await refund(process)).approval.id, KIM);
    const stranger = await process.open("t1", { principal: { id: "u2" } });
    expect(brief(await refund(process, 50_000))).toBe("pending_approval");
    expect(brief(await send(stranger, "refund", { cents: 500 }, "r"))).toBe("pending_approval");
    expect(process.runs).toEqual([]);
  });

  test("an approval that is resumed many times at once runs once", async () => {
    const processes = Array.from({ length: 6 }, () => world.start());
    await processes[0].gateway.approve((await refund(processes[0])).approval.id, KIM);
    const results = await Promise.all(processes.map((process) => refund(process)));
    expect(results.map(({ state }) => state)).toEqual(Array(6).fill("succeeded"));
    expect(processes.flatMap(({ runs }) => runs)).toHaveLength(1);
  });

  test.each([
    ["authorization", {}, { authorize: () => "deny" }, "NOT_AUTHORIZED"],
    ["the business rules", { refund: { check: (_, ctx) => ctx.fail("GONE") } }, {}, "GONE"],
    ["the kill switch", {}, {}, "TOOL_DISABLED"],
  ])("%s can still refuse an approved call", async (_, executors, options, code) => {
    const first = world.start();
    await first.gateway.approve((await refund(first)).approval.id, KIM);
    await setDisabled(world.ledger, "refund", code === "TOOL_DISABLED");
    const second = world.start(executors, options);
    expect([brief(await refund(second)), second.runs]).toEqual([`rejected ${code}`, []]);
  });

  const explode = () => Promise.reject(new Error("boom"));
  const PASSING_CAUSES = [
    ["an abort", "ABORTED", { signal: AbortSignal.abort() }],
    ["a throw in authorize", "CHECK_FAILED", {}, { authorize: explode }],
    ["a throw in check", "CHECK_FAILED", {}, {}, { refund: { check: explode } }],
    ["the kill switch", "TOOL_DISABLED", {}],
  ];

  describe.each(PASSING_CAUSES)(
    "an approved call that meets %s",
    (_, code, taskOptions, options, executors) => {
      const response = responseOf([
        ["refund", { cents: 500 }],
        ["ping", { q: null }],
      ]);
      async function afterRefusal() {
        const sound = world.start();
        const task = await sound.open("t1", { provider: "openai" });
        await sound.gateway.approve((await task.handle(response)).calls[0].approval.id, KIM);
        await setDisabled(world.ledger, "refund", code === "TOOL_DISABLED");
        const troubled = await world
          .start(executors, options)
          .open("t1", { provider: "openai", ...taskOptions });
        const { calls } = await troubled.handle(response);
        expect([calls[0].error.code, calls[1].state]).toEqual([code, "rejected"]);
        await setDisabled(world.ledger, "refund", false);
        return { task, ran: sound.ran };
      }

      test("runs when it is delivered again, in the order of its turn", async () => {
        const { task, ran } = await afterRefusal();
        for (const _ of [1, 2]) await task.handle(response);
        expect(ran()).toEqual(["refund", "ping"]);
      });

      test("stays refused once the task has handled a later response", async () => {
        const { task, ran } = await afterRefusal();
        await task.handle(responseOf([], { text: "That did not work." }));
        expect([(await task.handle(response)).calls[0].error.code, ran()]).toEqual([code, []]);
      });
    },
  );

  test("nobody is asked to approve a call that a business rule refuses", async () => {
    expect(brief(await refund(world.start({ refund: { check: (_, ctx) => ctx.fail("GONE") } })))).toBe(
      "rejected GONE",
    );
  });

  test("the first decision wins", async () => {
    const process = world.start();
    const { gateway } = process;
    const { id } = (await refund(process)).approval;
    const [approved, denied] = await Promise.allSettled([
      gateway.approve(id, KIM),
      gateway.deny(id, { by: "lee" }),
    ]);
    expect([approved.status, denied.status].sort()).toEqual(["fulfilled", "rejected"]);
    expect(brief(await refund(process))).toBe(approved.reason ? "rejected APPROVAL_DENIED" : "succeeded");
    await expect(gateway.approve("0".repeat(32), KIM)).rejects.toThrow("has no call");
    await expect(gateway.approve(id, {})).rejects.toThrow("`by`");
  });

  test("a denial is terminal: the model cannot ask for the same again", async () => {
    const process = world.start();
    const { id } = (await refund(process)).approval;
    await process.gateway.deny(id, KIM);
    await process.gateway.deny(id, KIM);
    expect(brief(await refund(process))).toBe("rejected APPROVAL_DENIED");
    expect(brief(await refund(process, 500, "again"))).toBe("rejected APPROVAL_DENIED");
    expect(process.runs).toEqual([]);
  });

  test("an approval expires, whether or not it was given", async () => {
    const process = world.start();
    const [given, undecided] = [await refund(process), await refund(process, 7, "other")];
    await process.gateway.approve(given.approval.id, KIM);
    world.advance(25 * HOUR);
    await expect(process.gateway.approve(undecided.approval.id, KIM)).rejects.toThrow("expired");
    expect(brief(await refund(process))).toBe("rejected APPROVAL_EXPIRED");
    expect(brief(await refund(process, 7, "other"))).toBe("rejected APPROVAL_EXPIRED");
  });

  test("the wait for an approval does not count towards the task's time, but what follows does", async () => {
    const process = world.start();
    const { id } = (await refund(process)).approval;
    world.advance(5 * HOUR);
    await process.gateway.approve(id, KIM);
    expect(brief(await refund(process))).toBe("succeeded");
    const task = await process.open();
    expect(brief(await send(task, "look"))).toBe("succeeded");
    world.advance(HOUR);
    expect([brief(await send(task, "look")), task.stop.code]).toEqual([
      "rejected TASK_STOPPED",
      "DEADLINE_EXCEEDED",
    ]);
  });

  test("an approval that is abandoned stops the task's clock only until it lapses", async () => {
    const process = world.start();
    await refund(process);
    const task = await process.open();
    world.advance(24 * HOUR);
    expect(brief(await send(task, "look"))).toBe("succeeded");
    world.advance(HOUR);
    expect(brief(await send(task, "look"))).toBe("rejected TASK_STOPPED");
  });

  test("an approved read is listed with its outcome, and runs again when it is redelivered", async () => {
    const { gateway, open, ran } = world.start({}, { authorize: () => "ask" });
    const task = await open();
    const { id } = (await send(task, "look", {}, "l")).approval;
    await gateway.approve(id, KIM);
    await send(task, "look", {}, "l");
    await send(task, "look", {}, "l");
    world.advance(25 * HOUR);
    expect(brief(await send(task, "look", {}, "l"))).toBe("rejected TASK_STOPPED");
    expect([(await showCall(world.ledger, id)).state, ran()]).toEqual(["succeeded", ["look", "look"]]);
  });

  test("authorize can ask for approval of a read, and a later allow does not undo a request", async () => {
    let answer = "ask";
    const { gateway, open, ran } = world.start({}, { authorize: () => answer });
    const task = await open();
    await gateway.approve((await send(task, "look", {}, "l")).approval.id, KIM);
    expect(brief(await send(task, "look", {}, "l"))).toBe("succeeded");
    await send(task, "ping", {}, "p");
    answer = "allow";
    expect([brief(await send(task, "ping", {}, "p")), ran()]).toEqual(["pending_approval", ["look"]]);
  });

  test("what runs is what was approved, whatever is done to the objects on the way", async () => {
    const tamper = (input) => {
      input.cents = 1;
    };
    const process = world.start({ refund: { check: tamper } });
    const { approval } = await refund(process);
    expect(approval.input).toEqual({ cents: 500 });
    tamper(approval.input);
    await process.gateway.approve(approval.id, KIM);
    await refund(process);
    expect(process.runs[0].input).toEqual({ cents: 500 });
  });
}
