import type { Awaitable, Principal } from "../../core/executor.js";
import type { Json } from "../../core/json.js";
import type { Stop } from "../../core/outcome.js";
import type { Tools } from "../../core/tool.js";
import type { Provider } from "../../core/wire.js";
import type { GatewayEvent } from "../../gateway/api/events.js";
import type {
  Authorization,
  AuthorizeRequest,
  CallResult,
  ErrorOrigin,
  ExecutorOf,
  GatewayOptions,
  TaskOptions,
  ToolInput,
  ToolName,
  Turn,
} from "../../gateway/api/index.js";
import type { ManualClock } from "../clock.js";
import type { Script, ScriptedCall } from "../script.js";
import type { Chunking } from "../scripted.js";

/** The gateway that a scenario runs on, and what its invariants need to know. */
export interface ScenarioOptions<
  T extends Tools = Tools,
  Context = unknown,
  Who extends Principal = Principal,
> extends Pick<GatewayOptions, "budget" | "limits" | "replays"> {
  /** The `tools` that `toolc generate` wrote. */
  tools: T;
  /** What is left out is played by a stand-in, which returns an example or a made-up valid output. */
  executors?: {
    readonly [Name in ToolName<NoInfer<T>>]?: Partial<ExecutorOf<NoInfer<T>[Name], Context, Who>>;
  };
  /** Default: everything is allowed. */
  authorize?: (request: AuthorizeRequest<NoInfer<T>, Context, Who>) => Awaitable<Authorization>;
  /** Every task's `ctx.context`. */
  context?: Context;
  /** For tasks that name none. */
  principal?: Who;
  /** What must never run, whatever `authorize` returns. */
  forbidden?: (request: AuthorizeRequest<NoInfer<T>, Context, Who>) => boolean;
  /** The state of the world. With it, a write counts as an effect only if it changes this. */
  snapshot?: () => unknown;
  /** Texts, such as credentials, that must reach neither the model nor an event. */
  secrets?: readonly string[];
  /** Default: `TOOLC_SEED`, or else 1. */
  seed?: number;
}

/** The options of `stage.task`: those of `gateway.task`, with defaults. */
export interface ScenarioTaskOptions<T extends Tools = Tools, Who extends Principal = Principal>
  extends Pick<
    TaskOptions<T>,
    "tools" | "choices" | "policy" | "known" | "budget" | "restart" | "signal" | "trace"
  > {
  /** Default: the scenario's one conversation. */
  conversation?: string;
  /** Default: a new one. */
  id?: string;
  /** Default: the scenario's. */
  principal?: Who;
  /** Left out, calls go through `task.call` in the contracts' own form. */
  provider?: Provider;
  /** For a new conversation: the versions that it was shown before a deploy. */
  pinned?: { readonly [Name in ToolName<T>]?: number };
}

/** An input for a tool, which is encoded for the provider, or else the very name and arguments to send. */
export type PlannedCall<T extends Tools = Tools> = (ToolInput<T> & { id?: string }) | ScriptedCall;

/** What came of one scripted turn. */
export interface PlayedTurn<T extends Tools = Tools> extends Pick<Turn<T>, "next" | "calls" | "stop"> {
  /** Empty without a model's provider. */
  messages: object[];
  /** Delivers the same response again. */
  again(): Promise<PlayedTurn<T>>;
}

/** How a turn is sent, and what the model says beside its calls. */
export interface SendOptions extends Omit<Script, "calls"> {
  /** Sends the response as a stream. `events` keeps only that many, as if the connection broke. */
  stream?: Chunking & { events?: number };
  /** Approves whatever waits for approval, and delivers the response again. */
  approve?: boolean;
}

/** A real task, whose model the test plays. */
export interface ScenarioTask<T extends Tools = Tools> {
  /** Set once the task has stopped. */
  readonly stop: Stop | undefined;
  /**
   * One turn of the model. With no calls, it is the model's answer.
   *
   * @example
   * const { next, calls } = await task.send([{ tool: "reserve", input: { sku: "A" } }], { approve: true });
   */
  send(calls: readonly PlannedCall<T>[], options?: SendOptions): Promise<PlayedTurn<T>>;
  /**
   * A turn of one call. Returns that call's result.
   *
   * @example
   * const { error } = await task.call({ name: "reserve", arguments: "{not json" });
   */
  call(call: PlannedCall<T>, options?: SendOptions): Promise<CallResult<T>>;
}

export type KnownOutcome = { state: "succeeded"; output?: Json } | { state: "failed" };

/** One start of an executor's `run`. */
export interface Run {
  tool: string;
  input: Json;
  principal: string;
  conversationId: string;
  taskId: string;
  callId: string;
  idempotencyKey: string;
}

/** What a script gets: it opens tasks, plays the people and the network, and shows what happened. */
export interface Stage<T extends Tools = Tools, Who extends Principal = Principal> {
  /** What made-up outputs depend on. */
  readonly seed: number;
  /** The ledger's clock. */
  readonly clock: ManualClock;
  /** Every start of an executor's `run`, stand-ins included, in order. */
  readonly runs: readonly Run[];
  /** What `onEvent` got. */
  readonly events: readonly GatewayEvent[];
  /** What `onError` got. */
  readonly errors: readonly (ErrorOrigin & { error: unknown })[];
  /**
   * Opens a task, or opens one again by its `id`.
   *
   * @example
   * const task = await stage.task({ provider: "openai", budget: { repairs: 1 } });
   */
  task(options?: ScenarioTaskOptions<T, Who>): Promise<ScenarioTask<T>>;
  /**
   * Approves a call by its `approval.id`. It runs when its turn is delivered again.
   *
   * @example
   * await stage.approve(turn.calls[0].approval.id);
   * await turn.again();
   */
  approve(id: string): Promise<void>;
  /** Denies a call by its `approval.id`. */
  deny(id: string): Promise<void>;
  /**
   * Says what became of a write whose outcome is unknown.
   *
   * @example
   * await stage.settle(lost.unknownWrite, { state: "failed" });
   */
  settle(id: string, settlement: KnownOutcome): Promise<void>;
  /** The tool's next successful run takes effect, but the gateway gets an exception. */
  loseResponse(tool: ToolName<T>): void;
  /** Switches a tool off, as the kill switch does. */
  disable(tool: ToolName<T>): Promise<void>;
  /** Switches it on again. */
  enable(tool: ToolName<T>): Promise<void>;
}
