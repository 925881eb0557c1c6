import { AssertionError } from "node:assert";
import { setTimeout as sleep } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import type { ExecutorContext, Principal } from "../../core/executor.js";
import { type Json, partAt } from "../../core/json.js";
import { applyDefaults } from "../../values/defaults.js";
import { testContext } from "../context.js";
import { leavesOf } from "../scenario/leaks.js";
import { play } from "../scenario/scenario.js";
import type { ScenarioTask, Stage } from "../scenario/types.js";
import { type Answer, answerOf } from "./answer.js";
import type { SandboxCase } from "./sandbox.js";
import type { Sandboxed } from "./sandboxed.js";
import { ensureVisible } from "./snapshot.js";
import { alone, ensure, show, vouchFor } from "./subject.js";

const MAX_TIMER_MS = 2 ** 31 - 1;

/** What sets one call apart. Whatever is left out is new, or the case's own. */
export interface CallOptions extends Partial<Omit<ExecutorContext, "fail" | "context" | "attach">> {
  input?: Json;
  /** As in a resend. */
  skipsCheck?: boolean;
}

export function ensureSame(actual: unknown, expected: unknown, message: string): void {
  if (!isDeepStrictEqual(actual, expected))
    throw new AssertionError({ message, actual, expected, operator: "deepStrictEqual" });
}

/** A sandbox that is set up, with one case's call ready to be made. */
export class World {
  readonly context: unknown;
  readonly principal: Principal;
  readonly #tool: Sandboxed;
  input: Json;
  /** When a call that has no signal of its own is aborted. A varied input may ask for long work. */
  patienceMs = MAX_TIMER_MS;

  /** Tears the world down whatever happens in it. Two are never open at once: they may share a database. */
  static async with<Result>(
    tool: Sandboxed,
    given: SandboxCase,
    use: (world: World) => Promise<Result>,
  ): Promise<Result> {
    const { sandbox, subject } = tool;
    const context = await sandbox.setUp();
    try {
      await given.arrange?.(context);
      const input = JSON.parse(
        JSON.stringify(typeof given.input === "function" ? await given.input(context) : given.input),
      );
      ensure(subject.newest.input.accepts(input), `The contract refuses the sandbox's input ${show(input)}.`);
      return await use(new World(tool, context, applyDefaults(subject.newest.input, input), given.principal));
    } finally {
      await sandbox.tearDown?.(context);
    }
  }

  private constructor(tool: Sandboxed, context: unknown, input: Json, principal?: Principal) {
    this.#tool = tool;
    this.context = context;
    this.input = input;
    this.principal = testContext({ principal: principal ?? tool.sandbox.principal }).principal;
  }

  /** Throws unless the sandbox's snapshot can tell a change from none. */
  async ensureObservable(): Promise<void> {
    ensureVisible(await this.#tool.sandbox.snapshot(this.context), this.#tool.subject.name);
    ensureSame(await this.snapshot(), await this.snapshot(), "Two snapshots of an untouched world differ.");
  }

  /** A copy, since a sandbox may hand over its live state. A write that was not awaited gets a moment to land. */
  async snapshot(): Promise<unknown> {
    await sleep(0);
    return structuredClone(await this.#tool.sandbox.snapshot(this.context));
  }

  async unchangedBy<Result>(action: () => Promise<Result>, message: string): Promise<Result> {
    const before = await this.snapshot();
    const result = await action();
    ensureSame(await this.snapshot(), before, `${message} Its input: ${show(this.input)}`);
    return result;
  }

  /** A variation of what was the case's input in another world, with the ids that this one has made up. */
  translated(varied: Json, original: Json): Json {
    const ids = new Map<unknown, Json | undefined>();
    for (const [, place] of leavesOf(original)) {
      const [then, now] = [partAt(original, place), partAt(this.input, place)];
      if (then !== now && typeof then === typeof now) ids.set(then, now);
    }
    if (ids.size === 0) return varied;
    const input = JSON.parse(JSON.stringify(varied), (_key, part) => ids.get(part) ?? part);
    return this.#tool.subject.newest.input.accepts(input) ? input : this.input;
  }

  ctx(options: CallOptions = {}): ExecutorContext {
    return testContext({ ...options, principal: options.principal ?? this.principal, context: this.context });
  }

  /** Calls the executor with no gateway in between. */
  async call(options: CallOptions = {}): Promise<Answer> {
    const { input = this.input, skipsCheck } = options;
    const filled = applyDefaults(this.#tool.subject.newest.input, input);
    const controller = new AbortController();
    const timer = setTimeout(() => controller.abort(), this.patienceMs);
    const answer = await answerOf(
      this.#tool,
      filled,
      this.ctx({ signal: controller.signal, ...options }),
      skipsCheck,
    );
    clearTimeout(timer);
    return controller.signal.aborted ? { fault: { kind: "slow", text: "was too slow to wait for" } } : answer;
  }

  /** The same, and whether the snapshot changed. */
  async watch(options?: CallOptions): Promise<Answer & { changed: boolean }> {
    const before = await this.snapshot();
    const answer = await this.call(options);
    return { ...answer, changed: !isDeepStrictEqual(await this.snapshot(), before) };
  }

  /** The real executor behind a real gateway, under the invariants. */
  gated<Result>(
    seed: number,
    script: (task: ScenarioTask, stage: Stage) => Promise<Result>,
  ): Promise<Result> {
    const { subject, sandbox, executor, known } = this.#tool;
    const options = {
      tools: alone(subject),
      executors: { [subject.name]: executor },
      context: this.context,
      principal: this.principal,
      snapshot: () => sandbox.snapshot(this.context),
      secrets: sandbox.secrets,
      seed,
    };
    const vouched = vouchFor(subject.newest.input, this.input);
    return play(options, async (stage) => script(await stage.task({ known: vouched }), stage), { known });
  }
}
