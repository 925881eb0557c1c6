import { randomUUID } from "node:crypto";
import { type Json, partAt } from "../../core/json.js";
import { leavesOf, textsOf } from "../scenario/leaks.js";
import { asData, differBeyondClock } from "../scenario/state.js";
import { type Answer, inWords } from "./answer.js";
import { lastingDeviation } from "./deviations.js";
import type { Sandboxed } from "./sandboxed.js";
import { changeInWords, isIdField } from "./snapshot.js";
import { formsOf, inTime, type Judge, type Start } from "./starts.js";
import { ensure, show, Untried } from "./subject.js";
import { type CallOptions, IN_ANOTHER_CONVERSATION, type Watched, type World } from "./world.js";

const FORMS = 30;
/** How many further actions may be made to use up a balance, a stock or a quota. */
const FURTHER_ACTIONS = 12;

/** A resend may come from a later call in another task, so only the key is the same. It gets no `check`. */
const resendOf = (idempotencyKey: string): CallOptions => ({
  idempotencyKey,
  taskId: "another",
  skipsCheck: true,
});

/** Judges each form of input that succeeds, in the world that it has left. */
function afterSuccess(judge: (world: World, first: Watched, key: string) => Promise<void>): Judge {
  return async (starts, trial) => {
    for (const [start, input] of inTime(formsOf(starts, FORMS, trial), trial)) {
      await start.inWorld(async (world) => {
        const idempotencyKey = randomUUID();
        const first = await world.watch({ idempotencyKey });
        if (first.output !== undefined) await judge(world, first, idempotencyKey);
      }, input);
    }
  };
}

/** A call that was cut short proves nothing: the machine may have stalled. */
function ensureWaited(answer: Answer, call: string): void {
  if (answer.fault?.kind === "slow") throw new Untried(`${call} ${inWords(answer)}`);
}

async function runAgain(world: World, options: CallOptions, under: string, remedy = ""): Promise<Answer> {
  const again = await world.watch(options);
  const call = `A second run of ${show(world.input)} under ${under}`;
  const { before, after } = again;
  ensure(
    !differBeyondClock(before, after),
    () => `${call} changed the world again${changeInWords(before, after)}.${remedy}`,
  );
  ensureWaited(again, call);
  ensure(!again.fault, `${call} ${inWords(again)}.`);
  return again;
}

export function idempotenceJudge({ subject }: Sandboxed): Judge {
  const remedy = ` If a repeat of ${subject.name} is safe only through its key, make it a non_idempotent_write with \`resend: true\`.`;
  return afterSuccess(async (world, _first, key) => {
    await runAgain(world, resendOf(key), "the same key");
    await runAgain(world, {}, "a new key", remedy);
  });
}

/** A text that the first answer took from the world, such as an id, where the second has one that is not there. */
function inventedIn(again: Json, first: Json, stored: ReadonlySet<string>): string | undefined {
  return [...leavesOf(again)].find(([text, place]) => {
    const earlier = partAt(first, place);
    return isIdField(place.at(-1)) && stored.has(String(earlier)) && !stored.has(text);
  })?.[0];
}

/** An executor that checks its rules before it looks up the key refuses the resend of the last action that fits. */
async function resendAtLimit(world: World): Promise<void> {
  for (let count = 1; count <= FURTHER_ACTIONS; count++) {
    const idempotencyKey = randomUUID();
    if ((await world.call({ idempotencyKey })).output === undefined) return;
    const again = await world.call(resendOf(idempotencyKey));
    ensure(
      !again.code,
      `${show(world.input)} succeeded as action ${count}, but a second run under its key ${inWords(again)}. ` +
        "Look the key up before any rule that the first run may have made true.",
    );
  }
}

export function resendJudge({ subject }: Sandboxed): Judge {
  const eachForm = afterSuccess(async (world, first, key) => {
    const again = await runAgain(world, resendOf(key), "the same key");
    const call = `A second run of ${show(world.input)} under the same key`;
    ensure(again.output !== undefined, `${call} ${inWords(again)}, which would leave the outcome unknown.`);
    const invented = inventedIn(again.output, first.output as Json, textsOf(asData(await world.snapshot())));
    ensure(!invented, `${call} returned the id ${invented}, which nothing has. The first ${inWords(first)}.`);
    if (subject.newest.key || !first.changed) return;

    const next = await world.watch(IN_ANOTHER_CONVERSATION);
    ensure(
      next.output === undefined || next.changed,
      `Under a new key, ${show(world.input)} is a new action, but it ${inWords(next)} and changed nothing. ` +
        "If the same arguments always mean the same action, name them in the contract's `idempotency.key`.",
    );
    await runAgain(world, resendOf(key), "the same key, after another action,");
  });
  return async (starts, trial) => {
    await eachForm(starts, trial);
    if (!subject.newest.key) for (const start of inTime(starts, trial)) await start.inWorld(resendAtLimit);
  };
}

/** After a timeout, the gateway sends the key again while the first attempt may still be running. */
export const racingResendJudge: Judge = async (starts) => {
  const stateAfter = (start: Start, attempts: number) => (): Promise<Json> =>
    start.inWorld(async (world) => {
      const resend = resendOf(randomUUID());
      await Promise.all(Array.from({ length: attempts }, () => world.call(resend)));
      return { snapshot: asData(await world.snapshot()) };
    });
  for (const start of starts) {
    const deviation = await lastingDeviation([stateAfter(start, 1)], stateAfter(start, 2));
    ensure(
      !deviation,
      `Two runs of ${show(start.input)} that overlap under one key leave another world than one does: ${deviation}. ` +
        "If your application never overlaps them, add `concurrent: false` to the sandbox.",
    );
  }
};

/** Such as a lock that a declared error leaves held, where the snapshot does not show it. */
export const recoveryJudge: Judge = async (starts, trial) => {
  const pairs = starts.flatMap((start) => start.others.map((other): [Start, Json] => [start, other]));
  let hasFailed = false;
  for (const [start, other] of inTime(pairs, trial)) {
    await start.inWorld(async (world) => {
      const { code } = await world.call({ input: other, skipsCheck: true });
      if (!code) return;
      hasFailed = true;
      const answer = await world.call();
      ensure(
        answer.output !== undefined,
        `Once ${show(other)} has failed with ${code}, which promises no change, ${show(world.input)} ${inWords(answer)}.`,
      );
    });
  }
  if (!hasFailed) throw new Untried("no call in `fails` ends in its error in the world of one that succeeds");
};
