import { join } from "node:path";
import { hostGateway, hostTask } from "toolc/host";
import { expect, test } from "vitest";
import { compileShared } from "../gateway/contracts.js";
import { codeOf } from "../providers/doc-code.js";
import { tsc } from "../support/command.js";
import { brief, testGateway } from "../support/gateway.js";
import { tempProject } from "../support/project.js";

const tools = await compileShared();
const call = (id, name, input = {}) => ({ id, name, arguments: input });

test("the manual's adapter type-checks, and takes a task to its end", async () => {
  const root = tempProject(codeOf("reference/adapters.md", "Writing an adapter"));
  expect(tsc(root)).toBe("");
  const { runLoop } = await import(join(root, "adapter.ts"));
  const task = await testGateway(tools, { look: () => "found" }).open("t1", {
    provider: "openai",
    tools: ["look"],
  });
  const seen = [];
  const ask = async (listed, results) => {
    seen.push([listed.map(({ name }) => name), results]);
    return { id: `r${seen.length}`, calls: seen.length === 1 ? [call("a", "look", { q: null })] : [] };
  };
  expect((await runLoop(task, ask)).next).toBe("done");
  expect(seen).toEqual([
    [["look"], []],
    [["look"], ["found"]],
  ]);
});

test("a checked turn runs nothing until it is asked to, and each call at most once", async () => {
  const { open, ran, events } = testGateway(tools);
  const calls = [call("a", "ping"), call("b", "book"), call("c", "weigh")];
  const turn = await hostTask(await open()).checkTurn({ id: "r1", ending: "calls", calls });
  expect(ran()).toEqual([]);
  expect((await turn.run(["c"])).calls.map(brief)).toEqual(["succeeded"]);
  expect((await turn.run()).calls.map(brief)).toEqual(["succeeded", "rejected INVALID_ARGUMENTS"]);
  expect([(await turn.run()).calls, ran()]).toEqual([[], ["weigh", "ping"]]);
  expect(events.map(({ type }) => type)).toEqual(["call", "call", "call", "turn"]);
});

test("calls that are resumed elsewhere do not overtake an earlier write whose outcome is unknown", async () => {
  const { open, ran } = testGateway(tools, { ping: () => Promise.reject(new Error("The line is dead.")) });
  const calls = [call("a", "ping"), { id: "b", name: "refund", arguments: { cents: 1 } }];
  const first = await hostTask(await open()).checkTurn({ id: "r1", ending: "calls", calls });
  const { ticket, ...plan } = await first.plan();
  expect(plan).toEqual({ ready: ["a"], waiting: [], held: ["b"] });
  await first.runCall("a");
  const { turn } = await hostTask(await open()).resume(ticket);
  expect((await turn.plan()).ready).toEqual(["b"]);
  expect([brief(await turn.runCall("b")), ran()]).toEqual(["rejected NOT_RUN", ["ping"]]);
});

test("an approved write that is resumed by itself does not run behind an unknown outcome", async () => {
  const { open, ran, gateway } = testGateway(
    tools,
    { refund: () => Promise.reject(new Error("The line is dead.")) },
    { authorize: () => "ask" },
  );
  const calls = [{ id: "a", name: "refund", arguments: { cents: 1 } }, call("b", "ping")];
  const { ticket, waiting } = await (
    await hostTask(await open()).checkTurn({ id: "r1", ending: "calls", calls })
  ).plan();
  const briefs = [];
  for (const { id, approval } of waiting) {
    await gateway.approve(approval.id, { by: "kim" });
    briefs.push(brief(await (await hostTask(await open()).resume(ticket)).turn.runCall(id)));
  }
  expect([briefs, ran()]).toEqual([["outcome_unknown OUTCOME_UNKNOWN", "rejected NOT_RUN"], ["refund"]]);
});

test("anything but a task or a gateway is refused by name", () => {
  const { open } = testGateway(tools);
  expect(() => hostTask(open())).toThrow("`await gateway.task()`");
  expect(() => hostGateway({})).toThrow("`createGateway()`");
});

async function waitingRefund(open, task) {
  const host = hostTask(await open(task));
  const calls = [{ id: "a", name: "refund", arguments: { cents: 1 } }];
  const { ticket, waiting } = await (await host.checkTurn({ id: "r1", ending: "calls", calls })).plan();
  const run = async () => brief(await (await hostTask(await open(task)).resume(ticket)).turn.runCall("a"));
  return { approval: waiting[0].approval.id, abandon: () => host.abandon(ticket, "ann"), run };
}

test("abandoning a call that shares an approval leaves it open for the call that asked first", async () => {
  const { open, gateway, ran } = testGateway(tools);
  const [first, second] = [await waitingRefund(open, "t1"), await waitingRefund(open, "t2")];
  expect((await second.abandon())[0].result).toContain("it was not done");
  await gateway.approve(first.approval, { by: "kim" });
  expect([await second.run(), ran()]).toEqual([expect.stringMatching(/^rejected/), []]);
  expect(await first.run()).toBe("succeeded");
});

test("an abandoned call that an operator had denied is answered with their note", async () => {
  const { open, gateway } = testGateway(tools);
  const { approval, abandon } = await waitingRefund(open, "t1");
  await gateway.deny(approval, { by: "kim", note: "Offer a voucher." });
  expect((await abandon())[0].result).toContain("Offer a voucher.");
});
