import { isDeepStrictEqual } from "node:util";
import { childOf, isObject, type Json } from "../../core/json.js";
import type { CallResult } from "../../gateway/api/index.js";
import { ExecutorFailure } from "../context.js";
import type { Stage } from "../scenario/types.js";
import { abortJudge, mustStop } from "./abort-check.js";
import { isolationJudge } from "./isolation-check.js";
import { overlapJudge } from "./overlap-check.js";
import { reconcileJudge } from "./reconcile-check.js";
import { idempotenceJudge, racingResendJudge, recoveryJudge, resendJudge } from "./repeat-checks.js";
import type { SandboxCase } from "./sandbox.js";
import { failuresOf, isPlain, type Sandboxed, successesOf } from "./sandboxed.js";
import { changeInWords } from "./snapshot.js";
import { formsOf, fromStarts, inTime, type Judge } from "./starts.js";
import {
  APPROVE,
  type Check,
  ensure,
  type NamedCheck,
  outcomeOf,
  show,
  UNSETTLED,
  Untried,
} from "./subject.js";
import { converting, upgraded } from "./upgrade-checks.js";
import { variedJudges } from "./varied-checks.js";
import { ensureSame, World } from "./world.js";

const CHECKED_FORMS = 30;

/** The checks of a real executor. One that its class, its functions or its sandbox give no cause for is absent. */
export interface SandboxChecks {
  checks: NamedCheck[];
  /** Those among them that reach a declared error. */
  fails: { code: string; check: Check }[];
}

/** Whatever the gateway kept from the model is what the developer needs to see. */
function ensureEnds(call: CallResult, expected: string, { input }: World, { errors }: Stage): void {
  const isWithheld = call.state === "succeeded" && call.output === undefined;
  if (outcomeOf(call) === expected && !isWithheld) return;
  const cause = errors[0]?.error;
  const found = `${outcomeOf(call)}${isWithheld ? ", with its output withheld" : ""}`;
  const why = cause instanceof Error ? ` ${cause.message}` : "";
  throw new Error(`The call ${show(input)} should be "${expected}", but is "${found}".${why}`, { cause });
}

function ensureHas(actual: Json, fields: unknown, message: string): void {
  const named = isObject(fields)
    ? Object.fromEntries(Object.keys(fields).map((key) => [key, childOf(actual, key)]))
    : actual;
  ensureSame(named, fields, message);
}

function ensureCheckOnlyLooks({ executor }: Sandboxed, world: World): Promise<void> {
  const check = async (): Promise<void> => {
    try {
      await executor.check?.(structuredClone(world.input), world.ctx());
    } catch (error) {
      if (!(error instanceof ExecutorFailure)) throw error;
    }
  };
  return world.unchangedBy(check, "`check` changed the world");
}

