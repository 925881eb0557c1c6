import { setImmediate as nextTurn } from "node:timers/promises";
import type { Json } from "../../core/json.js";
import { canonicalJson } from "../../values/canonical.js";
import { applyDefaults } from "../../values/defaults.js";
import { valuesAt } from "../../values/path.js";
import type { PlayedTurn } from "../scenario/types.js";
import { type Actor, APPROVE, type Cast } from "./cast.js";
import { slotsOf, validInputs } from "./slots.js";
import { alone, ensure, ensureOutcome, type Trial, vouchFor } from "./subject.js";
import { boundaryCases } from "./valid-cases.js";

const REPLAYED = "succeeded replayed";

const writers = (cast: Cast, trial: Trial): Actor[] =>
  cast.pick(trial, "tool that writes", ({ writes }) => writes);

/** An input with the same key as the actor's, and something else changed. */
function reworded({ subject: { newest }, call }: Actor, { random }: Trial): Json | undefined {
  const { input: validator, key } = newest;
  const filled = (input: Json): Json => applyDefaults(validator, input);
  const keyOf = (input: Json): string =>
    canonicalJson(key?.map((steps) => valuesAt(filled(input), steps)) ?? null);
  return boundaryCases(validator, slotsOf(validator, [call.input]), random)
    .map(({ input }) => filled(input))
    .find(
      (input) =>
        keyOf(input) === keyOf(call.input) && canonicalJson(input) !== canonicalJson(filled(call.input)),
    );
}

export async function repeatedDelivery(cast: Cast, trial: Trial): Promise<void> {
  await cast.each(trial, writers(cast, trial), async (scene, actor) => {
    const { name, call, subject } = actor;
    const { scope, key } = subject.policy.idempotency;
    const task = await scene.open();
    const first = await task.send([call], APPROVE);
    ensureOutcome(first.calls[0], "succeeded", `A call to ${name}`);
    const [again] = (await first.again()).calls;
    ensureOutcome(again, REPLAYED, `The same response again, with a call to ${name},`);
    ensure(
      again.result === first.calls[0].result && scene.runs.length === 1,
      `${name} ran again for the same response.`,
    );

    const other = key && scope !== "call" ? reworded(actor, trial) : undefined;
    if (other !== undefined) {
      const known = vouchFor(subject.newest.input, other);
      const conflict = await (await scene.open({ id: scene.runs[0]?.taskId, known })).call({
        tool: name,
        input: other,
      });
      ensureOutcome(conflict, "rejected CONFLICT", `${name} with the same key and other arguments`);
    }
    const repeats = [
      ["in the same task", scope !== "call", task],
      ["in a new task", scope === "conversation" || scope === "principal", await scene.open()],
      ["in a new conversation", scope === "principal", await scene.open({ conversation: "another" })],
      ["for another principal", false, await scene.open({ principal: { id: "another" } })],
    ] as const;
    for (const [where, isDuplicate, repeater] of repeats)
      ensureOutcome(
        await repeater.call(call, APPROVE),
        isDuplicate ? REPLAYED : "succeeded",
        `${name} again ${where}`,
      );
  });
}

export async function lostResponses(cast: Cast, trial: Trial): Promise<void> {
  await cast.each(trial, writers(cast, trial), async (scene, { name, call, subject, output }) => {
    const task = await scene.open();
    scene.loseResponse(name);
    const lost = await task.call(call, APPROVE);
    ensureOutcome(lost, "outcome_unknown OUTCOME_UNKNOWN", `A call to ${name} whose response is lost`);
    const retry = await task.call(call, APPROVE);
    if (subject.policy.idempotency.class === "idempotent_write") {
      ensureOutcome(retry, "succeeded", `The same call to ${name} again`);
      const [first, second] = scene.runs;
      ensure(first?.idempotencyKey === second?.idempotencyKey, `${name} ran again under another key.`);
      return;
    }
    ensureOutcome(retry, "rejected OUTCOME_UNKNOWN", `The same call to ${name} again`);
    await scene.settle(lost.unknownWrite ?? "", { state: "succeeded", output });
    ensureOutcome(
      await (await scene.open()).call(call, APPROVE),
      REPLAYED,
      `${name}, once it is known to have succeeded,`,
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
      { tools: alone(subject, { timeoutMs: 1 }), executors: { [name]: { run } } },
      async (scene) => {
        const task = await scene.open();
        const slow = await task.send([call], APPROVE);
        ensureOutcome(slow.calls[0], "outcome_unknown OUTCOME_UNKNOWN", `A call to ${name} that times out`);
        finish();
        await nextTurn();
        ensureOutcome(
          (await slow.again()).calls[0],
          REPLAYED,
          `The same call, once ${name} has answered late,`,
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
  const authorize = (): "allow" | "ask" | "deny" =>
    random.chance(0.8) ? "allow" : random.pick(["ask", "ask", "deny"] as const);
  for (const provider of cast.providers) {
    // One at a time, since `authorize` here gives equal calls different answers.
    await cast.stage(trial, actors, { authorize, limits: { parallelCalls: 1 } }, async (scene) => {
      const turns: PlayedTurn[] = [];
      let task = await scene.open({ provider, known });
      for (let step = 0; step < TURNS; step++) {
        if (task.stop || random.chance(0.2))
          task = await scene.open({ provider, known, conversation: random.pick(["one", "two"]) });
        if (random.chance(0.2)) scene.loseResponse(random.pick(actors).name);
        const planned = Array.from(
          { length: random.integer(1, LARGEST_TURN) },
          () => random.pick(calls).call,
        );
        const redeliver = turns.length > 0 && random.chance(0.3);
        const turn = await (redeliver ? random.pick(turns).again() : task.send(planned));
        turns.push(turn);
        for (const { approval } of turn.calls) {
          if (!approval) continue;
          await (random.chance(0.8) ? scene.approve(approval.id) : scene.deny(approval.id));
          await turn.again();
        }
      }
    });
  }
}
