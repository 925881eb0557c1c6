import { AssertionError } from "node:assert";
import { setTimeout as sleep } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import type { ExecutorContext, Principal } from "../../core/executor.js";
import type { Json } from "../../core/json.js";
import type { AnyExecutor } from "../../gateway/tools/catalogue.js";
import { applyDefaults } from "../../values/defaults.js";
import { ExecutorFailure, testContext } from "../context.js";
import type { Exchange } from "../scenario/leaks.js";
import { play } from "../scenario/scenario.js";
import type { ScenarioTask, Stage } from "../scenario/types.js";
import type { Sandbox, SandboxCase } from "./sandbox.js";
import { ensureVisible } from "./snapshot.js";
import { alone, ensure, type Subject, show, vouchFor } from "./subject.js";

/** A tool that has opted in. */
export interface Sandboxed {
  subject: Subject;
  sandbox: Sandbox;
  executor: AnyExecutor;
  /** Values from all the sandboxes and examples: the secret that one tool is sent, another may look up. */
  known: readonly Exchange[];
}

export type Ending = { returned: unknown } | { failed: string };

export function ensureSame(actual: unknown, expected: unknown, message: string): void {
  if (!isDeepStrictEqual(actual, expected))
    throw new AssertionError({ message, actual, expected, operator: "deepStrictEqual" });
}

/** A sandbox that is set up, with one case's call ready to be made. */
export class World {
  readonly context: unknown;
  readonly input: Json;
  readonly #tool: Sandboxed;
  readonly #principal: Principal | undefined;
  #ctx: ExecutorContext;

  /** Tears the world down whatever happens in it. */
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
      const world = new World(tool, context, applyDefaults(subject.newest.input, input), given.principal);
      ensureVisible(await sandbox.snapshot(context), subject.name);
      ensureSame(
        await world.snapshot(),
        await world.snapshot(),
        "Two snapshots of an untouched world differ.",
      );
      return await use(world);
    } finally {
      await sandbox.tearDown?.(context);
    }
  }

  private constructor(tool: Sandboxed, context: unknown, input: Json, principal?: Principal) {
    this.#tool = tool;
    this.context = context;
    this.input = input;
    this.#principal = principal ?? tool.sandbox.principal;
    this.#ctx = testContext({ context, principal: this.#principal });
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

  /** From now on, direct calls have a new call id and a new key, unless `ids` gives them. */
  startAnotherCall(
    ids: Partial<Pick<ExecutorContext, "conversationId" | "taskId" | "idempotencyKey">> = {},
  ): void {
    this.#ctx = testContext({ context: this.context, principal: this.#principal, ...ids });
  }

  get idempotencyKey(): string {
    return this.#ctx.idempotencyKey;
  }

  /** Calls the executor with no gateway in between, under the action's idempotency key. */
  async direct(member: "run" | "check" | "reconcile", input: Json = this.input): Promise<Ending> {
    try {
      return { returned: await this.#tool.executor[member]?.(structuredClone(input), this.#ctx) };
    } catch (error) {
      if (error instanceof ExecutorFailure) return { failed: error.code };
      throw error;
    }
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
      principal: this.#principal,
      snapshot: () => sandbox.snapshot(this.context),
      secrets: sandbox.secrets,
      seed,
    };
    const vouched = vouchFor(subject.newest.input, this.input);
    return play(options, async (stage) => script(await stage.task({ known: vouched }), stage), { known });
  }
}
