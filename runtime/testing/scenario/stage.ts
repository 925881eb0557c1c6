import { writeOutput } from "../../arguments/output.js";
import type { ExecutorContext } from "../../core/executor.js";
import { getOwn, type Json } from "../../core/json.js";
import type { Tool } from "../../core/tool.js";
import type { GatewayEvent } from "../../gateway/api/events.js";
import type {
  CallResult,
  ErrorOrigin,
  Gateway,
  GatewayOptions,
  TaskOptions,
} from "../../gateway/api/index.js";
import { checkTaskOptions } from "../../gateway/api/options.js";
import { createGateway } from "../../gateway/gateway.js";
import { Services, servicesOf } from "../../gateway/state/services.js";
import { openTask } from "../../gateway/task.js";
import type { AnyExecutor, LoadedTool } from "../../gateway/tools/catalogue.js";
import { withConverters } from "../../gateway/tools/shims.js";
import { memoryLedger } from "../../ledger/memory.js";
import { setDisabled } from "../../ledger/switches.js";
import { type Random, seededRandom } from "../../values/random.js";
import { manualClock } from "../clock.js";
import { hasEffect } from "./effects.js";
import { Invariants, type InvariantViolation } from "./invariants.js";
import { type Exchange, findLeak } from "./leaks.js";
import { ScriptedTask } from "./scripted-task.js";
import { seedOfRun } from "./seed.js";
import { madeUpOutput } from "./stand-in.js";
import type {
  KnownOutcome,
  Run,
  ScenarioOptions,
  ScenarioTask,
  ScenarioTaskOptions,
  Stage,
} from "./types.js";

const BY = { by: "scenario" };

export interface Watch {
  /** Values from elsewhere, whose sensitive parts must not leak here either. */
  known?: readonly Exchange[];
  /** False where they are not what is being tested: they take a good part of a call's time. */
  events?: boolean;
}

/** A real gateway on a ledger in memory, with every way in and out of it watched. */
export class WatchedStage implements Stage {
  readonly seed: number;
  readonly clock = manualClock();
  readonly runs: Run[] = [];
  readonly events: GatewayEvent[] = [];
  readonly errors: (ErrorOrigin & { error: unknown })[] = [];
  readonly #options: ScenarioOptions;
  readonly #settings: GatewayOptions;
  readonly #services: Services;
  readonly #gateway: Gateway;
  readonly #invariants: Invariants;
  readonly #random: Random;
  readonly #exchanges: Exchange[];
  readonly #results: CallResult[] = [];
  readonly #losing = new Set<string>();
  #serial = 0;

