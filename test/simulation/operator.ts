import { LedgerRefusal } from "toolc/runtime";
import { listCalls, settleCall } from "../../runtime/ledger/operations.js";
import { pruneLedger } from "../../runtime/ledger/prune.js";
import { setDisabled } from "../../runtime/ledger/switches.js";
import { someHost } from "./hosts.js";
import { sleep } from "./virtual-time.js";
import { NEVER } from "./world.js";

/** What people and machines do around the conversations. The commands reach the ledger at once. */
const EVENTS = {
  settling: (world) => settleAll(world),
  pruning: async (world) => {
    // An MCP call has no task to mark as pruned, so its record must outlast the delivery that reads it.
    if (world.settings.mcp && world.handlings.some(({ turn, ended }) => !ended && turn.calls[0].approval))
      return;
    if ((await pruneLedger(world.ledger, 0)) > 0) world.reach("pruned calls", "the operator");
    world.prunings.push(world.step());
  },
  "a crash": (world) => someHost(world).crash(),
  "an outage": (world) => cutOff(world, world.hosts),
  "a partition": (world) => cutOff(world, [someHost(world)]),
  "a change of permission": async (world) => {
    const subject = `ann ${world.pick(world.settings.tools)}`;
    world.permissions.set(subject, world.pick(["deny", "deny with a reason", "ask", "throw"]));
    await sleep(world.between(50, 2000));
    world.permissions.delete(subject);
  },
  "the kill switch": async (world) => {
    const tool = world.pick(world.settings.tools);
    if (world.switchedOff.some(({ until }) => until === NEVER)) return;
    const period = { tool, from: performance.now(), until: NEVER };
    world.switchedOff.push(period);
    await setDisabled(world.ledger, tool, true);
    await sleep(world.between(50, 3000));
    await setDisabled(world.ledger, tool, false);
    period.until = performance.now();
  },
};

export function disturb(world) {
  const name = world.pick(["settling", "settling", ...Object.keys(EVENTS)]);
  world.note(name);
  return EVENTS[name](world);
}

/** Replaces the processes one by one. One that is replaced finishes what it has begun. */
export async function deploy(world) {
  world.note("a deploy");
  world.deploying = true;
  for (let slot = 0; slot < world.settings.hosts; slot++) {
    if (world.hosts[slot]) world.draining.push(world.hosts[slot]);
    world.hosts[slot] = undefined;
    await sleep(world.between(0, 1000));
  }
}

function cutOff(world, hosts) {
  const until = performance.now() + world.between(10, 1200);
  for (const host of hosts) if (host) host.cutOffUntil = until;
}

/** A repeatable write, or a call that only sent another again, has no outcome to settle. */
export async function unsettled(world) {
  const calls = await listCalls(world.ledger, { states: ["executing", "outcome_unknown"] });
  return calls.filter(({ needs, live }) => needs || live);
}

/** Records what the backend shows, without a thought for whether the write is still running. */
export async function settleAll(world) {
  for (const { id, callId, idempotencyKey } of await unsettled(world)) {
    const call = world.calls.find((candidate) => candidate.id === callId);
    const found = world.backend.lookUp(idempotencyKey);
    if (found.state === "outcome_unknown") continue;
    try {
      await settleCall(world.ledger, id, { ...found, by: "kim" });
      call.settledByHand = true;
      world.reach(`${found.state} through settle`, callId);
    } catch (error) {
      if (!(error instanceof LedgerRefusal)) throw error;
      world.reach("settle is refused", callId);
    }
  }
}
