import { randomUUID } from "node:crypto";
import { isObject, type Json, partAt } from "../../core/json.js";
import { jsonEqual } from "../../values/canonical.js";
import { applyDefaults } from "../../values/defaults.js";
import { ExecutorFailure } from "../context.js";
import { actionOf } from "../scenario/effects.js";
import { leavesOf } from "../scenario/leaks.js";
import { inWords, judgeOutput, timeless } from "./answer.js";
import { failuresOf, type Sandboxed } from "./sandboxed.js";
import { isIdField } from "./snapshot.js";
import { formsOf, inTime, type Judge, type Start } from "./starts.js";
import { ensure, show } from "./subject.js";
import { type CallOptions, ensureSame, World } from "./world.js";

const FORMS = 20;

/** One action, with the ids that `run` and `reconcile` both get. */
type Action = CallOptions & { input: Json };

const actionWith = (input: Json, task = "test-task"): Action => ({
  input,
  idempotencyKey: randomUUID(),
  callId: randomUUID(),
  conversationId: task,
  taskId: task,
});

async function ask(
  { subject, executor }: Sandboxed,
  world: World,
  action: Action,
): Promise<{ state: string; output?: Json }> {
  const reconcile = async (): Promise<unknown> => {
    try {
      return await executor.reconcile?.(structuredClone(action.input), world.ctx(action));
    } catch (cause) {
      const how = cause instanceof ExecutorFailure ? `failed with ${cause.code}` : `threw ${cause}`;
      throw new Error(`\`reconcile\` must return a state, but for ${show(action.input)} it ${how}.`, {
        cause,
      });
    }
  };
  const answer = await world.unchangedBy(reconcile, "`reconcile` changed the world");
  const state = String(isObject(answer) && answer.state);
  ensure(
    ["succeeded", "failed", "outcome_unknown"].includes(state),
    `\`reconcile\` must return a state, but returned ${show(answer)}.`,
  );
  if (state !== "succeeded") return { state };
  const judged = judgeOutput(subject, (answer as { output?: unknown }).output);
  ensure(!judged.fault, `For ${show(action.input)}, \`reconcile\` ${inWords(judged)}.`);
  return { state, output: judged.output };
}

/** Returns the action's output, if it has taken effect. */
async function judgeAction(tool: Sandboxed, world: World, action: Action): Promise<Json | undefined> {
  const call = show(action.input);
  const early = await ask(tool, world, action);
  const { output, changed } = await world.watch(action);
  // Where nothing was done, no answer is a proven lie.
  if (output === undefined || !changed) return undefined;
  ensure(early.state !== "succeeded", `\`reconcile\` says that ${call} succeeded before it has run.`);
  const late = await ask(tool, world, action);
  ensure(late.state !== "failed", `\`reconcile\` says that ${call} failed after it has committed.`);
  if (late.state === "succeeded")
    ensureSame(
      timeless(late.output),
      timeless(output),
      `For ${call}, \`reconcile\` reports another output than \`run\` gave.`,
    );
  return output;
}

/** A lookup that ignores the key takes one action's record for the other's. A second action need not be possible. */
async function judgeTwoActions(tool: Sandboxed, world: World, other: Json): Promise<void> {
  const { subject } = tool;
  const [first, second] = [
    actionWith(world.input),
    actionWith(applyDefaults(subject.newest.input, other), "another"),
  ];
  const output = await judgeAction(tool, world, first);
  const [earlier, later] = [first, second].map(({ input }) => actionOf(subject, input));
  const isSameAction =
    earlier?.scope === "principal" && jsonEqual(earlier.key ?? first.input, later?.key ?? second.input);
  if (output === undefined || isSameAction || subject.policy.idempotency.class === "idempotent_write") return;
  const next = await judgeAction(tool, world, second);
  if (next === undefined) return;
  const found = await ask(tool, world, first);
  const call = `${show(first.input)}, once ${show(second.input)} has run too`;
  ensure(found.state !== "failed", `\`reconcile\` denies the committed ${call}.`);
  // A balance may rightly be the latest, but an id may not.
  const isTheOthers = [...leavesOf(found.output)].some(
    ([text, place]) =>
      isIdField(place.at(-1)) &&
      text === String(partAt(next, place)) &&
      text !== String(partAt(output, place)),
  );
  ensure(!isTheOthers, `\`reconcile\` gives the later action's ${show(found.output)} for ${call}.`);
}

export function reconcileJudge(tool: Sandboxed): Judge {
  // A lookup by state cannot tell an idempotent write of what is there already from one that has run.
  const varies = tool.subject.policy.idempotency.class !== "idempotent_write";
  return async (starts, trial) => {
    const pairs = [
      ...formsOf(starts, varies ? FORMS : 0, trial).map(([start, input]): [Start, Json, Json] => [
        start,
        input,
        start.input,
      ]),
      ...starts.flatMap((start) =>
        start.others.map((other): [Start, Json, Json] => [start, start.input, other]),
      ),
    ];
    for (const [start, input, other] of inTime(pairs, trial))
      await start.inWorld(
        (world) => judgeTwoActions(tool, world, world.translated(other, start.input)),
        input,
      );

    for (const [code, given] of varies ? failuresOf(tool) : []) {
      await World.with(tool, given, async (world) => {
        const action = actionWith(world.input);
        // During an outage it may throw, which leaves the outcome unknown.
        const stateOf = (): Promise<string> =>
          ask(tool, world, action).then(
            ({ state }) => state,
            () => "outcome_unknown",
          );
        const early = await stateOf();
        const isLie =
          (await world.call({ ...action, skipsCheck: true })).code &&
          early !== "succeeded" &&
          (await stateOf()) === "succeeded";
        ensure(
          !isLie,
          `\`reconcile\` says that ${show(world.input)} succeeded after it has failed with ${code}.`,
        );
      });
    }
  };
}
