import { once } from "node:events";
import type { Json } from "../../../runtime/core/json.js";
import { DEFAULT_LIMITS } from "../../../runtime/gateway/api/settings.js";
import type { AnyExecutor } from "../../../runtime/gateway/tools/catalogue.js";
import { type Action, actionOf } from "../../../runtime/testing/scenario/effects.js";
import type { ScenarioTask } from "../../../runtime/testing/scenario/types.js";
import { slotsOf, validInputs } from "../../../runtime/testing/suite/slots.js";
import {
  alone,
  ensure,
  type Subject,
  type Trial,
  Untried,
  vouchFor,
} from "../../../runtime/testing/suite/subject.js";
import { boundaryCases } from "../../../runtime/testing/suite/valid-cases.js";
import { canonicalJson } from "../../../runtime/values/canonical.js";
import { applyDefaults } from "../../../runtime/values/defaults.js";
import {
  type Actor,
  APPROVE,
  actorOf,
  type Cast,
  ensureOutcome,
  IN_DOUBT,
  REPLAYED,
  type Scene,
  UNSETTLED,
} from "./cast.js";

// What a new call gets that repeats a success: one test for each rule.

const isRepeatable = ({ policy }: Subject): boolean => policy.idempotency.class === "repeatable_write";

/** Calls whose repeats fall under a rule. With an optional `key`, the input decides which. */
function actorsWhoseRepeat(repeat: Action["repeat"], needed: string, cast: Cast, trial: Trial): Actor[] {
  const actors = cast
    .pick(trial, needed, (subject) => subject.writes && !isRepeatable(subject))
    .flatMap(({ subject, call, output }) => {
      const input = [
        call.input,
        ...(subject.newest.key ? validInputs(subject.newest, trial.random) : []),
      ].find((one) => actionOf(subject, applyDefaults(subject.newest.input, one)).repeat === repeat);
      return input === undefined ? [] : actorOf(subject, input, output);
    });
  if (actors.length === 0) throw new Untried(`the project has no ${needed}`);
  return actors;
}

function ensureNewKeys({ runs }: Scene, name: string, count: number): void {
  const keys = new Set(runs.filter(({ tool }) => tool === name).map((run) => run.idempotencyKey));
  ensure(keys.size === count, `${name} should have run under ${count} keys, but ran under ${keys.size}.`);
}

export async function idempotentRepeats(cast: Cast, trial: Trial): Promise<void> {
  const actors = actorsWhoseRepeat("runs", "idempotent write, and none with `scope: call`", cast, trial);
  await cast.each(trial, actors, async (scene, { name, call }) => {
    const task = await scene.open();
    for (const caller of [task, task, await scene.open()])
      ensureOutcome(await caller.call(call, APPROVE), "succeeded", `Each call to ${name}`);
    ensureNewKeys(scene, name, 3);
  });
}

export async function repeatableRepeats(cast: Cast, trial: Trial): Promise<void> {
  for (const actor of cast.pick(trial, "repeatable write", isRepeatable)) {
    const { name, call, subject, output } = actor;
    // Each approval would have the turn delivered again.
    await cast.stage(trial, [actor], { tools: alone(subject, { approval: "none" }) }, async (scene) => {
      scene.loseResponse(name);
      const { calls } = await (await scene.open()).send([call, call, call], APPROVE);
      for (const [index, outcome] of [UNSETTLED, "succeeded", "succeeded"].entries())
        ensureOutcome(
          calls[index],
          outcome,
          `Call ${index} to ${name}, of which the first loses its response,`,
        );
      ensureNewKeys(scene, name, 3);
    });

    const controller = new AbortController();
    const run: AnyExecutor["run"] = async (_input, { signal }) => {
      const aborted = once(signal, "abort");
      controller.abort();
      await aborted;
      return output;
    };
    await cast.stage(trial, [actor], { executors: { [name]: { run } } }, async (scene) => {
      const task = await scene.open({ signal: controller.signal });
      ensureOutcome(await task.call(call, APPROVE), "succeeded", `A call to ${name} that ends at the abort`);
    });
  }
}

