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
import { changeInWords, ensureVisible } from "./snapshot.js";
import { alone, ensure, show, vouchFor } from "./subject.js";

/** No call is aborted sooner, however short its timeout: the machine may be busy. */
export const PATIENCE_MS = 2000;
/** An aborted call has its timeout to end in, but no more than this. */
const MAX_WAIT_MS = 30_000;
const SLOW: Answer = { fault: { kind: "slow", text: "was too slow to wait for" } };

/** An answer, and the snapshots around it. */
export interface Watched extends Answer {
  before: unknown;
  after: unknown;
  changed: boolean;
}

/** What the promise gives, or undefined if it takes longer than this. */
async function within<Result>(promise: Promise<Result>, ms: number): Promise<Result | undefined> {
  let timer: ReturnType<typeof setTimeout> | undefined;
  const late = new Promise<undefined>((resolve) => {
    timer = setTimeout(() => resolve(undefined), ms);
  });
  return Promise.race([promise, late]).finally(() => clearTimeout(timer));
}

/** What sets one call apart. Whatever is left out is new, or the case's own. */
export interface CallOptions extends Partial<Omit<ExecutorContext, "fail" | "context" | "attach">> {
  input?: Json;
  /** As in a resend. */
  skipsCheck?: boolean;
}

export const IN_ANOTHER_CONVERSATION: CallOptions = { conversationId: "another", taskId: "another" };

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
  patienceMs: number;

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
    this.patienceMs = Math.max(PATIENCE_MS, tool.subject.policy.timeoutMs);
    this.principal = testContext({ principal: principal ?? tool.sandbox.principal }).principal;
  }

  /** Throws unless the sandbox's snapshot can tell a change from none. */
  async ensureObservable(): Promise<void> {
    ensureVisible(await this.#tool.sandbox.snapshot(this.context), this.#tool.subject.name);
    await this.unchangedBy(async () => undefined, "Two snapshots of an untouched world differ");
  }

  /** A copy, since a sandbox may hand over its live state. A write that was not awaited gets a moment to land. */
  async snapshot(): Promise<unknown> {
    await sleep(0);
    return structuredClone(await this.#tool.sandbox.snapshot(this.context));
  }

  async unchangedBy<Result>(action: () => Promise<Result>, message: string): Promise<Result> {
    const before = await this.snapshot();
    const result = await action();
    const after = await this.snapshot();
    ensure(
      isDeepStrictEqual(after, before),
      () => `${message}${changeInWords(before, after)}.\nIts input: ${show(this.input)}`,
    );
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

  /** Calls the executor with no gateway in between. Throws if it hangs, unless the signal is the caller's. */
  async call(options: CallOptions = {}): Promise<Answer> {
    const { name, newest, policy } = this.#tool.subject;
    const input = applyDefaults(newest.input, options.input ?? this.input);
    const controller = new AbortController();
    const ctx = this.ctx({ signal: controller.signal, ...options });
    const call = answerOf(this.#tool, input, ctx, options.skipsCheck);
    const answer = await (options.signal ? call : within(call, this.patienceMs));
    if (answer) return answer;
    controller.abort();
    const ended = await within(call, Math.min(policy.timeoutMs, MAX_WAIT_MS));
    ensure(
      ended || policy.timeoutMs > MAX_WAIT_MS,
      `The executor of ${name} did not answer ${show(input)} within its timeout, nor stop at \`ctx.signal\`. It may wait for a lock that is never released.`,
    );
    return SLOW;
  }

  async watch(options?: CallOptions): Promise<Watched> {
    const before = await this.snapshot();
    const answer = await this.call(options);
    const after = await this.snapshot();
    return { ...answer, before, after, changed: !isDeepStrictEqual(after, before) };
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
