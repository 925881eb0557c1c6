import { memoryLedger } from "toolc/runtime";
import { Backend } from "./backend.js";
import { converse, useMcp } from "./callers.js";
import { TOOLS } from "./contracts.js";
import { deploy, disturb } from "./operator.js";
import { judge } from "./oracle/judge.js";
import { onVirtualTime, sleep } from "./virtual-time.js";
import { findWayOn } from "./way-on.js";
import { World } from "./world.js";

const LONGEST_SCHEDULE_MS = 120_000;
/** Tools that undo each other's work, or that must not be taken to. */
const GROUPS = [["set"], ["set", "edit"], ["add", "remove"], ["insert", "remove"], ["add", "poll", "guess"]];

/** Plays the schedule of one seed, and answers its world, with the violations that it shows. */
export async function simulate(releases, seed) {
  const world = new World(seed);
  const { between } = world;
  const settings = settingsOf(world);
  const activities = [];
  const blame = (error) => world.violate("exception", error.stack);
  Object.assign(world, {
    releases,
    settings,
    hosts: [],
    draining: [],
    backend: new Backend(world),
    ledger: memoryLedger({ now: () => Math.floor(performance.now()) }),
    spawn: (delayMs, activity) => activities.push(sleep(delayMs).then(activity).catch(blame)),
  });
  const ended = await onVirtualTime(world.random, LONGEST_SCHEDULE_MS, async () => {
    for (let callers = world.pick([1, 1, 2, 3]); callers > 0; callers--)
      world.spawn(0, () => (settings.mcp ? useMcp(world) : converse(world)));
    for (let events = between(0, 4); events > 0; events--)
      world.spawn(between(0, 3000), () => disturb(world));
    if (settings.release) world.spawn(between(0, world.pick([50, 1500])), () => deploy(world));
    for (const activity of activities) await activity;
    await findWayOn(world).catch(blame);
  });
  if (!ended) world.violate("stuck", "the schedule never ends");
  else judge(world);
  return world;
}

/** Each schedule has few tools and its own mix of troubles, so that calls meet and rare orders come up. */
export function settingsOf({ pick, between, chance }) {
  const some = Array.from({ length: pick([1, 1, 2, 3]) }, () => pick(Object.keys(TOOLS)));
  // Processes freeze, and `reconcile` takes their writes for failed.
  const rash = chance(0.12);
  return {
    tools: chance(0.45) ? pick(GROUPS) : some,
    mcp: chance(0.35) && { namesConversation: chance(0.4), namesTask: chance(0.25) },
    release: pick([undefined, undefined, undefined, "renamed", "converted"]),
    hosts: between(2, 3),
    mishaps: pick([0, 0.15, 0.5, 0.8]),
    faults: pick([0, 0, 0.02, 0.05, 0.12]),
    latencyMs: pick([1, 5, 20]),
    repairs: pick([2, 100, 100]),
    honoursKeys: !rash && chance(0.55),
    reconciles: rash || chance(0.55),
    rash,
    checks: chance(0.3),
    reusesResponseId: chance(0.25),
  };
}

export function report({ seed, violations, settings, log }) {
  return [
    ...violations.map(({ rule, detail }) => `${rule}: ${detail}`),
    `To play it again: SIMULATION_SEED=${seed} npx vitest run test/simulation -t schedules`,
    JSON.stringify(settings),
    ...log.map(([at, text]) => `${at.toFixed(0).padStart(6)} ms  ${text}`),
  ].join("\n");
}
