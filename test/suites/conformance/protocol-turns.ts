import { setImmediate as nextTurn } from "node:timers/promises";
import { DEFAULT_BUDGET, DEFAULT_LIMITS } from "../../../runtime/gateway/api/settings.js";
import { LedgerRefusal } from "../../../runtime/ledger/operations.js";
import { madeUpOutput } from "../../../runtime/testing/scenario/stand-in.js";
import { alone, ensure, outcomeOf, shuffled, type Trial } from "../../../runtime/testing/suite/subject.js";
import { APPROVE, type Cast, ensureOutcome } from "./cast.js";

const UNKNOWN = { name: "a tool that no contract declares" };

export async function cutStreams(cast: Cast, trial: Trial): Promise<void> {
  const actors = cast.pick(trial);
  for (const provider of cast.models()) {
    const actor = trial.random.pick(actors);
    await cast.stage(trial, [actor], {}, async (scene) => {
      const calls = [actor.call, actor.call];
      const chunk = Math.max(4, JSON.stringify(actor.call.input).length >> 1);
      for (const end of ["cut-off", "incomplete"] as const) {
        const turn = await (await scene.open({ provider })).send(calls, {
          end,
          stream: { chunk },
          approve: true,
        });
        for (const call of turn.calls)
          ensure(call.state === "rejected", `On ${provider}, a call that is ${end} is ${call.state}.`);
      }
      for (const events of [1, 2, 3, 4, 5, 6]) {
        const task = await scene.open({ provider });
        await task.send(calls, { end: "incomplete", stream: { chunk, events }, approve: true });
      }
      ensure(
        scene.runs.length === 0,
        `On ${provider}, ${actor.name} ran although its response had not ended.`,
      );
      const whole = await (await scene.open({ provider })).call(actor.call, {
        stream: { chunk },
        approve: true,
      });
      ensureOutcome(whole, "succeeded", `On ${provider}, a whole stream's call to ${actor.name}`);
    });
  }
}

export async function brokenArguments(cast: Cast, trial: Trial): Promise<void> {
  const [actor] = cast.pick(trial);
  const texts = {
    INVALID_JSON: "{'a': 1}",
    ARGUMENTS_CUT_OFF: JSON.stringify(actor.call.input).slice(0, -1),
    ARGUMENTS_TOO_LARGE: JSON.stringify({ text: "a".repeat(DEFAULT_LIMITS.argumentBytes) }),
  };
  await cast.each(trial, [actor], async (scene) => {
    for (const [code, text] of Object.entries(texts)) {
      const call = await (await scene.task()).call({ name: actor.name, arguments: text });
      ensureOutcome(call, `rejected ${code}`, `A call to ${actor.name}`);
    }
    ensure(scene.runs.length === 0, `${actor.name} ran on arguments that could not be read.`);
  });
}

export async function unknownNames(cast: Cast, trial: Trial): Promise<void> {
  const [actor] = cast.pick(trial);
  await cast.each(trial, [actor], async (scene) => {
    for (const provider of cast.providers) {
      const task = await scene.open({ provider, principal: { id: provider } });
      const turn = await task.send([UNKNOWN, actor.call], APPROVE);
      ensureOutcome(turn.calls[0], "rejected UNKNOWN_TOOL", `On ${provider}, a call to an unknown tool`);
      ensure(
        turn.calls[1]?.state === "succeeded",
        `On ${provider}, the call beside it is "${outcomeOf(turn.calls[1])}".`,
      );
      const hidden = await (await scene.open({ provider, tools: [] })).call(actor.call);
      ensureOutcome(
        hidden,
        "rejected UNKNOWN_TOOL",
        `On ${provider}, a call to a tool that the task leaves out`,
      );
      // The invariants see to it that each of these gets an id and a result of its own.
      if (provider !== "mcp") await task.send(["", "same", "same"].map((id) => ({ ...UNKNOWN, id })));
    }
    for (const decide of [
      () => scene.approve("unknown"),
      () => scene.settle("unknown", { state: "failed" }),
    ]) {
      const refusal = await decide().catch((error: unknown) => error);
      ensure(refusal instanceof LedgerRefusal, "A decision about an unknown id was not refused.");
    }
  });
}

export async function policies(cast: Cast, trial: Trial): Promise<void> {
  const [actor] = cast.pick(trial);
  const { name, call } = actor;
  for (const provider of cast.models()) {
    await cast.each(trial, [actor], async (scene) => {
      const none = await scene.open({ provider, policy: "none" });
      ensureOutcome(await none.call(call), "rejected TOOLS_NOT_ALLOWED", 'Under "none", a call');
      const auto = await scene.open({ provider });
      ensure(
        (await auto.send([])).next === "done",
        'Under "auto", an answer without a call does not end the task.',
      );

      const policy = { require: [name] };
      const idle = await scene.open({ provider, policy });
      ensure((await idle.send([])).next === "continue", `The model is not reminded of ${name}.`);
      ensure(
        (await idle.send([])).stop?.code === "REQUIRED_TOOL_MISSING",
        `A task that never calls ${name} goes on.`,
      );
      const willing = await scene.open({ provider, policy });
      ensureOutcome(await willing.call(call, APPROVE), "succeeded", `The required call to ${name}`);
      ensure((await willing.send([])).next === "done", `The task does not end although ${name} was called.`);
    });
  }
}