/** An input with the same key as the actor's, and something else changed. */
function reworded({ subject, call }: Actor, { random }: Trial): Json | undefined {
  const validator = subject.newest.input;
  const own = applyDefaults(validator, call.input);
  const keyOf = (input: Json): string => canonicalJson(actionOf(subject, input).key ?? null);
  return boundaryCases(validator, slotsOf(validator, [call.input]), random)
    .map(({ input }) => applyDefaults(validator, input))
    .find((input) => keyOf(input) === keyOf(own) && canonicalJson(input) !== canonicalJson(own));
}

export async function scopedRepeats(cast: Cast, trial: Trial): Promise<void> {
  const actors = actorsWhoseRepeat("is replayed", "write with a `key` or a wide `scope`", cast, trial);
  await cast.each(trial, actors, async (scene, actor) => {
    const { name, call, subject } = actor;
    const { key, scope } = actionOf(subject, applyDefaults(subject.newest.input, call.input));
    const task = await scene.open({ id: "first" });
    ensureOutcome(await task.call(call, APPROVE), "succeeded", `A call to ${name}`);

    const input = key && reworded(actor, trial);
    if (input !== undefined) {
      const reopened = await scene.open({ id: "first", known: vouchFor(subject.newest.input, input) });
      const conflict = await reopened.call({ tool: name, input });
      ensureOutcome(conflict, "rejected CONFLICT", `${name} with the same key and other arguments`);
    }
    const repeats = [
      ["in the same task", true, task],
      ["in a new task", scope !== "task", await scene.open()],
      ["in a new conversation", scope === "principal", await scene.open({ conversation: "another" })],
      ["for another principal", false, await scene.open({ principal: { id: "another" } })],
    ] as const;
    for (const [where, isInScope, caller] of repeats)
      ensureOutcome(
        await caller.call(call, APPROVE),
        isInScope ? REPLAYED : "succeeded",
        `${name} again ${where}`,
      );
  });
}

export async function keylessRepeats(cast: Cast, trial: Trial): Promise<void> {
  const everyone = cast.pick(trial);
  for (const actor of actorsWhoseRepeat("may be confirmed", "keyless non-idempotent write", cast, trial)) {
    const { name, call } = actor;
    // Any tool can play the other write, since a stand-in runs it.
    const other = everyone.find((candidate) => candidate.name !== name);
    const tools =
      other && alone(other.subject, { idempotency: { class: "idempotent_write", scope: "task" } });
    await cast.stage(trial, other ? [actor, other] : [actor], { tools }, async (scene) => {
      const repeat = async (task: ScenarioTask, when: string, ...outcomes: string[]): Promise<void> => {
        for (const [index, outcome] of outcomes.entries())
          ensureOutcome(await task.call(call, APPROVE), outcome, `Call ${index} to ${name} ${when}`);
      };
      const first = await scene.open();
      await repeat(first, "in a task", "succeeded", REPLAYED);
      if (other) {
        await first.call(other.call, APPROVE);
        await repeat(first, "after another write", IN_DOUBT, "succeeded");
        await first.call(other.call, APPROVE);
        await repeat(first, "once its one confirmation is used", IN_DOUBT, IN_DOUBT);
      } else trial.note(`${name} after another write, since the project has no other tool`);

      const second = await scene.open();
      await repeat(second, "after a task that did not finish", IN_DOUBT, "succeeded");
      await second.send([]);
      // Without responses, the gateway cannot see that a task is done.
      if (scene.provider === "mcp") scene.clock.advance(DEFAULT_LIMITS.duplicateWindowMs);
      await repeat(await scene.open(), "after a task that finished", "succeeded");
      ensureNewKeys(scene, name, other ? 4 : 3);
    });
  }
}
