import type { Json } from "../../../runtime/core/json.js";
import type { Provider } from "../../../runtime/core/wire.js";
import type { CallResult } from "../../../runtime/gateway/api/index.js";
import type { ModelProvider } from "../../../runtime/providers/types.js";
import { play } from "../../../runtime/testing/scenario/scenario.js";
import { madeUpOutput } from "../../../runtime/testing/scenario/stand-in.js";
import type {
  ScenarioOptions,
  ScenarioTask,
  ScenarioTaskOptions,
  Stage,
} from "../../../runtime/testing/scenario/types.js";
import {
  alone,
  ensure,
  outcomeOf,
  type Subject,
  shuffled,
  type Trial,
  Untried,
  validInput,
  vouchFor,
} from "../../../runtime/testing/suite/subject.js";
import { applyDefaults } from "../../../runtime/values/defaults.js";
import { seededRandom } from "../../../runtime/values/random.js";

/** Tools with one policy take the same way through the gateway, so beyond this many, one of each will do. */
const ENOUGH = 12;

/** A tool that a stand-in can play, with a call that is valid. */
export interface Actor {
  subject: Subject;
  name: string;
  call: { tool: string; input: Json };
  output: Json;
  known: string[];
}

/** A stage with some tools on it, on one of the project's providers. */
export interface Scene extends Stage {
  provider: Provider;
  /** A task on that provider, whose `x-from` values are vouched for. */
  open(options?: ScenarioTaskOptions): Promise<ScenarioTask>;
}

export function actorOf(subject: Subject, input: Json, output: Json): Actor {
  const { name, newest } = subject;
  const known = vouchFor(newest.input, applyDefaults(newest.input, input));
  return { subject, name, call: { tool: name, input }, output, known };
}

/** The project's tools, as the tests of the protocol draw on them. */
export class Cast {
  readonly #subjects: readonly Subject[];
  readonly #actors = new Map<Subject, Actor | undefined>();

  constructor(subjects: readonly Subject[]) {
    this.#subjects = subjects;
  }

  get providers(): Provider[] {
    return this.#subjects[0]?.providers ?? [];
  }

  /** The providers that have responses. */
  models(): ModelProvider[] {
    const models = this.providers.filter((provider) => provider !== "mcp");
    if (models.length > 0 || this.#subjects.length === 0) return models;
    throw new Untried("the project is compiled for no provider that has responses");
  }

  /** Undefined if no valid input or output can be made up for it. */
  actor(name: string): Actor | undefined {
    const subject = this.#subjects.find((candidate) => candidate.name === name);
    if (!subject || this.#actors.has(subject)) return subject && this.#actors.get(subject);
    const input = validInput(subject.newest);
    const output = madeUpOutput(subject, seededRandom(1));
    const actor = input === undefined || output === undefined ? undefined : actorOf(subject, input, output);
    this.#actors.set(subject, actor);
    return actor;
  }

  /** At least one tool that fits, and one of each policy. With `all`, every one. `needed` says what fits. */
  pick(
    { random }: Trial,
    needed = "tool",
    fits = (_subject: Subject): unknown => true,
    all = false,
  ): [Actor, ...Actor[]] {
    const fitting = shuffled(this.#subjects.filter(fits), random);
    if (fitting.length === 0) throw new Untried(`the project has no ${needed}`);
    const policies = new Set<string>();
    const actors: Actor[] = [];
    for (const { name, policy } of fitting) {
      const { key, statusTool, ...idempotency } = policy.idempotency;
      const traits = JSON.stringify([idempotency, !key, !statusTool, policy.approval, policy.parallel]);
      const actor = (all || actors.length < ENOUGH || !policies.has(traits)) && this.actor(name);
      if (!actor) continue;
      actors.push(actor);
      policies.add(traits);
    }
    const [first, ...others] = actors;
    if (!first) throw new Untried(`no valid call can be made up for any ${needed}; add an example`);
    return [first, ...others];
  }

  async stage(
    { seed, random }: Trial,
    actors: readonly Actor[],
    options: Partial<ScenarioOptions>,
    script: (scene: Scene) => Promise<void>,
  ): Promise<void> {
    const tools = Object.assign({}, ...actors.map(({ subject }) => alone(subject)), options.tools);
    const standIns = Object.fromEntries(actors.map(({ name, output }) => [name, { run: () => output }]));
    const provider = random.pick(this.providers);
    const known = actors.flatMap((actor) => actor.known);
    await play({ ...options, tools, executors: { ...standIns, ...options.executors }, seed }, (stage) =>
      script(
        Object.assign(stage, {
          provider,
          open: (given?: ScenarioTaskOptions) => stage.task({ provider, known, ...given }),
        }),
      ),
    );
  }

  /** Plays the script once for each actor, on a stage of its own. */
  async each(
    trial: Trial,
    actors: readonly Actor[],
    script: (scene: Scene, actor: Actor) => Promise<void>,
  ): Promise<void> {
    for (const actor of actors) await this.stage(trial, [actor], {}, (scene) => script(scene, actor));
  }
}

export { APPROVE, UNSETTLED } from "../../../runtime/testing/suite/subject.js";

export const REPLAYED = "succeeded replayed";
export const IN_DOUBT = "rejected CONFIRM_REPEAT";

export function ensureOutcome(call: CallResult | undefined, expected: string, what: string): asserts call {
  ensure(
    outcomeOf(call) === expected,
    () => `${what} should be "${expected}", but is "${outcomeOf(call)}": ${call?.result}`,
  );
}
