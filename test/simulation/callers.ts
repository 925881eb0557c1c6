import { hasOptionalKey, TIMEOUT_MS, WINDOW_MS } from "./contracts.js";
import { deliver, newTurn } from "./delivery.js";
import { sleep } from "./virtual-time.js";

/** A model and its application. It loops, rewords, is regenerated, and leaves tasks unfinished. */
export async function converse(world) {
  const { chance, pick, between } = world;
  const loops = chance(0.4);
  const newTask = (where) => ({ ...where, task: `t${world.step()}`, responds: chance(0.6) });
  const where = somewhere(world);
  let place = newTask(where);
  for (let turns = between(2, 6); turns > 0; turns--) {
    await pause(world);
    if (world.turns.length > 0 && chance(0.15)) {
      await deliverUntilAnswered(world, pick(world.turns));
      continue;
    }
    const requests = Array.from({ length: place.responds ? pick([1, 1, 1, 2, 3]) : 1 }, () =>
      nextRequest(world, loops),
    );
    const turn = newTurn(world, place, requests);
    if (chance(0.15)) world.spawn(between(0, 60), () => deliver(world, turn));
    await deliverUntilAnswered(world, turn);

    if (chance(turn.handlings[0].stop ? 0.5 : 0.05)) place = { ...place, restart: `r${world.step()}` };
    else if (chance(loops ? 0.1 : 0.35)) {
      if (place.responds && chance(0.6)) await deliver(world, newTurn(world, place, []));
      place = newTask(where);
    }
  }
}

/** A queue delivers again what a process did not finish, though not always before the model goes on. */
async function deliverUntilAnswered(world, turn) {
  const { chance, between } = world;
  const results = await deliver(world, turn, chance(0.1) ? between(0, 60) : undefined);
  const isUnfinished = !results || results.some(({ error }) => error?.code === "ABORTED");
  if (!isUnfinished || chance(0.3)) return;
  if (chance(0.5)) await deliverUntilAnswered(world, turn);
  else world.spawn(between(0, 900), () => deliverUntilAnswered(world, turn));
}

/** An MCP client. It retries by itself under a new id, with or without cancelling the first call. */
export async function useMcp(world) {
  const { chance, pick, between } = world;
  const { namesConversation, namesTask } = world.settings.mcp;
  const { principal, conversation } = somewhere(world);
  const loops = chance(0.4);
  let place = {
    principal,
    conversation: namesConversation ? conversation : undefined,
    canAsk: chance(0.5),
    approver: chance(0.5) ? "caller" : undefined,
  };
  for (let calls = between(2, 5); calls > 0; calls--) {
    await pause(world);
    if (namesTask && (!place.task || chance(0.35))) place = { ...place, task: `t${world.step()}` };
    const turn = newTurn(world, place, [nextRequest(world, loops)]);
    const patienceMs = chance(0.3) ? between(0, pick([60, 2 * TIMEOUT_MS])) : undefined;
    const answered = deliver(world, turn, chance(0.5) ? patienceMs : undefined);
    world.spawn(0, () => answered);
    if (await (patienceMs === undefined ? answered : Promise.race([answered, sleep(patienceMs)]))) continue;

    await sleep(between(0, pick([5, 200])));
    const retry = newTurn(world, place, turn.calls);
    if (chance(0.7)) retry.calls[0].shown = turn.calls[0].shown;
    world.reach("a client's own retry", retry.calls[0].id);
    await deliver(world, retry);
  }
}

const somewhere = ({ chance }) => ({
  principal: chance(0.9) ? "ann" : "bob",
  conversation: chance(0.85) ? "c1" : "c2",
});

const pause = ({ between, pick }) => sleep(between(0, pick([20, 20, 300, 2 * WINDOW_MS])));

/** Something new, or an earlier call again, perhaps in other words. */
function nextRequest({ calls, settings, chance, pick, between }, loops) {
  const last = calls.at(-1);
  const wasInDoubt = last?.answers.some(({ code }) => code === "CONFIRM_REPEAT");
  if (chance(wasInDoubt ? 0.6 : 0)) return last;
  if (loops && last && chance(0.85)) return calls.at(-2) ?? opposite(settings, last);
  if (last && chance(0.55)) {
    const { tool, input } = chance(0.5) ? pick(calls) : last;
    return { tool, input: chance(0.65) ? input : { ...input, memo: input.memo + 1 } };
  }
  const tool = pick(settings.tools);
  const memo = between(0, 1);
  if (hasOptionalKey({ tool }) && chance(0.6)) return { tool, input: { memo } };
  return { tool, input: { item: chance(0.8) ? "a" : "b", memo } };
}

/** Off for on, and `remove` for `add`. */
export function opposite({ tools }, { tool, input }) {
  const next = tools[(tools.indexOf(tool) + 1) % tools.length];
  return { tool: next, input: { item: input.item ?? "a", memo: 1 - input.memo } };
}
