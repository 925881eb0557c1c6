import { memoryLedger } from "toolc/runtime";
import { expect, test } from "vitest";
import { readStats } from "../../runtime/ledger/stats.js";
import { brief, compileTools, responseOf, send, testGateway } from "../support/gateway.js";
import { contract } from "../support/project.js";
import { object } from "../support/schemas.js";

const text = { type: "string" };
const idempotency = "non_idempotent_write";
const v1 = contract("hold", { idempotency, input: object({ seat: text, note: text }, ["seat"]) });
const v2 = contract("hold", {
  version: 2,
  idempotency,
  input: object({ seat: text, note: text, minutes: { type: "integer", default: 5 } }, ["seat"]),
});
const look = contract("look");
const nullableNote = object({ seat: text, note: { type: ["string", "null"], default: "none" } }, ["seat"]);

const [first, reworded, second, guarded, onlySecond, withoutHold] = await Promise.all(
  [
    [v1, look],
    [{ ...v1, purpose: "Keep a seat.", input: nullableNote }, look, contract("added")],
    [v1, v2, look],
    [v1, { ...v2, approval: "required" }, look],
    [v2, { ...look, purpose: "Look again." }],
    [look],
  ].map(compileTools),
);

const OPENAI = { provider: "openai" };
const bytes = (task) => JSON.stringify(task.request);

/** Opens gateways, as successive deploys would, on one ledger. */
function deploys() {
  const ledger = memoryLedger();
  return (tools) => testGateway(tools, {}, { ledger });
}

test("a conversation is shown the same bytes after a deploy, and its calls are decoded to match", async () => {
  const deploy = deploys();
  const before = bytes(await deploy(first).open("t1", OPENAI));
  const { open, runs } = deploy(reworded);
  const task = await open("t2", OPENAI);
  expect([bytes(task), bytes(await open("t1", OPENAI))]).toEqual([before, before]);
  expect(bytes(await open("t1", { ...OPENAI, conversation: "c2" }))).toContain("Keep a seat.");
  const turn = await task.handle(responseOf([["hold", { seat: "a", note: "aisle" }], ["added"]]));
  expect([turn.calls.map(brief), runs[0].input]).toEqual([
    ["succeeded", "rejected UNKNOWN_TOOL"],
    { seat: "a", note: "aisle" },
  ]);
});

test("the pin holds on another provider, for another subset and with no provider", async () => {
  const deploy = deploys();
  await deploy(first).open("t1", OPENAI);
  const { open, runs } = deploy(second);
  expect(bytes(await open("t1", { provider: "anthropic" }))).not.toContain("minutes");
  expect(bytes(await open("t2", { ...OPENAI, tools: ["hold"] }))).not.toContain("minutes");
  const task = await open("t3");
  expect(brief(await send(task, "hold", { seat: "a", minutes: 1 }))).toBe("rejected INVALID_ARGUMENTS");
  expect([(await send(task, "hold", { seat: "a" })).version, runs[0].input]).toEqual([
    1,
    { seat: "a", minutes: 5 },
  ]);
});

test("a tool is pinned when it is first shown, not before", async () => {
  const deploy = deploys();
  await deploy(first).open("t1", { ...OPENAI, tools: ["look"] });
  expect(bytes(await deploy(second).open("t2", OPENAI))).toContain("minutes");
});

test("the newest policy applies to an old version, and a deploy changes no action", async () => {
  const deploy = deploys();
  await send(await deploy(first).open(), "hold", { seat: "a" });
  const task = await deploy(guarded).open();
  expect(brief(await send(task, "hold", { seat: "a" }))).toBe("succeeded replayed");
  expect((await send(task, "hold", { seat: "b" })).approval.input).toEqual({ seat: "b", minutes: 5 });
});

test("an approval survives a deploy, and its call runs once with the newest input", async () => {
  const ledger = memoryLedger();
  const options = { ledger, authorize: () => "ask" };
  const { approval } = await send(await testGateway(first, {}, options).open(), "hold", { seat: "a" }, "c");
  const { gateway, open, runs } = testGateway(second, {}, options);
  await gateway.approve(approval.id, { by: "kim" });
  for (const _ of [1, 2])
    expect((await send(await open(), "hold", { seat: "a" }, "c")).state).toBe("succeeded");
  expect(runs).toMatchObject([{ input: { seat: "a", minutes: 5 } }]);
});

test("a deleted version is retired for its task, and the next task moves that pin alone", async () => {
  const deploy = deploys();
  const old = await deploy(first).open("t1", OPENAI);
  await send(old, "hold", { seat: "a" }, "done");
  const { open, ledger } = deploy(onlySecond);
  const next = await open("t2", OPENAI);
  expect([bytes(next).includes("minutes"), bytes(next).includes("Look again.")]).toEqual([true, false]);
  expect((await send(next, "hold", { seat: "b" })).version).toBe(2);

  const resumed = await open("t1", OPENAI);
  expect(bytes(resumed)).toBe(bytes(old));
  expect(brief(await send(resumed, "hold", { seat: "c" }))).toBe("rejected TOOL_RETIRED");
  expect(brief(await send(resumed, "hold", { seat: "a" }, "done"))).toBe("succeeded replayed");
  expect((await readStats(ledger)).pinned).toMatchObject([{ tool: "hold", version: 2 }, { tool: "look" }]);
});

