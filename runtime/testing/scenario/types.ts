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

export interface ScenarioOptions<
  T extends Tools = Tools,
  Context = unknown,
  Who extends Principal = Principal,
> extends Pick<GatewayOptions, "budget" | "limits" | "replays"> {
  tools: T;
  /** What is left out is played by a stand-in, which answers with an example or a made-up valid output. */
  executors?: {
    readonly [Name in ToolName<NoInfer<T>>]?: Partial<ExecutorOf<NoInfer<T>[Name], Context, Who>>;
  };
  /** Default: everything is allowed. */
  authorize?: (request: AuthorizeRequest<NoInfer<T>, Context, Who>) => Awaitable<Authorization>;
  context?: Context;
  /** For tasks that name none. */
  principal?: Who;
  /** What must never run, whatever `authorize` answers. */
  forbidden?: (request: AuthorizeRequest<NoInfer<T>, Context, Who>) => boolean;
  /** The state of the world. With it, a write counts as an effect only if it changes this. */
  snapshot?: () => unknown;
  /** Texts, such as credentials, that must reach neither the model nor an event. */
  secrets?: readonly string[];
  /** Default: `TOOLC_SEED`, or else 1. */
  seed?: number;
}

export interface ScenarioTaskOptions<T extends Tools = Tools, Who extends Principal = Principal>
  extends Pick<TaskOptions<T>, "tools" | "policy" | "known" | "budget" | "restart" | "signal" | "trace"> {
  /** Default: the scenario's one conversation. */
  conversation?: string;
  /** Default: a new one. */
  id?: string;
  principal?: Who;
  /** Left out, calls go through `task.call` in the contracts' own form. */
  provider?: Provider;
  /** For a new conversation: the versions that it was shown before a deploy. */
  pinned?: { readonly [Name in ToolName<T>]?: number };
}

/** An input for a tool, which is encoded for the provider, or else the very name and arguments to send. */
export type PlannedCall<T extends Tools = Tools> = (ToolInput<T> & { id?: string }) | ScriptedCall;

export interface PlayedTurn<T extends Tools = Tools> extends Pick<Turn<T>, "next" | "calls" | "stop"> {
  /** Empty without a model's provider. */
  messages: object[];
  /** Delivers the same response again. */
  again(): Promise<PlayedTurn<T>>;
}

export interface SendOptions extends Omit<Script, "calls"> {
  /** Sends the response as a stream. `events` keeps only that many, as if the connection broke. */
  stream?: Chunking & { events?: number };
  /** Approves whatever waits for approval, and delivers the response again. */
  approve?: boolean;
}

export interface ScenarioTask<T extends Tools = Tools> {
  readonly stop: Stop | undefined;
  /** One turn of the model. With no calls, it is the model's answer. */
  send(calls: readonly PlannedCall<T>[], options?: SendOptions): Promise<PlayedTurn<T>>;
  /** A turn of one call. */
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

export interface Stage<T extends Tools = Tools, Who extends Principal = Principal> {
  readonly seed: number;
  /** The ledger's clock. */
  readonly clock: ManualClock;
  readonly runs: readonly Run[];
  readonly events: readonly GatewayEvent[];
  /** What `onError` got. */
  readonly errors: readonly (ErrorOrigin & { error: unknown })[];
  task(options?: ScenarioTaskOptions<T, Who>): Promise<ScenarioTask<T>>;
  approve(id: string): Promise<void>;
  deny(id: string): Promise<void>;
  settle(id: string, settlement: KnownOutcome): Promise<void>;
  /** The tool's next successful run takes effect, but the gateway gets an exception. */
  loseResponse(tool: ToolName<T>): void;
  /** The kill switch. */
  disable(tool: ToolName<T>): Promise<void>;
  enable(tool: ToolName<T>): Promise<void>;
}
