import type { Attachment, Principal, Progress } from "../../core/executor.js";
import type { Json } from "../../core/json.js";
import type { CallError, CallState, Stop } from "../../core/outcome.js";
import type { Tools } from "../../core/tool.js";
import type { Provider } from "../../core/wire.js";
import type { ProviderMessage } from "../../providers/message-types.js";
import type { ProviderRequest } from "../../providers/request-types.js";
import type { ModelProvider, ProviderResponse, ProviderStream } from "../../providers/types.js";
import type { Budget } from "./settings.js";

export type ToolName<T extends Tools> = keyof T & string;

/** A tool's name with its checked input. Narrowing on `tool` gives the type of `input`. */
export type ToolInput<T extends Tools> = {
  [Name in ToolName<T>]: { tool: Name; input: NonNullable<T[Name]["types"]>["input"] };
}[ToolName<T>];

/** Whether the model may call tools, may not, or must call each of those named. */
export type Policy<Name extends string = string> = "auto" | "none" | { require: readonly Name[] };

/** By tool and path: `{ "create_ticket.project": ["web", "ios"] }`. */
export type Choices = Readonly<Record<string, readonly string[]>>;

type KnownValue = string | number;

/** Labels for a task's events and spans. */
export interface Trace {
  id?: string;
  /** Used where the response does not name the model. */
  model?: string;
  promptVersion?: string;
}

/** The options of `gateway.task`. Only the ids are stored, so give the others each time. */
export type TaskOptions<
  T extends Tools = Tools,
  Context = unknown,
  Who extends Principal = Principal,
  P extends Provider | undefined = Provider | undefined,
  Extra = unknown,
> = {
  /** The conversation's id. A conversation keeps the tool versions that it was first shown. */
  conversation: string;
  /** Names one request of the user's, usually by its message's id. */
  id: string;
  /** Who the task acts for. All of its state belongs to `principal.id`. */
  principal: Who;
  /** The API that the model speaks. Left out, calls use the contracts' own names and shapes. */
  provider?: P;
  /** Cancels running reads and every call that has not started. */
  signal?: AbortSignal;
  /** A subset of the tools: those named, or those with any of the tags. To the model, the others do not exist. */
  tools?: readonly ToolName<T>[] | { readonly tags: readonly string[] };
  /** Also shows the conversation the tools that were added since it began. They stay for its later tasks. */
  newTools?: boolean;
  /** The values of each field with `x-choices`. A conversation keeps those that it was first given. */
  choices?: Choices;
  /** Tools that the provider runs itself, added to `request` as they are. */
  extraTools?: readonly Extra[];
  /** `false` sends every tool with strict mode off, for a request that the provider has refused. Calls are validated either way. */
  strict?: boolean;
  /** Default: `"auto"`. */
  policy?: Policy<ToolName<T>>;
  /** Values that pass any `x-from`, or lists of them by source: `{ "get_order.payments[].id": ["pay_1"] }`. */
  known?: readonly KnownValue[] | Readonly<Record<string, readonly KnownValue[]>>;
  /** Overrides the gateway's, member by member. */
  budget?: Partial<Budget>;
  /** Clears the task's stop and what it has used of its budget, once for each id. Its writes stand. For Regenerate. */
  restart?: string;
  /** A trace id, or labels for events. */
  trace?: string | Trace;
} & (undefined extends Context ? { context?: Context } : { context: Context });

/** One call, as the model made it. */
export interface ToolCall {
  /** Unique in the task. The same id, name and arguments again are a redelivery. */
  id: string;
  name: string;
  /** JSON text, or a value. */
  arguments?: unknown;
}

/** A call that waits for a person, with the input that would run. */
export type Approval<T extends Tools = Tools> = ToolInput<T> & {
  /** For `gateway.approve` and `gateway.deny`. */
  id: string;
  /** Milliseconds since 1970, by the ledger's clock. */
  expiresAt: number;
  /** Where the call may repeat an earlier write: what was done, and when. */
  warning?: string;
  /** It needs no approval as such: it asks only whether the repeat is meant. */
  repeatOnly?: true;
};

/** An approval as `gateway.approvals` lists it. */
export interface WaitingApproval extends Omit<Approval, "input"> {
  /** With `"[hidden]"` for each sensitive part, unless `reveal` was asked for. */
  input: Json;
  /** The version whose shape `input` has. */
  version: number;
  principal: string;
  conversation: string;
  task: string;
  requestedAt: number;
}

