import { opposite } from "./callers.js";
import { LIMITS, needsApproval, TIMEOUT_MS, WINDOW_MS } from "./contracts.js";
import { decide, deliver, newTurn } from "./delivery.js";
import { settleAll, unsettled } from "./operator.js";
import { happensOnce, isIdempotent, isKeyed, isRead, isRepeatable, isStrict } from "./oracle/terms.js";
import { sleep } from "./virtual-time.js";

/** Longer than any request is under way, and than any outcome waits to be saved. */
const QUIET_MS = 8000;
/** Enough to meet a refusal that the backend remembers, a doubt, and a late success. */
const TRIES = 4;

/** The troubles end. A write that is still wanted must then get done, by doing as the answers say. */
export async function findWayOn(world) {
  world.calm = true;
  world.note("the troubles end");
  await sleep(QUIET_MS);
  world.rested = world.step();
  for (const host of [...world.hosts, ...world.draining]) host?.crash();
  await sleep(TIMEOUT_MS + LIMITS.leaseMs + WINDOW_MS);
  while ((await unsettled(world)).some(({ live }) => live)) await sleep(QUIET_MS);

  const writes = world.calls.filter((call) => !isRead(call));
  const doubtful = writes.filter(({ answers }) => answers.at(-1)?.state !== "succeeded");
  const wanted = writes.length > 0 && world.pick(doubtful.length > 0 ? doubtful : writes);
  if (!wanted) return;
  const [unknown] = await unsettled(world);
  if (unknown)
    await provoke(
      world,
      writes.find(({ id }) => id === unknown.callId),
    );

  // Other arguments need no person.
  const other = { ...wanted, input: { ...wanted.input, memo: 99, ...(isKeyed(wanted) && { item: "z" }) } };
  // Not guaranteed: that arguments can be told from those of a version which has since been converted.
  const isComparable = isKeyed(wanted) || isIdempotent(wanted) || world.settings.release !== "converted";
  if ((isKeyed(wanted) || !isStrict(wanted)) && isComparable && world.chance(0.3)) await insist(world, other);

  await settleAll(world);
  for (const { callId } of await unsettled(world)) world.violate("stuck", `${callId} cannot be settled`);
  if (!world.settings.mcp) await revisit(world, wanted);
  await insist(world, wanted);
  if (!world.settings.mcp && world.chance(0.05)) await loop(world, wanted);
}

/** Long after an unknown write, its task rewords it twice, or undoes it and sends it again. */
async function provoke(world, call) {
  const reworded = { ...call, input: { ...call.input, memo: 50 } };
  const requests = world.chance(0.3) ? [reworded, reworded] : [opposite(world.settings, call), call];
  for (const request of requests) await deliver(world, newTurn(world, call.turn.place, [request]));
  await sleep(LIMITS.leaseMs + TIMEOUT_MS + WINDOW_MS);
}

/** A redelivery now learns each outcome, and a restart clears a stop. */
async function revisit(world, wanted) {
  const { turn } = wanted;
  for (const result of (await deliver(world, turn)) ?? [])
    if (result.state === "outcome_unknown" && !isRepeatable(result))
      world.violate("stuck", `${result.id} is still unknown`);
  if (!turn.handlings.at(-1).stop) return;
  const restarted = newTurn(world, { ...turn.place, restart: `r${world.step()}` }, [wanted]);
  const [{ id, error }] = await deliver(world, restarted);
  if (error?.code === "TASK_STOPPED") world.violate("stuck", `${id} meets a stop after a restart`);
  world.reach("a restart after a stop");
}

/** In a new task, it confirms, approves or waits, until the write takes effect or the contract forbids another. */
async function insist(world, request) {
  const anew = (old) => ({ ...old, task: old.task && `t${world.step()}` });
  let place = anew(request.turn.place);
  if (place.canAsk === false && needsApproval(request)) place.canAsk = true;
  for (let tries = 0; tries < TRIES; tries++) {
    const turn = newTurn(world, place, [request]);
    const [call] = turn.calls;
    if ((await deliver(world, turn))[0].approval) {
      await decide(world, call, "approve");
      await deliver(world, turn);
    }
    const { state, code, replayed } = call.answers.at(-1);
    if (state === "succeeded" && !replayed) return;
    if (world.backend.effects.some((effect) => happensOnce(effect.call, call))) return;
    if (world.settings.mcp) await sleep(WINDOW_MS);
    // A stored result or a refusal by the backend is this task's answer, so the user asks anew.
    if (code !== "CONFIRM_REPEAT") place = anew(place);
  }
  world.violate("stuck", `${world.calls.at(-1).id} does not run, though nothing is in its way`);
}

/** A model that does and undoes without end, and confirms every doubt. */
async function loop(world, call) {
  const place = { ...call.turn.place, task: `t${world.step()}` };
  const undo = opposite(world.settings, call);
  for (const request of [call, undo, call, undo, call]) {
    const send = () => deliver(world, newTurn(world, place, [request]));
    if ((await send())[0].error?.code === "CONFIRM_REPEAT") await send();
  }
}
