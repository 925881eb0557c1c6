import { hostGateway, hostTask } from "toolc/host";
import { LedgerRefusal, LedgerUnavailable } from "toolc/runtime";
import { scriptedResponse } from "toolc/testing";
import { RELEASES, spell } from "./contracts.js";
import { someHost } from "./hosts.js";
import { sleep } from "./virtual-time.js";

/**
 * One response, or one call by itself. `place` is `{ principal, conversation, task }`, with `responds` and
 * `restart` in a task, or `canAsk` over MCP. A response without calls ends its task.
 */
export function newTurn(world, place, requests) {
  const turn = { place, calls: [], handlings: [], made: world.step(), madeAt: performance.now() };
  world.turns.push(turn);
  for (const { tool, input } of requests) {
    const id = `call${world.calls.length}`;
    const call = { id, ...place, tool, input, turn, answers: [], runs: [], decisions: [] };
    world.calls.push(call);
    turn.calls.push(call);
    world.note(`${id} is ${tool} ${input.item ?? "_"}${input.memo} in ${JSON.stringify(place)}`);
  }
  return turn;
}

/** Gives a turn to some process. Answers its results, unless the process dies or cannot open the task. */
export async function deliver(world, turn, abortAfterMs) {
  const host = someHost(world);
  const handling = { turn, host, permissions: [], startedAt: performance.now(), started: world.step() };
  world.handlings.push(handling);
  turn.handlings.push(handling);
  world.note(`${host.name} gets ${turn.calls.map(({ id }) => id).join() || `the end of ${turn.place.task}`}`);
  const signal = abortAfterMs === undefined ? undefined : abortLater(world, handling, abortAfterMs);
  const handle = world.settings.mcp ? handleOverMcp : handleInTask;
  const results = await Promise.race([handle(world, handling, signal).catch(ignoreOutage), host.death]);
  Object.assign(handling, {
    ended: world.step(),
    endedAt: performance.now(),
    died: host.dead,
    troubled: host.troubled > handling.started,
  });
  return results;
}

function abortLater(world, handling, ms) {
  const controller = new AbortController();
  setTimeout(() => {
    if (handling.ended) return;
    handling.aborted = true;
    world.reach("an abort", handling.turn.calls[0]?.id);
    controller.abort("cancelled");
  }, ms);
  return controller.signal;
}

function ignoreOutage(error) {
  if (!(error instanceof LedgerUnavailable)) throw error;
}

async function handleInTask(world, handling, signal) {
  const { turn, host } = handling;
  const { principal, conversation, task: id, responds, restart } = turn.place;
  const provider = responds ? "openai" : undefined;
  const options = { principal: { id: principal }, conversation, id, provider, restart, signal };
  const task = await host.gateway.task({ ...options, context: handling });
  const shown = turn.calls.map(({ tool }) => hostTask(task).findTool(tool));
  // An old release cannot show the model a version that it lacks.
  if (!turn.sent && shown.includes(undefined)) return undefined;
  turn.sent ??= turn.calls.map((call, at) => asSent(world, call, shown[at]));
  const onCall = (result) => hear(world, handling, result);
  let results = [];
  if (responds) {
    const id = world.settings.reusesResponseId ? "response" : `response${turn.made}`;
    turn.response ??= scriptedResponse("openai", { id, calls: turn.sent, text: `Turn ${turn.made}.` });
    const { calls, next } = await task.handle(turn.response, { onCall });
    [results, handling.next] = [calls, next];
  } else {
    results = [await task.call(turn.sent[0])];
    onCall(results[0]);
  }
  handling.stop = task.stop;
  return results;
}

async function handleOverMcp(world, handling, signal) {
  const { turn, host } = handling;
  const { principal, ...caller } = turn.place;
  const server = hostGateway(host.gateway);
  const listed = await server.listTools();
  const [call] = turn.calls;
  const shown = call.shown ?? listed.find(({ tool }) => tool === call.tool);
  turn.sent ??= [asSent(world, call, shown)];
  const opened = await server.open({ ...caller, principal: { id: principal }, context: handling, signal });
  // An MCP call comes again only with the answer to its approval, which the server looks up first.
  if (call.approval && !(await opened.findApproval(turn.sent[0]))) return [];
  const result = await opened.call(turn.sent[0]);
  hear(world, handling, result);
  return [result];
}

/** A call as the version that its caller was shown spells it. */
function asSent(world, call, shown) {
  call.shown = shown;
  const release = RELEASES[shown.version === 1 ? "first" : world.settings.release];
  if (shown.version === 2) world.reach("a call to a new version", call.id);
  return { id: call.id, name: shown.name ?? call.tool, arguments: spell(call.input, release) };
}

function hear(world, handling, result) {
  if (handling.host.dead) return;
  const call = handling.turn.calls.find(({ id }) => id === result.id);
  const code = result.error?.code;
  call.answers.push({ ...result, call, code, handling, at: performance.now(), heard: world.step() });
  world.reach([result.state, code, result.replayed && "replayed"].filter(Boolean).join(" "), call.id);
  if (!result.approval || call.approval?.id === result.approval.id) return;
  if (world.calls.some(({ approval }) => approval?.id === result.approval.id))
    world.reach("a shared approval", call.id);
  call.approval = result.approval;
  if (result.approval.warning) world.reach("a warning to the user", call.id);
  if (!world.calm) askPeople(world, call);
}

function askPeople(world, call) {
  const delay = world.between(0, world.chance(0.85) ? 300 : 3000);
  for (let people = world.pick([0, 1, 1, 1, 2, 3]); people > 0; people--) {
    world.spawn(delay + world.between(0, 4), async () => {
      await decide(world, call, world.chance(0.75) ? "approve" : "deny");
      await sleep(world.between(0, world.chance(0.9) ? 50 : 3000));
      await deliver(world, call.turn, world.chance(0.1) ? world.between(0, 20) : undefined);
    });
  }
}

/** `accepted` stays undefined where the person never learns whether the decision counted. */
export async function decide(world, call, verb) {
  const host = someHost(world);
  const decision = { verb, approval: call.approval, made: world.step() };
  call.decisions.push(decision);
  const deciding = host.gateway[verb](call.approval.id, { by: "kim" }).then(
    () => Object.assign(decision, { accepted: true }),
    (error) => {
      if (error instanceof LedgerRefusal) decision.accepted = false;
      else ignoreOutage(error);
    },
  );
  await Promise.race([deciding, host.death]);
  world.reach(
    `${verb} is ${{ true: "accepted", false: "refused" }[decision.accepted] ?? "unanswered"}`,
    call.id,
  );
}
