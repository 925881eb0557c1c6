import { join } from "node:path";
import { sqliteLedger } from "toolc/runtime";
import { afterEach, beforeEach, expect, onTestFinished, test, vi } from "vitest";
import { listCalls } from "../../runtime/ledger/views.js";
import { compileTools, latch, send, testGateway } from "../support/gateway.js";
import { contract, tempDirectory } from "../support/project.js";

const tools = await compileTools([contract("pay", { idempotency: "non_idempotent_write" })]);
const [SOON, HOUR] = [5000, 3_600_000];
const DAY = 24 * HOUR;

let path = "";
/** How many runs have looked for old tasks, in any process. */
let runs = 0;

beforeEach(() => {
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout", "Date"] });
  path = join(tempDirectory(), "ledger.db");
  runs = 0;
});
afterEach(() => vi.useRealTimers());

/** A process on the test's ledger. `midway` runs in each of its runs, before any task is erased. */
function start(prune, midway = () => {}) {
  const ledger = sqliteLedger(path);
  const scan = async (query) => {
    if (query.kind === "task") {
      await midway();
      runs++;
    }
    return ledger.scan(query);
  };
  const purge = vi.fn(ledger.purge);
  return { ...testGateway(tools, {}, { ledger: { ...ledger, scan, purge }, prune }), purge };
}

/** Moves the clock on, and waits until this many schedules have done what fell due and set their timers again. */
async function pass(ms, schedules = 1) {
  vi.advanceTimersByTime(ms);
  while (vi.getTimerCount() < schedules) await new Promise((resolve) => setImmediate(resolve));
}

async function passHours(hours, schedules = 1) {
  for (let hour = 0; hour < hours; hour++) await pass(HOUR, schedules);
}

/** Leaves a finished task, and moves the clock on. */
async function payAndWait(id, ms) {
  const { gateway, open } = start(false);
  await send(await open(id, { conversation: id }), "pay");
  await gateway.close();
  vi.advanceTimersByTime(ms);
}

async function tasksKept() {
  const ledger = sqliteLedger(path);
  onTestFinished(() => ledger.close());
  return (await listCalls(ledger)).map(({ task }) => task);
}

test.each([undefined, false])("nothing is scheduled with %s", (prune) => {
  start(prune);
  expect(vi.getTimerCount()).toBe(0);
});

test("`true` erases what is older than 30 days soon after the start, and then daily", async () => {
  await payAndWait("old", DAY);
  await payAndWait("newer", 29.5 * DAY);
  start(true);
  expect(await tasksKept()).toEqual(["newer", "old"]);
  await pass(SOON);
  expect(await tasksKept()).toEqual(["newer"]);
  await passHours(23);
  expect(runs).toBe(1);
  await passHours(1);
  expect([runs, await tasksKept()]).toEqual([2, []]);
});

test("the age and the interval can be set", async () => {
  await payAndWait("old", 2 * HOUR);
  start({ olderThanMs: HOUR, everyMs: 60_000 });
  await pass(SOON);
  await pass(60_000);
  expect([runs, await tasksKept()]).toEqual([2, []]);
});

test.each([40 * DAY, Number.POSITIVE_INFINITY])(
  "an interval of %d ms overflows no timer",
  async (everyMs) => {
    start({ everyMs });
    await pass(SOON);
    const before = Date.now();
    vi.advanceTimersToNextTimer();
    await pass(0);
    expect([runs, Date.now() - before]).toEqual([1, HOUR]);
  },
);

test("processes that start together, or one after another, prune once", async () => {
  const together = [start(true), start(true), start(true)];
  // The file is made first, since waiting for its lock takes real time.
  await tasksKept();
  await pass(SOON, 3);
  await Promise.all(together.map(({ gateway }) => gateway.close()));
  const later = start(true);
  await pass(SOON);
  expect([runs, ...[...together, later].flatMap(({ errors }) => errors)]).toEqual([1]);
});

test("a process that keeps records for longer does not hold back another", async () => {
  await payAndWait("old", 2 * DAY);
  const { gateway } = start(true);
  await pass(SOON);
  await gateway.close();
  start({ olderThanMs: DAY });
  await pass(SOON);
  expect(await tasksKept()).toEqual([]);
});

test("a failed purge goes to onError, and is made up for in an hour", async () => {
  await payAndWait("old", 31 * DAY);
  const { errors, purge } = start(true);
  purge.mockRejectedValueOnce(new Error("down"));
  await pass(SOON);
  expect(errors).toEqual([{ error: new Error("down"), stage: "ledger" }]);
  await passHours(1);
  expect(purge).toHaveBeenCalledTimes(2);
  await passHours(24);
  expect([runs, purge.mock.calls.length]).toEqual([3, 2]);
});

test("a slow run is not overlapped, and `close` waits for it and leaves no timer", async () => {
  const [reached, end] = [latch(), latch()];
  const { gateway, errors } = start({ everyMs: 1000 }, () => reached.resolve() ?? end.promise);
  vi.advanceTimersByTime(SOON);
  await reached.promise;
  expect(vi.getTimerCount()).toBe(0);
  const closed = gateway.close().then(() => runs);
  await new Promise((resolve) => setImmediate(resolve));
  end.resolve();
  expect([await closed, errors, vi.getTimerCount()]).toEqual([1, [], 0]);
});

test("the next process takes up a run that `close` interrupted", async () => {
  await payAndWait("old", 31 * DAY);
  const closed = latch();
  const { gateway } = start(true, () => closed.resolve(gateway.close()));
  vi.advanceTimersByTime(SOON);
  await closed.promise;
  expect(await tasksKept()).toEqual(["old"]);
  start(true);
  await pass(SOON);
  expect(await tasksKept()).toEqual([]);
});

test.each([
  ["daily", "`prune` must be true, false, or an object with any of: olderThanMs, everyMs."],
  [null, "`prune` must be true, false"],
  [{ olderThan: 5 }, "prune.olderThan is not a setting. There are: olderThanMs, everyMs."],
  [{ olderThanMs: "30d" }, "prune.olderThanMs must be a number, at least 1."],
  [{ everyMs: 0 }, "prune.everyMs must be a number, at least 1."],
  [{ everyMs: Number.NaN }, "prune.everyMs must be a number"],
])("%j is refused", (prune, message) => {
  expect(() => start(prune)).toThrow(message);
  expect(vi.getTimerCount()).toBe(0);
});
