import { setTimeout as sleep } from "node:timers/promises";
import type { Principal } from "../../core/executor.js";
import type { Json } from "../../core/json.js";
import { jsonEqual } from "../../values/canonical.js";
import { applyDefaults } from "../../values/defaults.js";
import { actionOf } from "../scenario/effects.js";
import { leavesOf } from "../scenario/leaks.js";
import { asData } from "../scenario/state.js";
import type { Answer } from "./answer.js";
import { lastingDeviation } from "./deviations.js";
import { strangersTo } from "./ownership.js";
import type { Sandboxed } from "./sandboxed.js";
import { isIdField } from "./snapshot.js";
import { inTime, isLate, type Judge, type Start } from "./starts.js";
import { ensure, show, shuffled, type Trial } from "./subject.js";
import { takesOtherPath } from "./variations.js";
import { IN_ANOTHER_CONVERSATION, type World } from "./world.js";

/** For each place in the input, how many variations are tried, and how many that succeed are kept. */
const [CANDIDATES, KEPT] = [6, 3];
const MAX_PARTNERS = 12;

/** The second of two calls. */
interface Partner {
  input: Json;
  principal?: Principal;
}

type Play = (first: () => Promise<Answer>, second: () => Promise<Answer>) => Promise<Answer[]>;

const inTurn: Play = async (first, second) => [await first(), await second()];
const reversed: Play = async (first, second) => (await inTurn(second, first)).reverse();
const atOnce: Play = (first, second) => Promise.all([first(), second()]);
const staggered: Play = (first, second) => Promise.all([sleep(1).then(first), second()]);

const readingBack =
  (order: Play): Play =>
  async (first, second) => {
    const answers = await order(first, second);
    const later = answers[order === inTurn ? 1 : 0] as Answer;
    return answers.map((answer) =>
      answer.output === undefined || later.output === undefined ? answer : later,
    );
  };

const idsIn = (output: Json | undefined): string =>
  [...leavesOf(output)].flatMap(([text, place]) => (isIdField(place.at(-1)) ? text : [])).join();

const endingOf = ({ output, code, fault }: Answer = {}): Json =>
  output === undefined ? (code ?? fault?.text ?? null) : { output };

/** Variations that succeed, from as many places as can be: any one argument may be what the calls mix up. */
async function succeeding(start: Start, trial: Trial): Promise<Json[]> {
  const byPlace = new Map<string, Json[]>();
  for (const { place, input } of shuffled(start.variations.single, trial.random).sort(
    (a, b) => Number(takesOtherPath(b)) - Number(takesOtherPath(a)),
  )) {
    const inputs = byPlace.get(String(place)) ?? [];
    if (!inputs.some((one) => jsonEqual(one, input)) && inputs.length < CANDIDATES)
      byPlace.set(String(place), [...inputs, input]);
  }
  const rounds: Json[][] = Array.from({ length: KEPT }, () => []);
  for (const inputs of shuffled([...byPlace.values()], trial.random).slice(0, MAX_PARTNERS)) {
    let kept = 0;
    for (const input of inputs) {
      if (kept === KEPT || isLate(trial, 0.3)) break;
      if ((await start.inWorld((world) => world.call(), input)).output !== undefined)
        rounds[kept++]?.push(input);
    }
  }
  return rounds.flat().slice(0, MAX_PARTNERS);
}

/** The call itself, the same from someone else, the sandbox's other calls, and variations. */
async function partnersOf({ subject, sandbox }: Sandboxed, start: Start, trial: Trial): Promise<Partner[]> {
  const { input, others, given } = start;
  const varied = await succeeding(start, trial);
  // The gateway never runs two calls that are one action.
  const keyOf = (one: Json): Json | undefined => {
    const { key, scope } = actionOf(subject, applyDefaults(subject.newest.input, one));
    return key ?? (scope === "principal" ? one : undefined);
  };
  const key = keyOf(input);
  const own = [input, ...others, ...varied].filter(
    (one) => key === undefined || !jsonEqual(keyOf(one) ?? null, key),
  );
  const [principal] = strangersTo(sandbox, given.principal ?? sandbox.principal);
  return [{ input, principal }, ...own.map((one) => ({ input: one }))];
}