  constructor(options: ScenarioOptions, { known = [], events = true }: Watch = {}) {
    const { tools, budget, limits, replays, authorize = (): "allow" => "allow" } = options;
    this.#options = options;
    this.#exchanges = [...known];
    this.seed = options.seed ?? seedOfRun();
    this.#random = seededRandom(this.seed);
    this.#invariants = new Invariants(this.seed);
    this.#settings = {
      tools,
      executors: Object.fromEntries(Object.values(tools).map((tool) => [tool.name, this.#watched(tool)])),
      authorize: (request) => {
        const note = this.#invariants.authorizing(request.principal.id, request.tool, request.input as Json);
        note("deny");
        const answer = authorize(request);
        if (typeof answer === "string") note(answer);
        else void Promise.resolve(answer).then(note, () => {});
        return answer;
      },
      ledger: memoryLedger(this.clock),
      onEvent: events ? (event) => this.events.push(event) : undefined,
      onError: (error, origin) => this.errors.push({ ...origin, error }),
      budget,
      limits: { backoffMs: 0, ...limits },
      replays,
    };
    this.#gateway = createGateway(this.#settings);
    this.#services = servicesOf(this.#gateway);
    this.#services.isScenario = true;
  }

  async task({ pinned, ...given }: ScenarioTaskOptions = {}): Promise<ScenarioTask> {
    const { context, principal = { id: "test-principal" } } = this.#options;
    const options: TaskOptions = {
      ...given,
      context,
      conversation: given.conversation ?? "conversation",
      id: given.id ?? `task${++this.#serial}`,
      principal: given.principal ?? principal,
    };
    if (pinned) await this.#showOlder(pinned, options);
    const task = await openTask(this.#services, options);
    const ids = { principal: options.principal.id, conversationId: options.conversation, taskId: options.id };
    const provider = given.provider === "mcp" ? undefined : given.provider;
    const toolOf = (name: string): LoadedTool | undefined => this.#services.catalogue.loaded(name);
    this.#invariants.opened(ids, {
      policy: options.policy,
      tools: checkTaskOptions(options, this.#services.catalogue.tools),
    });
    return new ScriptedTask(task, provider, {
      serial: () => ++this.#serial,
      approve: (id) => this.approve(id),
      watch: (planned, sent) => {
        const noteDoubts = this.#invariants.delivering(ids);
        return (turn) => {
          noteDoubts(turn.calls);
          this.#invariants.answered(ids, sent, turn, provider, toolOf);
          this.#results.push(...turn.calls);
          for (const call of planned) {
            const tool = "tool" in call && toolOf(call.tool);
            if (tool) this.#exchanges.push({ tool, side: "input", value: call.input as Json });
          }
        };
      },
    });
  }

  async approve(id: string): Promise<void> {
    await this.#gateway.approve(id, BY);
    this.#invariants.approved(id);
  }

  deny(id: string): Promise<void> {
    return this.#gateway.deny(id, BY);
  }

  settle(id: string, settlement: KnownOutcome): Promise<void> {
    return this.#gateway.settle(id, { ...settlement, ...BY });
  }

  loseResponse(tool: string): void {
    this.#losing.add(tool);
  }

  async disable(tool: string): Promise<void> {
    await setDisabled(this.#services.ledger, tool, true);
    this.#invariants.disabled.add(tool);
  }

  enable(tool: string): Promise<void> {
    this.#invariants.disabled.delete(tool);
    return setDisabled(this.#services.ledger, tool, false);
  }

  /** Waits for the calls under way, and returns the first invariant that was broken. */
  async close(): Promise<InvariantViolation | undefined> {
    await this.#gateway.close();
    const leak = findLeak({
      exchanges: this.#exchanges,
      declared: this.#options.secrets ?? [],
      exceptions: this.errors.map(({ error }) => error),
      results: this.#results,
      events: this.events,
    });
    if (leak) this.#invariants.broken("no leaked secret", leak);
    return this.#invariants.violations[0];
  }

  /** Opens the task as a process did that had no later versions yet. */
  async #showOlder(pinned: NonNullable<ScenarioTaskOptions["pinned"]>, options: TaskOptions): Promise<void> {
    const tools = { ...this.#options.tools };
    for (const [name, version = 0] of Object.entries(pinned)) {
      const tool = getOwn(tools, name);
      if (!tool?.versions.includes(version))
        throw new TypeError(`There is no version ${version} of ${name}.`);
      tools[name] = { ...tool, versions: tool.versions.filter((kept) => kept <= version) };
    }
    const older = new Services({ ...this.#settings, tools });
    older.isScenario = true;
    await openTask(older, options);
  }

  #watched(entry: Tool): AnyExecutor {
    const given = getOwn(this.#options.executors ?? {}, entry.name) as Partial<AnyExecutor> | undefined;
    return {
      ...withConverters(entry, given),
      check: given?.check?.bind(given),
      reconcile: given?.reconcile?.bind(given),
      run: (input, ctx) =>
        this.#run(this.#services.catalogue.loaded(entry.name) as LoadedTool, given, input, ctx),
    };
  }

  async #run(
    tool: LoadedTool,
    given: Partial<AnyExecutor> | undefined,
    input: unknown,
    ctx: ExecutorContext,
  ): Promise<unknown> {
    const { principal, context, conversationId, taskId, callId, idempotencyKey } = ctx;
    const copy: Json = JSON.parse(JSON.stringify(input));
    const run = {
      tool: tool.name,
      input: copy,
      principal: principal.id,
      conversationId,
      taskId,
      callId,
      idempotencyKey,
    };
    const { forbidden, snapshot } = this.#options;
    this.runs.push(run);
    this.#exchanges.push({ tool, side: "input", value: copy });
    this.#invariants.starting(
      tool,
      run,
      forbidden?.({ principal, context, tool: tool.name, input }) ?? false,
    );

    const isObserved = tool.writes && snapshot !== undefined && given?.run !== undefined;
    const before = isObserved ? structuredClone(await snapshot()) : undefined;
    let hasReturned = false;
    try {
      const output = await (given?.run ? given.run(input, ctx) : madeUpOutput(tool, this.#random));
      hasReturned = true;
      this.#invariants.returned(run, output);
      // An output that is lost or withheld has secrets too.
      const written = writeOutput(undefined, output, Number.MAX_SAFE_INTEGER);
      if ("output" in written) this.#exchanges.push({ tool, side: "output", value: written.output });
      if (this.#losing.delete(tool.name)) throw new Error("The response was lost on its way back.");
      return output;
    } finally {
      const changed = isObserved ? hasEffect(tool, before, structuredClone(await snapshot())) : hasReturned;
      if (tool.writes && changed) this.#invariants.tookEffect(tool, run, isObserved);
    }
  }
}
