import { setImmediate } from "node:timers/promises";
import { afterEach, expect, test, vi } from "vitest";
import { BROKEN_RULES } from "./broken-rules.js";
import { compileReleases } from "./contracts.js";
import { COURSE_NAMES } from "./executors.js";
import { FAULT_NAMES } from "./hosts.js";
import { report, settingsOf, simulate } from "./schedule.js";
import { World } from "./world.js";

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
  ...["CONFIRM_REPEAT", "ABORTED", "CHECK_FAILED", "TASK_EXPIRED"].map((code) => `rejected ${code}`),
  "succeeded through resend",
  "succeeded replayed",
  "failed NOT_CARRIED_OUT",
  "reconcile answers outcome_unknown",
  "settle is refused",
  "pruned calls",
  "a commit that loses a race",
  "an effect after the crash",
  "a key that the backend knows",
  "a call to a new version",
  "a client's own retry",
  "a warning to the user",
  "an approved run",
  "a shared approval",
  "a redelivered answer",
  "a repeat that is meant",
  "a run after a passing refusal",
  "a restart after a stop",
];

const releases = await compileReleases();

afterEach(() => vi.restoreAllMocks());

async function* schedules(count, isWanted) {
  for (let seed = 0; seed < count; seed++) {
    // Virtual time never yields to the event loop, which the test runner needs.
    if (seed % 50 === 0) await setImmediate();
    if (!isWanted || isWanted(settingsOf(new World(seed)))) yield await simulate(releases, seed);
  }
}

test("seeded schedules keep every invariant, and reach every path", { timeout: SCHEDULES * 60 }, async () => {
  const counts = Object.fromEntries(PATHS.map((path) => [path, 0]));
  const worlds = ONLY_SEED ? [await simulate(releases, Number(ONLY_SEED))] : schedules(SCHEDULES);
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

const CASES = Object.entries(BROKEN_RULES).flatMap(([rule, ways]) =>
  Object.entries(ways).map(([name, breakRule]) => [name, rule, breakRule]),
);

test.each(CASES)("it is caught if %s (%s)", async (_, rule, breakRule) => {
  breakRule();
  for await (const world of schedules(breakRule.showsIn ? 20_000 : 5000, breakRule.showsIn)) {
    if (!world.violations.some((violation) => violation.rule === rule)) continue;
    expect(report(world)).toContain(`SIMULATION_SEED=${world.seed} `);
    vi.restoreAllMocks();
    expect((await simulate(releases, world.seed)).violations).toEqual([]);
    return;
  }
  expect.fail("No schedule showed it.");
});