/** What became of one call. */
export interface CallResult<T extends Tools = Tools> {
  id: string;
  /** The contract's name; for an unknown tool, the name as the model wrote it. */
  tool: string;
  /** Undefined for an unknown tool. */
  version: number | undefined;
  state: CallState;
  /** The text that the model gets. */
  result: string;
  /** `result` was too long, and has been cut. `output` is whole. */
  cut?: true;
  /** The checked output of a success, unless it was withheld. In a replay, sensitive parts may be masked. */
  output?: Json;
  /** What the executor gave `ctx.attach`. The ledger does not keep them, so a replay has none. */
  attachments?: readonly Attachment[];
  /** What a write returned, where that is withheld from the model. It may not fit the contract. */
  rawOutput?: unknown;
  error?: CallError;
  /** The result is a stored one: nothing was done this time. */
  replayed?: true;
  /** With the state `pending_approval`. */
  approval?: Approval<T>;
  /** With `OUTCOME_UNKNOWN`: the id to give `gateway.settle`. */
  unknownWrite?: string;
}

/** What came of one response. */
export interface Turn<T extends Tools = Tools, P extends ModelProvider = ModelProvider> {
  /**
   * - `"continue"`: append `messages`, and ask the model again.
   * - `"done"`: append `messages`. The model has answered.
   * - `"approval"`: have the `approval` in `calls` decided, then handle `response` again.
   * - `"stop"`: append `messages`, and read `stop`.
   */
  next: "continue" | "done" | "approval" | "stop";
  /** The model's message and the results, in the provider's form. */
  messages: ProviderMessage<P>[];
  /** One for each call, in the model's order. */
  calls: CallResult<T>[];
  /** The whole response as plain JSON, even if it came as a stream. */
  response: ProviderResponse<P>;
  stop?: Stop;
}

/** How far one call has got. */
export interface CallProgress extends Progress {
  /** The call's id. */
  id: string;
  tool: string;
}

/** Listeners for `task.handle`. What they throw goes to `onError`. */
export interface HandleOptions<T extends Tools = Tools> {
  /** Gets the model's text as it arrives. */
  onText?: (text: string) => void;
  /** Gets each call's result as soon as there is one. */
  onCall?: (call: CallResult<T>) => unknown;
  /** Gets what executors give `ctx.progress`, until their call has its result. */
  onProgress?: (progress: CallProgress) => unknown;
}

/** What every task can do, with or without a provider. */
export interface TaskBase<T extends Tools = Tools> {
  /** Set once this task is known to have stopped. A loop that is built on `call` must check it. */
  readonly stop: Stop | undefined;
  /**
   * Checks and runs one call, for a framework that owns the loop. Calls that overlap count as one turn.
   * A refusal or a failure is a result, not an exception.
   *
   * @example
   * const { result } = await task.call({ id: callId, name: "get_order", arguments: text });
   */
  call(call: ToolCall, options?: Pick<HandleOptions, "onProgress">): Promise<CallResult<T>>;
  /** Takes one repair from the budget for a retry of your own. Returns false, and stops the task, if none is left. */
  spend(reason: string): Promise<boolean>;
}

/** A task that was opened with a model's `provider`. */
export interface ModelTask<T extends Tools = Tools, P extends ModelProvider = ModelProvider, Extra = never>
  extends TaskBase<T> {
  /** The tool fields of the provider's request. Read it anew each time: the tool choice follows the task's state. */
  readonly request: ProviderRequest<P, Extra>;
  /**
   * Checks and runs the calls of one response or stream, and returns the messages to append. Nothing runs
   * until the response has ended normally. Handling it again is safe: reads run again, and writes do not.
   *
   * @example
   * for (;;) {
   *   const turn = await task.handle(await openai.responses.create({ model, input, ...task.request }));
   *   input.push(...turn.messages);
   *   if (turn.next !== "continue") break;
   * }
   */
  handle(response: ProviderResponse<P> | ProviderStream<P>, options?: HandleOptions<T>): Promise<Turn<T, P>>;
}

/** One request of the user's, with its budget and the tools that it is offered. */
export type Task<T extends Tools = Tools, P extends Provider | undefined = undefined, Extra = never> = [
  P,
] extends [ModelProvider]
  ? ModelTask<T, P, Extra>
  : TaskBase<T>;
