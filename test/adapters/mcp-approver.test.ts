import { describe, expect, test } from "vitest";
import { compileShared } from "../gateway/contracts.js";
import { testGateway } from "../support/gateway.js";
import { CLIENTS, connect, gist, rawCall, said, serveGateway, serveSession } from "./mcp-support.js";

const tools = await compileShared();

const DEFAULT = { approver: undefined };
const ACCEPT = { action: "accept", content: {} };

async function setUp(kind, options = {}) {
  const parts = testGateway(tools, {}, options);
  const questions = [];
  const onAsk = ({ message }) => questions.push(message) && ACCEPT;
  const place = await (kind === "v2 of 2026" ? serveGateway : serveSession)(parts.gateway, DEFAULT);
  return { ...parts, questions, place, ...(await connect(kind, place, { onAsk })) };
}

describe.each(CLIENTS)("by default, the client %s", (kind) => {
  test("is not asked about its own call, which runs once when it is sent again after an approval", async () => {
    const { call, gateway, questions, runs } = await setUp(kind);
    const results = [await call("refund", { cents: 5 }), await call("refund", { cents: 5 })];
    const [{ id }, ...others] = await gateway.approvals();
    for (const result of results)
      expect([result.isError, said(result)]).toMatchObject([true, { pendingApproval: true, approval: id }]);
    expect([others, questions, runs]).toEqual([[], [], []]);

    await gateway.approve(id, { by: "kim" });
    expect(said(await call("refund", { cents: 6 })).pendingApproval).toBe(true);
    await Promise.all([1, 2, 3].map(() => call("refund", { cents: 5 })));
    await call("refund", { cents: 5 });
    expect([runs.map(({ input }) => input), questions]).toEqual([[{ cents: 5 }], []]);
    expect((await gateway.approvals()).at(-1).warning).toContain("The same call succeeded");
  });

  test("hears of a denial once, with its note", async () => {
    const { call, gateway } = await setUp(kind);
    await gateway.deny(said(await call("refund", { cents: 5 })).approval, { by: "kim", note: "Too late." });
    expect(said(await call("refund", { cents: 5 })).error).toMatchObject({
      code: "APPROVAL_DENIED",
      details: "Too late.",
    });
    expect(said(await call("refund", { cents: 5 })).pendingApproval).toBe(true);
  });

  test("is still asked whether a repeat is meant", async () => {
    const { call, questions, runs } = await setUp(kind);
    for (const _ of [1, 2]) await call("send", { to: "ann" });
    expect([questions, runs.length]).toEqual([[expect.stringContaining("It may be a repeat")], 2]);
  });
});

test("a client that cannot be asked waits too, and an approval lets a read run once", async () => {
  const { gateway, ran } = testGateway(tools, {}, { authorize: () => "ask" });
  const { call } = await connect("v1", await serveGateway(gateway, DEFAULT));
  await gateway.approve(said(await call("look")).approval, { by: "kim" });
  expect([(await call("look")).isError, said(await call("look")).pendingApproval, ran()]).toEqual([
    undefined,
    true,
    ["look"],
  ]);
});

test("the state that another server gave out does not let a caller approve here", async () => {
  const { gateway, runs } = testGateway(tools);
  const refund = { name: "refund", arguments: { cents: 5 } };
  const { requestState } = (await rawCall(await serveGateway(gateway), "u1", refund)).result;
  const answered = { ...refund, requestState, inputResponses: { approval: ACCEPT } };
  const { result } = await rawCall(await serveGateway(gateway, DEFAULT), "u1", answered);
  expect([said(result).pendingApproval, runs]).toEqual([true, []]);
});

test("a yes to a repeat does not stand in for an approval that the call has come to need", async () => {
  let answer = "allow";
  const { place, runs } = await setUp("v2 of 2026", { authorize: () => answer });
  const mail = { name: "send", arguments: { to: "ann" } };
  await rawCall(place, "u1", mail);
  const { requestState } = (await rawCall(place, "u1", mail)).result;
  answer = "ask";
  const { result } = await rawCall(place, "u1", {
    ...mail,
    requestState,
    inputResponses: { approval: ACCEPT },
  });
  expect([gist(result), runs.length]).toEqual(["APPROVAL_EXPIRED", 1]);
});
