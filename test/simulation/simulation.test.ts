import { setImmediate } from "node:timers/promises";
import { afterEach, expect, test, vi } from "vitest";
import { BROKEN_RULES } from "./broken-rules.js";
import { compileSimulated } from "./contracts.js";
import { COURSE_NAMES } from "./downstream.js";
import { FAULT_NAMES } from "./hosts.js";
import { report, simulate } from "./schedule.js";

vi.mock("node:timers/promises", async (original) => ({
  ...(await original()),
  setTimeout: (await import("./virtual-time.js")).sleep,
}));

const SCHEDULES = Number(process.env.SIMULATION_SCHEDULES ?? 10_000);
const ONLY_SEED = process.env.SIMULATION_SEED;

/** Each of these must come up in at least one schedule in 500. */
const PATHS = [
  ...COURSE_NAMES,
  ...FAULT_NAMES,
  ...["late_result", "reconcile", "settle"].flatMap((way) => [
    `succeeded through ${way}`,
    `failed through ${way}`,
  ]),
  ...["approve", "deny"].flatMap((verb) => [
    `${verb} is accepted`,
    `${verb} is refused`,
    `${verb} is unanswered`,
  ]),
  ...["OUTCOME_UNKNOWN", "ALREADY_DONE", "CONFLICT", "NOT_RUN", "HELD"].map((code) => `rejected ${code}`),
  ...["NOT_AUTHORIZED", "APPROVAL_DENIED", "APPROVAL_EXPIRED"].map((code) => `rejected ${code}`),
  ...["TOOL_DISABLED", "LEDGER_UNAVAILABLE", "NOT_CARRIED_OUT", "TASK_STOPPED"].map(
    (code) => `rejected ${code}`,
  ),
  "succeeded replayed",
  "failed NOT_CARRIED_OUT",
  "reconcile answers outcome_unknown",
  "settle is refused",
  "pruned results",
  "a commit that loses a race",
  "a commit after the crash",
  "an approved run",
  "a redelivered answer",
  "a repeat that is meant",
  "a retry",
  "a rerun under the same key",
  "a rerun under a new key",
];

const tools = await compileSimulated();

afterEach(() => vi.restoreAllMocks());

async function* schedules(count) {
  for (let seed = 0; seed < count; seed++) {
    // Virtual time never yields to the event loop, which the test runner needs.
    if (seed % 50 === 0) await setImmediate();
    yield await simulate(tools, seed);
  }
}

test("seeded schedules keep every invariant, and reach every path", { timeout: SCHEDULES * 60 }, async () => {
  const counts = Object.fromEntries(PATHS.map((path) => [path, 0]));
  const worlds = ONLY_SEED ? [await simulate(tools, Number(ONLY_SEED))] : schedules(SCHEDULES);
  for await (const world of worlds) {
    if (world.violations.length > 0) expect.fail(report(world));
    for (const path of world.reached) if (path in counts) counts[path]++;
  }
  if (!ONLY_SEED) expect(Object.entries(counts).filter(([, count]) => count < SCHEDULES / 500)).toEqual([]);
});

test("a seed always plays the same, and another plays otherwise", async () => {
  const logs = async () => {
    const all = [];
    for await (const { log } of schedules(50)) all.push(log.join("\n"));
    return all;
  };
  const first = await logs();
  expect(await logs()).toEqual(first);
  expect(new Set(first).size).toBe(50);
});

test.each(BROKEN_RULES)("it is caught if %s (%s)", async (_, rule, breakRule) => {
  breakRule();
  for await (const world of schedules(2000)) {
    if (!world.violations.some((violation) => violation.rule === rule)) continue;
    expect(report(world)).toContain(`SIMULATION_SEED=${world.seed} `);
    vi.restoreAllMocks();
    expect((await simulate(tools, world.seed)).violations).toEqual([]);
    return;
  }
  expect.fail("No schedule showed it.");
});
