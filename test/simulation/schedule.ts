import { memoryLedger } from "toolc/runtime";
import { isRead, TOOLS } from "./contracts.js";
import { checkInvariants } from "./invariants.js";
import { disturb, settleAll, unsettled } from "./operator.js";
import { converse, decide, deliver, newTurn } from "./users.js";
import { onVirtualTime, sleep } from "./virtual-time.js";
import { World } from "./world.js";

const LONGEST_SCHEDULE_MS = 120_000;
/** Longer than any request is under way. */
const QUIET_MS = 2000;

/** Plays the schedule of one seed, and answers its world, with the violations that it shows. */
export async function simulate(tools, seed) {
  const world = new World(seed);
  const { pick, between, chance } = world;
  const activities = [];
  const blame = (error) => world.violate("exception", error.stack);
  Object.assign(world, {
    tools,
    hosts: [],
    ledger: memoryLedger({ now: () => Math.floor(performance.now()) }),
    spawn: (delayMs, activity) => activities.push(sleep(delayMs).then(activity).catch(blame)),
    // Each schedule has few tools and its own mix of troubles, so that calls meet and rare orders come up.
    settings: {
      tools: Array.from({ length: pick([1, 1, 2, 3]) }, () => pick(Object.keys(TOOLS))),
      hosts: between(2, 3),
      mishaps: pick([0.15, 0.5, 0.8]),
      faults: pick([0, 0.02, 0.05, 0.12]),
      latencyMs: pick([1, 5, 20]),
      reconciles: chance(0.7),
      checks: chance(0.3),
    },
  });
  const ended = await onVirtualTime(world.random, LONGEST_SCHEDULE_MS, async () => {
    for (let users = between(1, 3); users > 0; users--) world.spawn(0, () => converse(world));
    for (let events = between(0, 4); events > 0; events--)
      world.spawn(between(0, 2500), () => disturb(world));
    for (const activity of activities) await activity;
    await recover(world).catch(blame);
  });
  if (ended) checkInvariants(world);
  else world.violate("stuck", "the schedule never ends");
  return world;
}

/** The troubles end and a person settles what is left. After that, nothing may be unknown or blocked. */
async function recover(world) {
  world.calm = true;
  world.note("the troubles end");
  for (const host of world.hosts) host?.crash();
  await sleep(QUIET_MS);
  while ((await unsettled(world)).some(({ live }) => live)) await sleep(QUIET_MS);
  await settleAll(world);
  for (const { callId } of await unsettled(world)) world.violate("stuck", `${callId} cannot be settled`);

  const writes = world.calls.filter((call) => !isRead(call));
  const doubtful = writes.filter(({ answers }) => answers.at(-1)?.state !== "succeeded");
  for (const turn of new Set([...doubtful.slice(-2), ...writes.slice(0, 1)].map((call) => call.turn))) {
    for (const { id, state } of await deliver(world, turn))
      if (state === "outcome_unknown") world.violate("stuck", `${id} is still unknown`);
  }
  if (writes.length === 0) return;

  // The first try may be told of an earlier success instead.
  const { turn, tool, input } = world.pick(doubtful.length > 0 ? doubtful : writes);
  const tries = [];
  while (tries.length < 2 && tries.at(-1)?.runs.length !== 1) {
    const again = newTurn(world, { ...turn.place, task: `t${world.step()}` }, [{ tool, input }]);
    tries.push(again.calls[0]);
    if (!(await deliver(world, again))[0].approval) continue;
    await decide(world, again.calls[0], "approve");
    await deliver(world, again);
  }
  const { id, runs, answers } = tries.at(-1);
  const { replayed, code } = answers.at(-1);
  const lasting = ["conversation", "principal"].includes(TOOLS[tool].scope);
  if (runs.length === 0 && !(lasting && (replayed || code === "CONFLICT")))
    world.violate("stuck", `${id} does not run, though everything is settled`);
}

export function report({ seed, violations, settings, log }) {
  return [
    ...violations.map(({ rule, detail }) => `${rule}: ${detail}`),
    `To play it again: SIMULATION_SEED=${seed} npx vitest run test/simulation -t schedules`,
    JSON.stringify(settings),
    ...log.map(([at, text]) => `${at.toFixed(0).padStart(6)} ms  ${text}`),
  ].join("\n");
}
