import type { Awaitable, Executor, Principal } from "../core/executor.js";
import type { Json } from "../core/json.js";
import type { CallError, CallState, Stop } from "../core/outcome.js";
import type { Tool, Tools } from "../core/tool.js";
import type { Provider } from "../core/wire.js";
import type { Ledger } from "../ledger/ledger.js";
import type { Settlement } from "../ledger/operations.js";
import type {
  ModelProvider,
  ProviderMessage,
  ProviderRequest,
  ProviderResponse,
  ProviderStream,
} from "../providers/types.js";
import type { GatewayEvent } from "./events.js";
import type { ReplayBundle } from "./replay/bundle.js";
import type { Budget, Limits } from "./settings.js";

export type ToolName<T extends Tools> = keyof T & string;
type TypesOf<T extends Tool> = NonNullable<T["types"]>;

export type ExecutorOf<T extends Tool, Context = unknown, Who extends Principal = Principal> = Executor<
  TypesOf<T>["input"],
  TypesOf<T>["output"],
  TypesOf<T>["errorCode"],
  Context,
  Who
> &
  TypesOf<T>["converters"];

/** Narrowing on `tool` gives the type of `input`. */
export type ToolInput<T extends Tools> = {
  [Name in ToolName<T>]: { tool: Name; input: TypesOf<T[Name]>["input"] };
}[ToolName<T>];

export type Authorization = "allow" | "deny" | "ask";

export type AuthorizeRequest<T extends Tools, Context = unknown, Who extends Principal = Principal> = {
  principal: Who;
  context: Context;
} & ToolInput<T>;

/** Where an exception came from. */
export interface ErrorOrigin {
  stage:
    | "request"
    | "authorize"
    | "check"
    | "run"
    | "reconcile"
    | "shim"
    | "output"
    | "load"
    | "ledger"
    | "onEvent"
    | "onText"
    | "onCall"
    | "replays";
  tool?: string;
  conversationId?: string;
  taskId?: string;
  callId?: string;
}

/**
 * `Names` and `Given` only guide inference: the one gets `Context` and `Who` from the executors, and the other
 * keeps `async () => "allow"` from being read as any string.
 */
export interface GatewayOptions<
  T extends Tools = Tools,
  Context = unknown,
  Who extends Principal = Principal,
  Names extends string = ToolName<T>,
  Given extends Authorization = Authorization,
> {
  tools: T;
  executors: { readonly [Name in Names]: ExecutorOf<NoInfer<T>[Name], Context, Who> } & NoInfer<
    Record<ToolName<T>, unknown>
  >;
  /** Asked before every run. Anything but "allow" or "ask" is a refusal. */
  authorize: (request: AuthorizeRequest<NoInfer<T>, Context, Who>) => Awaitable<Given>;
  /** Closed with the gateway. */
  ledger: Ledger;
  onEvent?: (event: GatewayEvent) => unknown;
  /** The only place that exceptions go. They may hold secrets. */
  onError?: (error: unknown, origin: ErrorOrigin) => unknown;
  /** Saves each failed turn, with its values masked: into this folder, or through this function. */
  replays?: string | ((bundle: ReplayBundle) => unknown);
  budget?: Partial<Budget>;
  limits?: Partial<Limits>;
}

export type Policy<Name extends string = string> = "auto" | "none" | { require: readonly Name[] };

type KnownValue = string | number;

export interface Trace {
  id?: string;
  /** For events, where the response does not name it. */
  model?: string;
  promptVersion?: string;
}

export type TaskOptions<
  T extends Tools = Tools,
  Context = unknown,
  Who extends Principal = Principal,
  P extends Provider | undefined = Provider | undefined,
  Extra = unknown,
> = {
  conversation: string;
  id: string;
  principal: Who;
  /** Left out, calls use the contracts' own names and shapes. */
  provider?: P;
  signal?: AbortSignal;
  tools?: readonly ToolName<T>[];
  extraTools?: readonly Extra[];
  policy?: Policy<ToolName<T>>;
  /** Values that pass any `x-from`, or lists of them by source: `{ "get_order.payments[].id": ["pay_1"] }`. */
  known?: readonly KnownValue[] | Readonly<Record<string, readonly KnownValue[]>>;
  trace?: string | Trace;
} & (undefined extends Context ? { context?: Context } : { context: Context });

export interface ToolCall {
  /** Unique in the task. The same id, name and arguments again are a redelivery. */
  id: string;
  name: string;
  /** JSON text, or a value. */
  arguments?: unknown;
}

export type Approval<T extends Tools = Tools> = ToolInput<T> & {
  id: string;
  /** Milliseconds since 1970, by the ledger's clock. */
  expiresAt: number;
};

export interface CallResult<T extends Tools = Tools> {
  id: string;
  /** The contract's name; for an unknown tool, the name as the model wrote it. */
  tool: string;
  /** Undefined for an unknown tool. */
  version: number | undefined;
  state: CallState;
  /** The text that the model gets. */
  result: string;
  output?: Json;
  error?: CallError;
  /** The result is a stored one: nothing was done this time. */
  replayed?: true;
  approval?: Approval<T>;
  /** With `OUTCOME_UNKNOWN`: the id to give `gateway.settle`. */
  unknownWrite?: string;
}

export interface Turn<T extends Tools = Tools, P extends ModelProvider = ModelProvider> {
  next: "continue" | "done" | "approval" | "stop";
  messages: ProviderMessage<P>[];
  calls: CallResult<T>[];
  response: ProviderResponse<P>;
  stop?: Stop;
}

export interface HandleOptions<T extends Tools = Tools> {
  /** The model's text, as it arrives. */
  onText?: (text: string) => void;
  /** Each call, as soon as it has its answer. */
  onCall?: (call: CallResult<T>) => unknown;
}

/** What every task can do, with or without a provider. */
export interface TaskBase<T extends Tools = Tools> {
  /** Set once this task is known to have stopped. */
  readonly stop: Stop | undefined;
  call(call: ToolCall): Promise<CallResult<T>>;
  /** Takes one from the budget for a retry of the host's own. False, and the task stops, if none was left. */
  spend(reason: string): Promise<boolean>;
}

export interface ModelTask<T extends Tools = Tools, P extends ModelProvider = ModelProvider, Extra = never>
  extends TaskBase<T> {
  /** Read it anew for each request: the tool choice follows the task's state. */
  readonly request: ProviderRequest<P, Extra>;
  handle(response: ProviderResponse<P> | ProviderStream<P>, options?: HandleOptions<T>): Promise<Turn<T, P>>;
}

export type Task<T extends Tools = Tools, P extends Provider | undefined = undefined, Extra = never> = [
  P,
] extends [ModelProvider]
  ? ModelTask<T, P, Extra>
  : TaskBase<T>;

export interface Gateway<T extends Tools = Tools, Context = unknown, Who extends Principal = Principal> {
  /** Opens a task, or resumes the one with these ids. Rejects with `LedgerUnavailable` if its pins cannot be read. */
  task<P extends Provider | undefined = undefined, const Extra = never>(
    options: TaskOptions<T, Context, Who, P, Extra>,
  ): Promise<Task<T, P, Extra>>;
  /** The first decision wins. Rejects with `LedgerRefusal` if it was the opposite one, or the approval has expired. */
  approve(id: string, decision: { by: string }): Promise<void>;
  deny(id: string, decision: { by: string }): Promise<void>;
  settle(id: string, settlement: Settlement): Promise<void>;
  /** Waits for the calls under way, then closes the ledger. */
  close(): Promise<void>;
}
