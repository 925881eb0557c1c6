import { memoryLedger } from "toolc/runtime";
import { expect, test } from "vitest";
import { brief, compileTools, send, testGateway } from "../support/gateway.js";
import { contract } from "../support/project.js";
import { object } from "../support/schemas.js";

const input = object({ ref: { type: "string" } });
const tools = await compileTools([
  contract("look", { input }),
  contract("pay", { input, idempotency: { class: "non_idempotent_write", key: ["ref"] } }),
]);

/** A gateway that has served a task already. `tripsOf` lists what some work asks of its ledger, without the counters. */
async function watched() {
  const ledger = memoryLedger();
  const trips = [];
  const through = (method) => (parts) => {
    if (!parts.some((part) => (part.key ?? part).startsWith("counts:"))) trips.push(method);
    return ledger[method](parts);
  };
  const watching = { ...ledger, read: through("read"), commit: through("commit") };
  const { open } = testGateway(tools, {}, { ledger: watching });
  // A process works out the pins once for new tasks, and once for resumed ones.
  for (const _ of ["new", "resumed"]) await open("first", { conversation: "earlier" });
  const tripsOf = async (work) => {
    trips.length = 0;
    await work();
    return [...trips];
  };
  return { open, tripsOf };
}

test("a task opens with one read and one commit, and again with the read alone", async () => {
  const { open, tripsOf } = await watched();
  expect(await tripsOf(() => open("t1"))).toEqual(["read", "commit"]);
  expect(await tripsOf(() => open("t1"))).toEqual(["read"]);
});

test("a tool's later reads each take one read of the ledger", async () => {
  const { open, tripsOf } = await watched();
  const task = await open();
  await send(task, "look", { ref: "a" });
  expect(await tripsOf(() => send(task, "look", { ref: "b" }))).toEqual(["read"]);
});

test("a write takes two commits: its claim and its outcome", async () => {
  const { open, tripsOf } = await watched();
  const task = await open();
  const trips = await tripsOf(async () => {
    expect(brief(await send(task, "pay", { ref: "a" }))).toBe("succeeded");
  });
  // On a slow machine the clock is read again, so only the commits are certain.
  expect(trips.filter((trip) => trip === "commit")).toHaveLength(2);
});