export function sandboxChecks(tool: Sandboxed): SandboxChecks {
  const { subject, sandbox, executor } = tool;
  const { name, policy, writes, newest } = subject;
  const { class: kind, resend, assumed } = policy.idempotency;
  const successes = successesOf(tool);
  const failures = failuresOf(tool);
  const inEach =
    (cases: readonly SandboxCase[], judge: (world: World, seed: number) => Promise<unknown>): Check =>
    async ({ seed }) => {
      if (cases.length === 0) throw new Untried("the sandbox has no call that succeeds");
      for (const given of cases)
        await World.with(tool, given, async (world) => {
          await world.ensureObservable();
          await judge(world, seed);
        });
    };
  const callOf = ({ input }: World): { tool: string; input: Json } => ({ tool: name, input });

  const succeeds: Check = async ({ seed }) => {
    ensure(
      successes.length > 0,
      `Give the sandbox of ${name} a call in \`succeeds\`, or its contract an example.`,
    );
    let changed = false;
    for (const given of successes) {
      await World.with(tool, given, async (world) => {
        await world.ensureObservable();
        const before = await world.snapshot();
        const output = await world.gated(seed, async (task, stage) => {
          const call = await task.call(callOf(world), APPROVE);
          ensureEnds(call, "succeeded", world, stage);
          return call.output as Json;
        });
        changed ||= !isDeepStrictEqual(await world.snapshot(), before);
        if (given.output !== undefined)
          ensureHas(output, given.output, `The call ${show(world.input)} has another output.`);
        await given.verify?.(world.context, output);
      });
    }
    // A shell may only look, and so may a tool whose class is a guess.
    ensure(
      changed || !writes || kind === "repeatable_write" || assumed,
      `No call changed the snapshot: ${name} does not write, or the snapshot misses what it writes.`,
    );
  };

  const survivesLostResponse = inEach(successes, (world, seed) =>
    world.gated(seed, async (task, stage) => {
      stage.loseResponse(name);
      const outcome = resend && policy.attempts > 1 ? "succeeded" : UNSETTLED;
      ensureEnds(await task.call(callOf(world), APPROVE), outcome, world, stage);
      await task.call(callOf(world), APPROVE);
    }),
  );

  const fails = failures.map(([code, given]) => ({
    code,
    check: inEach([given], async (world, seed) => {
      const message = `The world changed although the call ended in ${code}`;
      const gated = (): Promise<void> =>
        world.gated(seed, async (task, stage) => {
          const call = await task.call(callOf(world), APPROVE);
          ensureEnds(call, `${call.state === "rejected" ? "rejected" : "failed"} ${code}`, world, stage);
        });
      await world.unchangedBy(gated, message);
      if (!executor.check) return;
      // The state may arise after `check` has passed. Then `run` meets it, and its `fail` must be as true.
      const unchecked = await world.watch({ skipsCheck: true });
      ensure(
        !(unchecked.code && unchecked.changed),
        () =>
          `${message}${changeInWords(unchecked.before, unchecked.after)}.\nIts input, sent to \`run\` alone: ${show(world.input)}`,
      );
    }),
  }));

  const upgradesAsMeant: Check = async () => {
    const converter = converting(subject, executor);
    for (const { version, input, becomes } of sandbox.upgrades ?? []) {
      const from = subject.versions.find(({ contract }) => contract.version === version);
      ensure(from?.input.accepts(input), `${name} has no version ${version} that takes ${show(input)}.`);
      ensureHas(
        upgraded(converter, from as typeof newest, input) ?? null,
        becomes,
        `The version ${version} input ${show(input)} means something else.`,
      );
    }
  };

  const checkOnlyLooks: Judge = async (starts, trial) => {
    for (const [, given] of failures)
      await World.with(tool, given, (world) => ensureCheckOnlyLooks(tool, world));
    for (const [start, input] of inTime(formsOf(starts, CHECKED_FORMS, trial), trial))
      await start.inWorld((world) => ensureCheckOnlyLooks(tool, world), input);
  };

  const started = fromStarts(tool);
  // A write's `parallel` is off unless asked for, and only orders one turn: other conversations still overlap it.
  const overlaps = sandbox.concurrent ?? (writes || policy.parallel);
  const checks: [applies: unknown, ...NamedCheck][] = [
    [true, "succeeds, with an output that fits the contract", succeeds],
    ...fails.map(({ code, check }): [true, ...NamedCheck] => [
      true,
      `fails with ${code}, and leaves no change`,
      check,
    ]),
    [
      failures.some(([, given]) => isPlain(given)),
      "still succeeds after a declared error",
      started(recoveryJudge),
    ],
    [
      !writes,
      "changes nothing, as it is read-only",
      inEach(successes, (world) => world.unchangedBy(() => world.call(), "A read changed the world")),
    ],
    [executor.check, "changes nothing in check", started(checkOnlyLooks)],
    ...variedJudges(tool).map(([title, judge]): [true, ...NamedCheck] => [true, title, started(judge)]),
    [
      kind === "idempotent_write",
      "changes nothing more when run again, even under a new key",
      started(idempotenceJudge(tool)),
    ],
    [resend, "succeeds twice under one key, and takes effect once", started(resendJudge(tool))],
    [resend && overlaps, "takes effect once when two runs under one key overlap", started(racingResendJudge)],
    [
      writes && kind !== "repeatable_write",
      "takes effect once when its response is lost and the model tries again",
      survivesLostResponse,
    ],
    [
      writes && executor.reconcile,
      "tells the truth in reconcile, before and after a commit",
      started(reconcileJudge(tool)),
    ],
    [overlaps, "gives overlapping calls what they get one after the other", started(overlapJudge(tool))],
    [
      sandbox.isolated !== false,
      "keeps a second principal from the first one's records",
      started(isolationJudge(tool)),
    ],
    [
      true,
      mustStop(tool)
        ? "stops when it is aborted, unless it is done at once"
        : "answers truthfully when its signal fires",
      started(abortJudge(tool)),
    ],
    [sandbox.upgrades?.length, "reads old calls as they were meant", upgradesAsMeant],
  ];
  return { checks: checks.flatMap(([applies, ...named]) => (applies ? [named] : [])), fails };
}