test("after a rollback a newer version is unavailable, and nothing moves", async () => {
  const deploy = deploys();
  const before = bytes(await deploy(second).open("t1", OPENAI));
  const { open, runs } = deploy(first);
  const task = await open("t2", OPENAI);
  expect(bytes(task)).toBe(before);
  expect([(await send(task, "hold", { seat: "a" }, "c")).error.kind, runs]).toEqual([
    "TEMPORARY_UNAVAILABLE",
    [],
  ]);
  expect(bytes(await open("t3", { provider: "anthropic" }))).not.toContain("hold");

  const forward = deploy(second);
  expect(await send(await forward.open("t2", OPENAI), "hold", { seat: "a" }, "c")).toMatchObject({
    state: "succeeded",
    version: 2,
  });
  expect(bytes(await forward.open("t4", { provider: "anthropic" }))).toContain("minutes");
});

test("a write whose version a process lacks is not overtaken by the next of its turn", async () => {
  const pay = contract("pay", { idempotency });
  const [older, newer] = await Promise.all(
    [
      [v1, pay, look],
      [v1, v2, pay, look],
    ].map(compileTools),
  );
  const deploy = deploys();
  const [ahead, behind] = [deploy(newer), deploy(older)];
  const task = await ahead.open("t1", { provider: "anthropic" });
  const response = responseOf([["hold", { seat: "a" }], ["pay"], ["look"]], {}, "anthropic");
  const { calls } = await (await behind.open("t1", { provider: "anthropic" })).handle(response);
  expect(calls.map(brief)).toEqual([
    "rejected TEMPORARY_UNAVAILABLE",
    "rejected TEMPORARY_UNAVAILABLE",
    "succeeded",
  ]);
  await task.handle(response);
  expect([behind.ran(), ahead.ran()]).toEqual([["look"], ["hold", "pay", "look"]]);
});

test("a tool that a process lacks is left out of its new tasks, and is back where it exists", async () => {
  const deploy = deploys();
  const before = bytes(await deploy(first).open("t1", OPENAI));
  const { open } = deploy(withoutHold);
  expect(brief(await send(await open("t1", OPENAI), "hold", { seat: "a" }))).toBe("rejected TOOL_RETIRED");
  expect(bytes(await open("t2", OPENAI))).not.toContain("hold");
  expect(bytes(await deploy(first).open("t3", OPENAI))).toBe(before);
});

test("two deploys that open a conversation at once show the same tools", async () => {
  const deploy = deploys();
  const tasks = await Promise.all([deploy(first).open("t1", OPENAI), deploy(second).open("t2", OPENAI)]);
  expect(bytes(tasks[0])).toBe(bytes(tasks[1]));
});

test("what is shown is stored once, and a conversation's record does not grow with its tasks", async () => {
  const { open, ledger } = deploys()(first);
  const size = async () =>
    JSON.stringify((await ledger.scan({ kind: "conversation" })).records[0].body).length;
  await send(await open("t0", OPENAI), "hold", { seat: "a" });
  const atFirst = await size();
  for (let index = 1; index < 30; index++) await send(await open(`t${index}`, OPENAI), "hold", { seat: "a" });
  expect(await size()).toBe(atFirst);
  await open("t0", { ...OPENAI, conversation: "c2" });
  await open("t0", { ...OPENAI, conversation: "c3", tools: ["hold"] });
  const shared = JSON.stringify((await ledger.scan({ kind: "shared" })).records);
  expect(shared.match(/"wire"/g)).toHaveLength(2);
});

test("a write that is unknown still blocks when its version gives way to one with a key", async () => {
  const ledger = memoryLedger();
  const keyed = await compileTools([{ ...v2, idempotency: { class: idempotency, key: ["seat"] } }]);
  const before = testGateway(first, { hold: () => Promise.reject(new Error("lost")) }, { ledger });
  await send(await before.open(), "hold", { seat: "a" });
  const { open, runs } = testGateway(keyed, {}, { ledger });
  const retry = await send(await open("t2"), "hold", { seat: "a" });
  expect([retry.version, brief(retry), runs]).toEqual([2, "rejected OUTCOME_UNKNOWN", []]);
});

test("a process that is behind leaves an approval of a newer input to one that is not", async () => {
  const deploy = deploys();
  const [behind, ahead] = [deploy(first), deploy(guarded)];
  await behind.open();
  const hold = async (process) => send(await process.open(), "hold", { seat: "a" }, "h");
  await ahead.gateway.approve((await hold(ahead)).approval.id, { by: "kim" });
  expect([brief(await hold(behind)), brief(await hold(ahead))]).toEqual([
    "rejected TEMPORARY_UNAVAILABLE",
    "succeeded",
  ]);
});

test("a field with a default, added in place, changes no action", async () => {
  const withDefault = { seat: text, note: text, deck: { ...text, default: "upper" } };
  const grown = await compileTools([contract("hold", { idempotency, input: object(withDefault, ["seat"]) })]);
  const deploy = deploys();
  await send(await deploy(first).open(), "hold", { seat: "a" });
  const task = await deploy(grown).open();
  expect(brief(await send(task, "hold", { seat: "a" }))).toBe("succeeded replayed");
  expect(brief(await send(task, "hold", { seat: "a", deck: "upper" }))).toBe("succeeded replayed");
  expect(brief(await send(task, "hold", { seat: "a", deck: "lower" }))).toBe("succeeded");
});