function callsIn(world: World, start: Start, { input, principal }: Partner): Parameters<Play> {
  const second = { ...IN_ANOTHER_CONVERSATION, input: world.translated(input, start.input), principal };
  return [() => world.call(), () => world.call(second)];
}

async function judgePair(tool: Sandboxed, start: Start, partner: Partner): Promise<void> {
  const { writes, policy } = tool.subject;
  const { errors, idempotency } = policy;
  const isContention = ({ code }: Answer): boolean =>
    errors.some((error) => error.code === code && ["CONFLICT", "TEMPORARY_UNAVAILABLE"].includes(error.kind));
  const played = (play: Play): Promise<{ answers: Answer[]; seen: Json }> =>
    start.inWorld(async (world) => {
      const answers = await play(...callsIn(world, start, partner));
      const [first, second] = answers.map(endingOf) as [Json, Json];
      return {
        answers,
        seen: {
          first,
          second,
          ids: writes ? answers.map(({ output }) => idsIn(output)) : [],
          snapshot: asData(await world.snapshot()),
        },
      };
    });
  const seen = (play: Play) => async (): Promise<Json> => (await played(play)).seen;

  const serial = (await played(inTurn)).answers;
  // An executor may refuse a principal whom it does not know in any way.
  const fault = partner.principal ? undefined : serial[1]?.fault;
  if (fault && fault.kind !== "slow")
    throw new Error(`After another call, the executor ${fault.text}.\n${described(start, partner)}`, {
      cause: fault.cause,
    });
  const [first, second] = serial.map(({ output }) => idsIn(output));
  const isOneRecord = first !== "" && first === second;

  for (const overlap of [atOnce, staggered]) {
    const ways = [inTurn, reversed];
    // A lock or a version check may turn one of them away. The other must then go as it does alone.
    const { answers } = await played(overlap);
    const [firstRefusal, secondRefusal] = answers.map((answer) => isContention(answer) && answer);
    if (firstRefusal) ways.push(async (_first, second) => [firstRefusal, await second()]);
    if (secondRefusal) ways.push(async (first) => [await first(), secondRefusal]);
    // Two writes to one record may both read it back as the later one has left it.
    if (writes && (idempotency.class === "idempotent_write" || isOneRecord))
      ways.push(...[inTurn, reversed].map(readingBack));
    const deviation = await lastingDeviation(ways.map(seen), seen(overlap), writes);
    ensure(
      !deviation,
      `Two calls that overlap end otherwise than one after the other: ${deviation}.\n${described(start, partner)}\n` +
        "If your application never overlaps them, add `concurrent: false` to the sandbox.",
    );
  }
}

/** Such as a cache whose key lacks an argument. What a read's own repeat changes, such as a count, is not compared. */
async function judgeAftermath(start: Start, partner: Partner): Promise<void> {
  let isRepeat = false;
  const alone = (): Promise<Json> =>
    start.inWorld(async (world) => {
      const [, second] = callsIn(world, start, partner);
      isRepeat = !isRepeat;
      if (isRepeat) await second();
      return { second: endingOf(await second()) };
    });
  const afterFirst = (): Promise<Json> =>
    start.inWorld(async (world) => ({
      second: endingOf((await inTurn(...callsIn(world, start, partner)))[1]),
    }));
  const deviation = await lastingDeviation([alone], afterFirst);
  ensure(
    !deviation,
    `A read gives another answer after another read than alone: ${deviation}.\n${described(start, partner)}`,
  );
}

function described(start: Start, { input, principal }: Partner): string {
  return `First: ${show(start.input)}\nSecond${principal ? `, from ${principal.id}` : ""}: ${show(input)}`;
}

export function overlapJudge(tool: Sandboxed): Judge {
  return async (starts, trial) => {
    const pairs: [Start, Partner][] = [];
    for (const start of starts)
      for (const partner of await partnersOf(tool, start, trial)) pairs.push([start, partner]);
    for (const [start, partner] of inTime(pairs, trial)) {
      if (!tool.subject.writes) await judgeAftermath(start, partner);
      await judgePair(tool, start, partner);
    }
  };
}
