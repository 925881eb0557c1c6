import { memoryLedger } from "toolc/runtime";
import { manualClock } from "toolc/testing";
import { expect, test } from "vitest";
import { showCall } from "../../runtime/ledger/operations.js";
import { send, testGateway } from "../support/gateway.js";
import { compileShared } from "./contracts.js";

const tools = await compileShared();

const ASKS = { authorize: () => "ask" };

test("approvals lists those that wait, oldest first, with sensitive parts masked", async () => {
  const clock = manualClock();
  const { gateway, open } = testGateway(tools, {}, { ...ASKS, ledger: memoryLedger(clock) });
  const card = await send(await open(), "issue_card", { to: "ann", pin: "4242" });
  clock.advance(1000);
  const refund = await send(await open("t2", { principal: { id: "u2" } }), "refund", { cents: 5 });
  const idsOf = async (filter) => (await gateway.approvals(filter)).map(({ id }) => id);

  expect((await gateway.approvals())[0]).toEqual({
    ...card.approval,
    input: { to: "ann", pin: "[hidden]" },
    version: 1,
    principal: "u1",
    conversation: "c1",
    task: "t1",
    requestedAt: expect.any(Number),
  });
  expect((await gateway.approvals({ reveal: true }))[0].input.pin).toBe("4242");
  expect(await idsOf()).toEqual([card.approval.id, refund.approval.id]);
  expect(await idsOf({ principal: "u2" })).toEqual([refund.approval.id]);
  expect(await idsOf({ tool: "issue_card" })).toEqual([card.approval.id]);
  await gateway.approve(card.approval.id, { by: "kim" });
  expect(await idsOf()).toEqual([refund.approval.id]);
  clock.advance(25 * 3_600_000);
  expect(await idsOf()).toEqual([]);
});

test.each([
  [{ principal: undefined }, "a principal's id"],
  [{ principal: { id: "u1" } }, "a principal's id"],
  [{ tool: "refnud" }, 'Did you mean "refund"'],
  [{ tools: "refund" }, "Did you mean `tool`"],
])("approvals refuses the filter %j", async (filter, message) => {
  await expect(testGateway(tools).gateway.approvals(filter)).rejects.toThrow(message);
});

test("each decision is one event, without its note or a principal's id", async () => {
  const lose = () => Promise.reject(new Error("4242"));
  const { gateway, open, events } = testGateway(tools, { refund: lose }, ASKS);
  const task = await open();
  const [first, second] = [
    await send(task, "refund", { cents: 1 }, "a"),
    await send(task, "refund", { cents: 2 }),
  ];
  for (const _ of [1, 2]) await gateway.approve(first.approval.id, { by: "kim", note: "4242" });
  await gateway.deny(second.approval.id, { by: "u1" });
  const { unknownWrite } = await send(task, "refund", { cents: 1 }, "a");
  for (const _ of [1, 2]) await gateway.settle(unknownWrite, { state: "failed", by: "lee", note: "4242" });

  const { principal } = events[0];
  expect(events[0].approval).toBe(first.approval.id);
  expect(events.filter(({ type }) => type !== "call")).toMatchObject([
    {
      type: "decided",
      approval: first.approval.id,
      decision: "approved",
      by: "kim",
      tool: "refund",
      principal,
    },
    { type: "decided", decision: "denied", byPrincipal: true, principal },
    { type: "settled", state: "failed", through: "settle", by: "lee", principal },
  ]);
  expect(JSON.stringify(events)).not.toMatch(/"4242"|"u1"/);
});

test("a principal's fingerprint is the same throughout a ledger, and in no other", async () => {
  const fingerprint = async (ledger, id, conversation) => {
    const { open, events } = testGateway(tools, {}, { ledger });
    await send(await open("t1", { principal: { id }, conversation }), "look");
    return events[0].principal;
  };
  const ledger = memoryLedger();
  const [own, again] = await Promise.all([fingerprint(ledger, "u1", "c1"), fingerprint(ledger, "u1", "c2")]);
  const others = [await fingerprint(ledger, "u2", "c1"), await fingerprint(memoryLedger(), "u1", "c1")];
  expect([again, new Set([own, ...others]).size]).toEqual([own, 3]);
});

test.each([
  ["hasty_send", () => new Promise(() => {}), "It did not end within its timeout of 30 ms."],
  ["send", () => Promise.reject(new RangeError("4242")), "Its executor threw RangeError."],
])("the ledger keeps why the outcome of %s is unknown, but no exception's text", async (tool, run, cause) => {
  const { open, ledger } = testGateway(tools, { [tool]: run });
  const { unknownWrite } = await send(await open(), tool, { to: "ann" });
  expect((await showCall(ledger, unknownWrite)).cause).toBe(cause);
});
