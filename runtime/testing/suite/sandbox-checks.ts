import { isDeepStrictEqual } from "node:util";
import { writeOutput } from "../../arguments/output.js";
import { childOf, isObject, type Json } from "../../core/json.js";
import type { CallResult } from "../../gateway/api/index.js";
import { DEFAULT_LIMITS } from "../../gateway/api/settings.js";
import { outputLimit } from "../../gateway/executor/output.js";
import { applyDefaults } from "../../values/defaults.js";
import { hasFormat } from "../../values/formats.js";
import type { Stage } from "../scenario/types.js";
import { APPROVE, UNSETTLED } from "./cast.js";
import type { SandboxCase, SuccessCase } from "./sandbox.js";
import { type Check, ensure, examplesOf, outcomeOf, show, Untried } from "./subject.js";
import { converting, upgraded } from "./upgrade-checks.js";
import { type Ending, ensureSame, type Sandboxed, World } from "./world.js";

/** The checks of a real executor. One that its class, its functions or its sandbox give no cause for is absent. */
export interface SandboxChecks {
  succeeds: Check;
  readsOnly?: Check;
  keepsCallsApart?: Check;
  isIdempotent?: Check;
  honoursKey?: Check;
  survivesLostResponse?: Check;
  checkChangesNothing?: Check;
  reconcileIsTruthful?: Check;
  fails: { code: string; check: Check }[];
  upgradesAsMeant?: Check;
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

/** An output as the model would get it, less its times: two true answers may differ in those. */
function timeless({ subject }: Sandboxed, value: unknown, from: string): unknown {
  const written = writeOutput(subject.newest.output, value, outputLimit(subject, DEFAULT_LIMITS));
  ensure("text" in written, () => `The output of ${from} breaks the contract: ${show(written)}`);
  return JSON.parse(written.text, (_key, part) =>
    typeof part === "string" && hasFormat("date-time", part) ? "a time" : part,
  );
}

function outputOf(ending: Ending, { input }: World): unknown {
  ensure("returned" in ending, () => `The call ${show(input)} should succeed, but ended as ${show(ending)}.`);
  return ending.returned;
}

async function judgeReconcile(tool: Sandboxed, world: World): Promise<void> {
  await judgeAction(tool, world, () => world.direct("run"));
  const { class: kind, scope } = tool.subject.policy.idempotency;
  if (kind === "idempotent_write" || scope === "principal") return;
  // A lookup that ignores the key finds the first action's record. A second one need not be possible.
  world.startAnotherCall({ conversationId: "another", taskId: "another" });
  await judgeAction(tool, world, () => world.direct("run").catch(() => undefined));
}

async function judgeAction(
  tool: Sandboxed,
  world: World,
  run: () => Promise<Ending | undefined>,
): Promise<void> {
  const ask = async (): Promise<Record<string, unknown>> => {
    const ending = await world.unchangedBy(() => world.direct("reconcile"), "`reconcile` changed the world.");
    const answer = "returned" in ending && ending.returned;
    const isAnswer =
      isObject(answer) && ["succeeded", "failed", "outcome_unknown"].includes(String(answer.state));
    ensure(isAnswer, `\`reconcile\` must return a state, but ended as ${show(ending)}.`);
    return answer;
  };
  const early = await ask();
  const before = await world.snapshot();
  const ending = await run();
  // Where nothing was done, no answer is a proven lie.
  if (!ending || "failed" in ending || isDeepStrictEqual(await world.snapshot(), before)) return;
  const output = ending.returned;
  ensure(
    early.state !== "succeeded",
    `\`reconcile\` says that ${show(world.input)} succeeded before it has run.`,
  );
  const late = await ask();
  ensure(
    late.state !== "failed",
    `\`reconcile\` says that ${show(world.input)} failed after it has committed.`,
  );
  if (late.state !== "succeeded") return;
  ensureSame(
    timeless(tool, late.output, "`reconcile`"),
    timeless(tool, output, "`run`"),
    "`reconcile` reports another output than `run` gave.",
  );
}

/** An executor that keeps a call's data outside the call hands it to the next one. */
async function judgeOverlap(tool: Sandboxed, world: World, other: Json): Promise<void> {
  const read = async (input: Json): Promise<unknown> =>
    timeless(tool, outputOf(await world.direct("run", input), world), "`run`");
  const apart = [await read(world.input), await read(other)];
  const together = await Promise.all([read(world.input), read(other)]);
  const swapped = together.some(
    (output, index) =>
      !isDeepStrictEqual(output, apart[index]) && isDeepStrictEqual(output, apart[1 - index]),
  );
  ensure(!swapped, `Run at once, one of ${show(world.input)} and ${show(other)} gets the other's result.`);
}

export function sandboxChecks(tool: Sandboxed): SandboxChecks {
  const { subject, sandbox, executor } = tool;
  const { name, policy, writes, newest } = subject;
  const { class: kind, resend, assumed } = policy.idempotency;
  const successes: readonly SuccessCase[] =
    sandbox.succeeds ?? examplesOf(newest).map((input) => ({ input }));
  const failures = Object.entries(sandbox.fails ?? {}).filter(
    (entry): entry is [string, SandboxCase] => !!entry[1],
  );
  const inEach =
    (cases: readonly SandboxCase[], judge: (world: World, seed: number) => Promise<unknown>): Check =>
    async ({ seed }) => {
      if (cases.length === 0) throw new Untried("the sandbox has no call that succeeds");
      for (const given of cases) await World.with(tool, given, (world) => judge(world, seed));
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

  // A resend may come from a later call in another task, so only the key is the same.
  const sendAgain = async (world: World): Promise<Ending> => {
    outputOf(await world.direct("run"), world);
    world.startAnotherCall({ taskId: "another", idempotencyKey: world.idempotencyKey });
    return world.unchangedBy(
      () => world.direct("run"),
      "A second run under the same key changed the world again.",
    );
  };
  const honoursKey = inEach(successes, async (world) => outputOf(await sendAgain(world), world));
  const isIdempotent = inEach(successes, async (world) => {
    await sendAgain(world);
    world.startAnotherCall();
    await world.unchangedBy(
      () => world.direct("run"),
      `A run under a new key changed the world again. If a repeat of ${name} is safe only through its key, make it a non_idempotent_write with \`resend: true\`.`,
    );
  });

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
      const message = `The world changed although the call ended in ${code}.`;
      const gated = (): Promise<void> =>
        world.gated(seed, async (task, stage) => {
          const call = await task.call(callOf(world), APPROVE);
          ensureEnds(call, `${call.state === "rejected" ? "rejected" : "failed"} ${code}`, world, stage);
        });
      await world.unchangedBy(gated, message);
      if (!executor.check) return;
      // The state may arise after `check` has passed. Then `run` meets it, and its `fail` must be as true.
      const before = await world.snapshot();
      const ending = await world.direct("run").catch(() => undefined);
      if (ending && "failed" in ending) ensureSame(await world.snapshot(), before, message);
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

  const [first, second] = successes.filter(
    ({ input, arrange, principal }) => typeof input !== "function" && !arrange && !principal,
  );
  const overlaps = !writes && policy.parallel && first && second;
  const everyCase = [...successes, ...failures.map(([, given]) => given)];
  const when = (applies: unknown, check: Check): Check | undefined => (applies ? check : undefined);
  return {
    succeeds,
    readsOnly: when(
      !writes,
      inEach(successes, (world) => world.unchangedBy(() => world.direct("run"), "A read changed the world.")),
    ),
    keepsCallsApart: overlaps
      ? inEach([first], (world) =>
          judgeOverlap(tool, world, applyDefaults(newest.input, second.input as Json)),
        )
      : undefined,
    isIdempotent: when(kind === "idempotent_write", isIdempotent),
    honoursKey: when(resend, honoursKey),
    survivesLostResponse: when(writes && kind !== "repeatable_write", survivesLostResponse),
    checkChangesNothing: when(
      executor.check,
      inEach(everyCase, (world) =>
        world.unchangedBy(() => world.direct("check"), "`check` changed the world."),
      ),
    ),
    reconcileIsTruthful: when(
      writes && executor.reconcile,
      inEach(successes, (world) => judgeReconcile(tool, world)),
    ),
    fails,
    upgradesAsMeant: when(sandbox.upgrades?.length, upgradesAsMeant),
  };
}
