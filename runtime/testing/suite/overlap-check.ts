import { setTimeout as sleep } from "node:timers/promises";
import type { Principal } from "../../core/executor.js";
import type { Json } from "../../core/json.js";
import { jsonEqual } from "../../values/canonical.js";
import { applyDefaults } from "../../values/defaults.js";
import { actionOf } from "../scenario/effects.js";
import type { Answer } from "./answer.js";
import { lastingDeviation } from "./deviations.js";
import { strangersTo } from "./ownership.js";
import type { Sandboxed } from "./sandboxed.js";
import { asData } from "./snapshot.js";
import { inTime, type Judge, type Start } from "./starts.js";
import { ensure, show, shuffled, type Trial } from "./subject.js";
import type { World } from "./world.js";

/** For each start, how many variations it is paired with, and how many are tried to find those. */
const [PARTNERS, CANDIDATES] = [4, 16];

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

const endingOf = ({ output, code, fault }: Answer = {}): Json =>
  output === undefined ? (code ?? fault?.text ?? null) : { output };

/** The call itself, the same from someone else, and calls that succeed with other values in many places. */
async function partnersOf(tool: Sandboxed, start: Start, { random }: Trial): Promise<Partner[]> {
  const { subject, sandbox } = tool;
  const { variations, input, others, given } = start;
  const borrowed = variations.single.filter(({ kind }) => kind === "borrowed").slice(0, CANDIDATES / 4);
  const candidates = [
    ...borrowed,
    ...shuffled([...variations.single, ...variations.mixed(0, CANDIDATES, random)], random),
  ];
  const varied: Json[] = [];
  for (const candidate of candidates.slice(0, CANDIDATES)) {
    if (varied.length === PARTNERS + borrowed.length) break;
    const { output } = await start.inWorld((world) => world.call(), candidate.input);
    if (output !== undefined) varied.push(candidate.input);
  }
  // The gateway never lets two calls with the same `key` overlap.
  const keyOf = (one: Json): Json | undefined =>
    actionOf(subject, applyDefaults(subject.newest.input, one)).key;
  const key = keyOf(input);
  const own = [input, ...others, ...varied].filter(
    (one) => key === undefined || !jsonEqual(keyOf(one) ?? null, key),
  );
  const [principal] = strangersTo(sandbox, given.principal ?? sandbox.principal);
  return [...own.map((one) => ({ input: one })), { input, principal }];
}

function callsIn(world: World, start: Start, { input, principal }: Partner): Parameters<Play> {
  const second = {
    input: world.translated(input, start.input),
    principal,
    conversationId: "another",
    taskId: "another",
  };
  return [() => world.call(), () => world.call(second)];
}

async function judgePair(tool: Sandboxed, start: Start, partner: Partner): Promise<void> {
  const { errors } = tool.subject.policy;
  const isContention = ({ code }: Answer): boolean =>
    errors.some((error) => error.code === code && ["CONFLICT", "TEMPORARY_UNAVAILABLE"].includes(error.kind));
  const played = (play: Play): Promise<{ answers: Answer[]; seen: Json }> =>
    start.inWorld(async (world) => {
      const answers = await play(...callsIn(world, start, partner));
      const [first, second] = answers.map(endingOf) as [Json, Json];
      return { answers, seen: { first, second, snapshot: asData(await world.snapshot()) } };
    });
  const seen = (play: Play) => async (): Promise<Json> => (await played(play)).seen;

  for (const overlap of [atOnce, staggered]) {
    const ways = [inTurn, reversed];
    // A lock or a version check may turn one of them away. The other must then go as it does alone.
    const { answers } = await played(overlap);
    const [firstRefusal, secondRefusal] = answers.map((answer) => isContention(answer) && answer);
    if (firstRefusal) ways.push(async (_first, second) => [firstRefusal, await second()]);
    if (secondRefusal) ways.push(async (first) => [await first(), secondRefusal]);
    const deviation = await lastingDeviation(ways.map(seen), seen(overlap));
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
