import { setImmediate as nextTurn } from "node:timers/promises";
import type { Json } from "../../../runtime/core/json.js";
import type { Authorization } from "../../../runtime/gateway/api/index.js";
import { actionOf } from "../../../runtime/testing/scenario/effects.js";
import type { PlayedTurn } from "../../../runtime/testing/scenario/types.js";
import { validInputs } from "../../../runtime/testing/suite/slots.js";
import {
  alone,
  ensure,
  outcomeOf,
  type Subject,
  type Trial,
  vouchFor,
} from "../../../runtime/testing/suite/subject.js";
import { applyDefaults } from "../../../runtime/values/defaults.js";
import { type Actor, APPROVE, type Cast, ensureOutcome, IN_DOUBT, REPLAYED, UNSETTLED } from "./cast.js";

const writers = (cast: Cast, trial: Trial): Actor[] =>
  cast.pick(trial, "tool that writes", ({ writes }) => writes);

export async function redeliveries(cast: Cast, trial: Trial): Promise<void> {
  await cast.each(trial, writers(cast, trial), async (scene, { name, call }) => {
    const first = await (await scene.open()).send([call], APPROVE);
    ensureOutcome(first.calls[0], "succeeded", `A call to ${name}`);
    const [again] = (await first.again()).calls;
    ensureOutcome(again, REPLAYED, `The same response again, with a call to ${name},`);
    ensure(
      again.result === first.calls[0].result && scene.runs.length === 1,
      `${name} ran again for the same response.`,
    );
  });
}

const isResent = ({ policy: { idempotency } }: Subject): boolean =>
  idempotency.class === "idempotent_write" || idempotency.resend === true;

export async function resends(cast: Cast, trial: Trial): Promise<void> {
  const actors = cast.pick(trial, "idempotent write, and none with `resend`", isResent);
  await cast.each(trial, actors, async (scene, { name, call, subject }) => {
    const { idempotency, attempts } = subject.policy;
    const task = await scene.open();
    scene.loseResponse(name);
    let result = await task.call(call, APPROVE);
    if (!idempotency.resend || attempts === 1) {
      ensureOutcome(result, UNSETTLED, `A call to ${name} whose response is lost`);
      // With `resend`, the first call's approval stands.
      result = await task.call(call, { approve: !idempotency.resend });
    }
    ensureOutcome(result, "succeeded", `${name}, sent again after its response was lost,`);
    const [first, second, third] = scene.runs.map((run) => run.idempotencyKey);
    ensure(first === second && !third, `${name} should have run twice, under one key.`);
  });
}

export async function lostResponses(cast: Cast, trial: Trial): Promise<void> {
  const blocks = (subject: Subject): boolean =>
    subject.policy.idempotency.class === "non_idempotent_write" && !isResent(subject);
  const actors = cast.pick(trial, "non-idempotent write without `resend`", blocks);
  await cast.each(trial, actors, async (scene, { name, call, subject, output }) => {
    const task = await scene.open();
    scene.loseResponse(name);
    const lost = await task.call(call, APPROVE);
    ensureOutcome(lost, UNSETTLED, `A call to ${name} whose response is lost`);
    ensureOutcome(
      await task.call(call, APPROVE),
      "rejected OUTCOME_UNKNOWN",
      `The same call to ${name} again`,
    );
    await scene.settle(lost.unknownWrite ?? "", { state: "succeeded", output });
    const { key, scope } = actionOf(subject, applyDefaults(subject.newest.input, call.input));
    ensureOutcome(
      await (await scene.open()).call(call, APPROVE),
      key || scope === "conversation" ? REPLAYED : IN_DOUBT,
      `${name} in a new task, once it is known to have succeeded,`,
    );
  });
}

export async function timeouts(cast: Cast, trial: Trial): Promise<void> {
  const byClass = new Map(
    writers(cast, trial).map((actor) => [actor.subject.policy.idempotency.class, actor]),
  );
  for (const actor of byClass.values()) {
    const { name, call, subject, output } = actor;
    let finish = (): void => {};
    const run = (): Promise<Json> =>
      new Promise((resolve) => {
        finish = () => resolve(output);
      });
    await cast.stage(
      trial,
      [actor],
      { tools: alone(subject, { timeoutMs: 1, attempts: 1 }), executors: { [name]: { run } } },
      async (scene) => {
        const task = await scene.open();
        const slow = await task.send([call], APPROVE);
        ensureOutcome(slow.calls[0], UNSETTLED, `A call to ${name} that times out`);
        finish();
        await nextTurn();
        ensureOutcome(
          (await slow.again()).calls[0],
          REPLAYED,
          `The same call, once ${name} has returned late,`,
        );
        ensure(scene.runs.length === 1, `${name} ran again after its timeout.`);
      },
    );
  }
}

const [TURNS, LARGEST_TURN] = [16, 3];

/** Nothing is expected of any one call here. The invariants judge. */
export async function seededConversations(cast: Cast, trial: Trial): Promise<void> {
  const { random } = trial;
  const actors = cast.pick(trial).slice(0, 6);
  const calls = actors.flatMap(({ name, subject: { newest } }) =>
    validInputs(newest, random, 1).map((input) => ({
      call: { tool: name, input },
      known: vouchFor(newest.input, applyDefaults(newest.input, input)),
    })),
  );
  const known = calls.flatMap((one) => one.known);
  const authorize = (): Authorization =>
    random.chance(0.8) ? "allow" : random.pick<Authorization>(["ask", "ask", "deny", { deny: "Not now." }]);
  for (const provider of cast.providers) {
    // One at a time, since `authorize` here gives equal calls different answers.
    await cast.stage(trial, actors, { authorize, limits: { parallelCalls: 1 } }, async (scene) => {
      const turns: PlayedTurn[] = [];
      let planned: Actor["call"][] = [];
      let task = await scene.open({ provider, known });
      for (let step = 0; step < TURNS; step++) {
        if (task.stop || random.chance(0.2))
          task = await scene.open({ provider, known, conversation: random.pick(["one", "two"]) });
        if (random.chance(0.2)) scene.loseResponse(random.pick(actors).name);
        // A model confirms about half of the calls that are in doubt.
        const doubted = planned[turns.at(-1)?.calls.findIndex((call) => outcomeOf(call) === IN_DOUBT) ?? -1];
        planned =
          doubted && random.chance(0.5)
            ? [doubted]
            : Array.from({ length: random.integer(1, LARGEST_TURN) }, () => random.pick(calls).call);
        const redeliver = turns.length > 0 && random.chance(0.3);
        const turn = await (redeliver ? random.pick(turns).again() : task.send(planned));
        turns.push(turn);
        // All are decided first: a redelivery may reject a call that still waits.
        const waiting = new Set(turn.calls.flatMap(({ approval }) => approval?.id ?? []));
        for (const id of waiting) await (random.chance(0.8) ? scene.approve(id) : scene.deny(id));
        if (waiting.size > 0) await turn.again();
      }
    });
  }
}
