import { setTimeout as sleep } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import type { Json } from "../../core/json.js";
import { jsonEqual } from "../../values/canonical.js";
import { type Answer, timeless } from "./answer.js";
import type { Sandboxed } from "./sandboxed.js";
import { formsOf, inTime, type Judge, type Start } from "./starts.js";
import { ensure, show } from "./subject.js";
import type { World } from "./world.js";

// Time is counted in short sleeps, which a busy machine stretches as it does the executor's own sleeps.
const TICK_MS = 5;
/** A call that is over within this many ticks is too quick to abort. */
const QUICK = 12;
/** The gateway's own grace for a step that is under way. */
const GRACE = 100;
/** Of a call that takes longer, only the beginning is watched. */
const LONG = 400;
/** A real backend may be slow once. */
const CONFIRMATIONS = 3;
const FORMS = 8;
/** Long enough for the scheduler to share out a busy processor. */
const PROBE_MS = 100;

interface Observed {
  /** Absent if it had not ended. */
  answer?: Answer;
  /** From the abort, or from the start if there is none, to its end. */
  ticks: number;
  /** The processor time of those ticks, in all threads. */
  workMs: number;
  changed: boolean;
  /** The world was still changing long after the call had ended. */
  lingered: boolean;
}

function processorMs(): number {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1000;
}

/** The ticks that a call would take on an idle machine. A busy one stretches work, such as a hash, far more than sleeps. */
function ticksIfIdle({ ticks, workMs }: Observed): number {
  const [began, worked] = [performance.now(), processorMs()];
  while (performance.now() - began < PROBE_MS);
  const slowdown = Math.max(1, (performance.now() - began) / (processorMs() - worked));
  return Math.max(workMs, ticks * TICK_MS - workMs * (slowdown - 1)) / TICK_MS;
}

/** With `abortAt`, the signal fires after that many ticks. Afterwards the world is watched for `afterwards` more. */
async function observe(world: World, abortAt?: number, afterwards = 0): Promise<Observed> {
  const before = await world.snapshot();
  const controller = new AbortController();
  let answer: Answer | undefined;
  // An abort during `check` keeps `run` from starting.
  const call = world.call({ signal: controller.signal, skipsCheck: true }).then((ended) => {
    answer = ended;
  });
  const wait = async (most: number): Promise<number> => {
    let ticks = 0;
    for (; ticks < most && !answer; ticks++) await Promise.race([call, sleep(TICK_MS)]);
    return ticks;
  };
  if (abortAt) await wait(abortAt);
  if (abortAt !== undefined && !answer) controller.abort();
  const worked = processorMs();
  const ticks = await wait(LONG);
  const workMs = processorMs() - worked;
  const ended = answer;
  if (!ended) controller.abort();
  let lingered = false;
  if (ended && afterwards > QUICK) {
    await sleep(TICK_MS * Math.max(QUICK, afterwards / 2));
    const settled = await world.snapshot();
    await sleep(TICK_MS * afterwards);
    lingered = !isDeepStrictEqual(await world.snapshot(), settled);
  }
  return {
    answer: ended,
    ticks,
    workMs,
    changed: !isDeepStrictEqual(await world.snapshot(), before),
    lingered,
  };
}

/** Whatever the class, the answer to an aborted call must be true. An exception claims nothing. */
function untruthIn({ answer = {}, changed }: Observed, normal: Observed): string | undefined {
  const { code, fault, output } = answer;
  if (fault && fault.kind !== "exception") return `it ${fault.text}`;
  if (code && changed) return `it failed with ${code}, which promises no change, but changed the world`;
  const isSame = output !== undefined && jsonEqual(timeless(output), timeless(normal.answer?.output));
  return isSame && normal.changed && !changed
    ? "it reported its usual success, but changed nothing"
    : undefined;
}

function ignoringIn(
  { subject }: Sandboxed,
  observed: Observed,
  normal: Observed,
  abortAt: number,
): string | undefined {
  const { answer, ticks, lingered } = observed;
  if (lingered) return "it ended, but its work went on and changed the world";
  // It may first finish the step that it is in, which late in a call is often the last one.
  const gaveUp = answer !== undefined && answer.output === undefined;
  if (abortAt > normal.ticks / 2 || (gaveUp && abortAt > 0)) return undefined;
  const limit = gaveUp || (subject.writes && abortAt > 0) ? GRACE : QUICK;
  const goesOn = ticks > limit && ticks > 0.8 * (normal.ticks - abortAt) && ticksIfIdle(observed) > limit;
  return goesOn
    ? `it went on for ${ticks * TICK_MS} ms or more, about as long as without the abort`
    : undefined;
}

/** Only reads and repeatable writes are aborted with their task. For other writes the signal means a timeout. */
export function mustStop({ subject, sandbox }: Sandboxed): boolean {
  return (
    sandbox.abortable !== false &&
    (!subject.writes || subject.policy.idempotency.class === "repeatable_write")
  );
}

async function judgeAbort(tool: Sandboxed, start: Start, input: Json): Promise<void> {
  const normal = await start.inWorld((world) => observe(world), input);
  if (normal.answer && normal.answer.output === undefined) return;
  const afterwards = mustStop(tool) && normal.changed ? normal.ticks : 0;
  for (const abortAt of new Set([0, Math.floor(normal.ticks / 3), Math.floor((normal.ticks * 2) / 3)])) {
    const aborted = (): Promise<Observed> =>
      start.inWorld((world) => observe(world, abortAt, afterwards), input);
    const when = `\`ctx.signal\` fired ${abortAt * TICK_MS} ms into the call ${show(input)}`;
    let ignoring: string | undefined;
    for (let round = 0; round < CONFIRMATIONS && (round === 0 || ignoring); round++) {
      const observed = await aborted();
      const untruth = untruthIn(observed, normal);
      ensure(!untruth, `${when}, and ${untruth}.`);
      ignoring = mustStop(tool) ? ignoringIn(tool, observed, normal, abortAt) : undefined;
    }
    ensure(
      !ignoring,
      `${when}, but ${ignoring}. Pass the signal on. If the work cannot be stopped, add \`abortable: false\` to the sandbox.`,
    );
  }
}

export function abortJudge(tool: Sandboxed): Judge {
  return async (starts, trial) => {
    // The greatest numbers are the likeliest to ask for long work.
    const greatest = starts.flatMap((start) =>
      start.variations.single
        .filter(({ what }) => what.endsWith("at its most"))
        .map(({ input }): [Start, Json] => [start, input]),
    );
    const forms = [...formsOf(starts, FORMS, trial), ...greatest.slice(0, FORMS)];
    for (const [start, input] of inTime(forms, trial)) await judgeAbort(tool, start, input);
  };
}