export async function correlation(cast: Cast, trial: Trial): Promise<void> {
  const { random } = trial;
  const actors = cast.pick(trial).slice(0, 4);
  // Each call has an output of its own, and they end in another order than they began.
  const executors = Object.fromEntries(
    actors.map(({ name, subject }) => {
      const run = async (): Promise<unknown> => {
        for (let turns = random.integer(0, 3); turns > 0; turns--) await nextTurn();
        return madeUpOutput(subject, random, "random");
      };
      return [name, { run }];
    }),
  );
  for (const provider of cast.providers) {
    await cast.stage(trial, actors, { executors }, async (scene) => {
      const planned = shuffled(actors, random).flatMap(({ call, subject }) =>
        subject.writes ? [call] : [call, call, call],
      );
      const { calls } = await (await scene.open({ provider })).send(planned, APPROVE);
      for (const [index, { tool }] of planned.entries()) {
        const call = calls[index];
        ensure(
          call?.tool === tool && call.state === "succeeded",
          `On ${provider}, call ${index} to ${tool} got ${call?.result}`,
        );
      }
    });
  }
}

export async function declaredOrder(cast: Cast, trial: Trial): Promise<void> {
  for (const actor of cast.pick(
    trial,
    "tool with `dependsOn`",
    ({ policy }) => policy.dependsOn.length,
    true,
  )) {
    const { name, call, subject } = actor;
    for (const dependency of subject.policy.dependsOn) {
      for (const other of dependency.tools) {
        const first = cast.actor(other);
        if (!first) {
          trial.note(`${name} after ${other}, for which no valid call can be made up`);
          continue;
        }
        const tools = alone(subject, { dependsOn: [dependency] });
        await cast.stage(trial, [actor, first], { tools }, async (scene) => {
          const early = await (await scene.open({ principal: { id: "early" } })).call(call, APPROVE);
          ensureOutcome(
            early,
            dependency.required ? "rejected PREREQUISITE_MISSING" : "succeeded",
            `${name} without ${other}`,
          );

          const before = scene.runs.length;
          const turn = await (await scene.open()).send([call, first.call], APPROVE);
          ensureOutcome(turn.calls[0], "succeeded", `${name}, sent before ${other},`);
          // After an approval the turn is delivered again, and its reads run again.
          const order = scene.runs.slice(before).map(({ tool }) => tool);
          ensure(
            order[0] === other && order.at(-1) === name,
            `${name} should run after ${other}, but the order is ${order}.`,
          );

          await scene.disable(other);
          const broken = await (await scene.open({ principal: { id: "unlucky" } })).send(
            [call, first.call],
            APPROVE,
          );
          ensureOutcome(
            broken.calls[0],
            // The kill switch may be lifted, so a write that it stops holds back the turn's later ones.
            subject.writes && first.subject.writes ? "rejected NOT_RUN" : "rejected PREREQUISITE_FAILED",
            `${name}, when ${other} does not succeed,`,
          );
        });
      }
    }
  }
}

export async function budgets(cast: Cast, trial: Trial): Promise<void> {
  const [actor] = cast.pick(trial);
  const { repairs, durationMs } = DEFAULT_BUDGET;
  await cast.each(trial, [actor], async (scene) => {
    const stopsWith = async (code: string, most: number, names: (turn: number) => string): Promise<void> => {
      const task = await scene.open({ id: code });
      for (let turn = 0; turn < most && !task.stop; turn++) await task.call({ name: names(turn) });
      ensure(
        task.stop?.code === code,
        `After ${most} bad turns the task should stop with ${code}, not ${task.stop?.code}.`,
      );
      ensureOutcome(await task.call(actor.call), "rejected TASK_STOPPED", "A valid call in a stopped task");
    };
    await stopsWith("REPEATED_ERROR", 2, () => UNKNOWN.name);
    await stopsWith("BUDGET_EXHAUSTED", repairs + 1, (turn) => `${UNKNOWN.name} ${turn}`);
    const late = await scene.open();
    scene.clock.advance(durationMs + 1);
    await late.call(actor.call);
    ensure(
      late.stop?.code === "DEADLINE_EXCEEDED" && scene.runs.length === 0,
      "A task goes on past its deadline.",
    );
    const restarted = await scene.open({ id: "BUDGET_EXHAUSTED", restart: "again" });
    ensureOutcome(await restarted.call(actor.call, APPROVE), "succeeded", "A valid call after a restart");
  });
}
