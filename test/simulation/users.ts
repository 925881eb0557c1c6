import { LedgerRefusal, LedgerUnavailable } from "toolc/runtime";
import { scriptedResponse } from "toolc/testing";
import { Host } from "./hosts.js";
import { sleep } from "./virtual-time.js";
import { NEVER } from "./world.js";

/** A model and its application: it asks for things, asks again in other words, and delivers turns again. */
export async function converse(world) {
  const { chance, pick, between, settings } = world;
  const principal = chance(0.9) ? "ann" : "bob";
  let place = { principal, conversation: chance(0.8) ? "c1" : "c2", task: `t${world.step()}` };
  for (let turns = between(2, 5); turns > 0; turns--) {
    await sleep(between(0, pick([20, 300, 1200])));
    const earlier = world.calls.length > 0 ? pick(world.calls) : undefined;
    if (earlier && chance(0.2)) {
      await deliver(world, earlier.turn);
      continue;
    }
    if (chance(0.4)) place = { ...place, task: `t${world.step()}` };
    else if (earlier && chance(0.2)) place = earlier.turn.place;
    const requests = Array.from({ length: pick([1, 1, 1, 2, 3]) }, () => {
      if (!earlier || chance(0.35))
        return { tool: pick(settings.tools), input: { item: pick(["a", "b"]), memo: between(0, 1) } };
      const { tool, input } = chance(0.5) ? earlier : world.calls.at(-1);
      return { tool, input: chance(0.6) ? input : { ...input, memo: input.memo + 1 } };
    });
    const turn = newTurn(world, place, requests);
    if (chance(0.15)) world.spawn(between(0, 60), () => deliver(world, turn));
    await deliver(world, turn);
  }
}

/** A response for `task.handle`, or one call for `task.call`. */
export function newTurn(world, place, requests) {
  const turn = { place, calls: [] };
  for (const request of requests) {
    const id = `call${world.calls.length}`;
    const call = { id, ...place, ...request, turn, answers: [], runs: [], decisions: [] };
    world.calls.push(call);
    turn.calls.push(call);
    world.note(
      `${id} is ${request.tool} ${request.input.item}${request.input.memo} in ${Object.values(place)}`,
    );
  }
  turn.sent = turn.calls.map(({ id, tool, input }) => ({ id, name: tool, arguments: input }));
  if (requests.length > 1 || (!world.calm && world.chance(0.3)))
    turn.response = scriptedResponse("openai", { id: `response_${turn.calls[0].id}`, calls: turn.sent });
  return turn;
}

/** A process that is alive: a dead one is started again. */
export function someHost(world) {
  const slot = world.between(0, world.settings.hosts - 1);
  if (world.hosts[slot]?.dead !== false) world.hosts[slot] = new Host(world, `host${world.step()}`);
  return world.hosts[slot];
}

/** Gives a turn to some process. Answers its results, unless the process dies or cannot open the task. */
export async function deliver(world, turn) {
  const host = someHost(world);
  const handling = { turn, host, permissions: [], startedAt: performance.now(), started: world.step() };
  world.handlings.push(handling);
  world.note(`${host.name} gets ${turn.calls.map(({ id }) => id)}`);
  const results = await Promise.race([handle(world, handling), host.death]);
  Object.assign(handling, {
    ended: world.step(),
    died: host.dead,
    troubled: host.troubled > handling.started,
  });
  if (!results && !world.calm && world.chance(0.6))
    world.spawn(world.between(0, 900), () => deliver(world, turn));
  return results;
}

async function handle(world, handling) {
  const { turn, host } = handling;
  const { principal, conversation, task: id } = turn.place;
  const hear = (result) => host.dead || record(world, handling, result);
  const provider = turn.response && "openai";
  const { tools } = world.settings;
  const task = await host.gateway
    .task({ principal: { id: principal }, conversation, id, provider, tools, context: handling })
    .catch((error) => {
      if (!(error instanceof LedgerUnavailable)) throw error;
    });
  if (!task) return undefined;
  const results = turn.response
    ? (await task.handle(turn.response, { onCall: hear })).calls
    : [await task.call(turn.sent[0])];
  if (!turn.response) hear(results[0]);
  handling.stop = task.stop;
  return results;
}

function record(world, handling, result) {
  const call = handling.turn.calls.find(({ id }) => id === result.id);
  const code = result.error?.code;
  call.answers.push({ ...result, call, code, handling, at: performance.now(), heard: world.step() });
  world.reach([result.state, code, result.replayed && "replayed"].filter(Boolean).join(" "), call.id);
  if (!result.approval || call.approval) return;
  call.approval = result.approval;
  if (world.calm) return;
  const delay = world.between(0, world.chance(0.85) ? 300 : 3000);
  for (let people = world.pick([0, 1, 1, 1, 2, 3]); people > 0; people--) {
    world.spawn(delay + world.between(0, 4), async () => {
      await decide(world, call, world.chance(0.75) ? "approve" : "deny");
      await sleep(world.between(0, world.chance(0.9) ? 50 : 3000));
      await deliver(world, call.turn);
    });
  }
}

/** `accepted` stays undefined where the person never learns whether the decision counted. */
export async function decide(world, call, verb) {
  const host = someHost(world);
  const decision = { verb, madeAt: performance.now(), made: world.step(), known: NEVER };
  call.decisions.push(decision);
  const deciding = host.gateway[verb](call.approval.id, { by: "kim" }).then(
    () => Object.assign(decision, { accepted: true, known: world.step() }),
    (error) => {
      if (error instanceof LedgerRefusal) decision.accepted = false;
      else if (!(error instanceof LedgerUnavailable)) throw error;
    },
  );
  await Promise.race([deciding, host.death]);
  world.reach(
    `${verb} is ${{ true: "accepted", false: "refused" }[decision.accepted] ?? "unanswered"}`,
    call.id,
  );
}
