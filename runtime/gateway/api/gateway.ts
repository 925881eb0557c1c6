import type { Backend, Environment } from "../../core/backend.js";
import type { Awaitable, Executor, Principal } from "../../core/executor.js";
import type { Tool, Tools } from "../../core/tool.js";
import type { Provider } from "../../core/wire.js";
import type { Ledger } from "../../ledger/ledger.js";
import type { Settlement, Signature } from "../../ledger/operations.js";
import type { ReplayBundle } from "./bundle.js";
import type { GatewayEvent } from "./events.js";
import type { Budget, Limits } from "./settings.js";
import type { Task, TaskOptions, ToolInput, ToolName, WaitingApproval } from "./task.js";

type TypesOf<T extends Tool> = NonNullable<T["types"]>;
type HasBackend = { readonly backend: Backend };
type WholeExecutor<T extends Tool, Context, Who extends Principal> = Executor<
  TypesOf<T>["input"],
  TypesOf<T>["output"],
  TypesOf<T>["errorCode"],
  Context,
  Who
>;
type WithoutBackend<T extends Tools> = {
  [Name in ToolName<T>]: T[Name] extends HasBackend ? never : Name;
}[ToolName<T>];

/** The executor that one of the generated `tools` needs, such as `ExecutorOf<typeof tools.get_order>`. */
export type ExecutorOf<
  T extends Tool,
  Context = unknown,
  Who extends Principal = Principal,
> = (T extends HasBackend ? Partial<WholeExecutor<T, Context, Who>> : WholeExecutor<T, Context, Who>) &
  TypesOf<T>["converters"];

/**
 * What `authorize` returns. `"ask"` makes the call wait for a person, and `"deny"` ends the task.
 * `{ deny: reason }` refuses this call alone: the model is told the reason, and the task goes on.
 */
export type Authorization = "allow" | "deny" | "ask" | { readonly deny: string };

/** What `authorize` is asked about. Narrowing on `tool` gives the type of `input`. */
export type AuthorizeRequest<T extends Tools, Context = unknown, Who extends Principal = Principal> = {
  principal: Who;
  context: Context;
} & ToolInput<T>;

/** Where an exception came from. */
export interface ErrorOrigin {
  /** Your function that threw, or the gateway's step that failed. */
  stage:
    | "request"
    | "authorize"
    | "check"
    | "run"
    | "reconcile"
    | "shim"
    | "output"
    | "load"
    | "version"
    | "ledger"
    | "onEvent"
    | "onText"
    | "onCall"
    | "onProgress"
    | "describeError"
    | "replays";
  tool?: string;
  conversationId?: string;
  taskId?: string;
  callId?: string;
  /** The exception has left this write's outcome unknown. It is the id to give `gateway.settle`. */
  unknownWrite?: string;
}

/**
 * The options of `createGateway`.
 *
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
  /** The `tools` that `toolc generate` wrote. */
  tools: T;
  /** Your code for each tool. One with a `backend` needs none. */
  executors: { readonly [Name in Names]?: ExecutorOf<NoInfer<T>[Name], Context, Who> } & NoInfer<
    Record<WithoutBackend<T>, object>
  >;
  /** Asked before every run, with the checked input. Anything but `"allow"` or `"ask"` is a refusal. */
  authorize: (request: AuthorizeRequest<NoInfer<T>, Context, Who>) => Awaitable<Given>;
  /** Remembers tasks and writes. All processes that may get one conversation share it. Closed with the gateway. */
  ledger: Ledger;
  /** Gets an event for each call and turn. Events hold no argument, result or exception text. */
  onEvent?: (event: GatewayEvent) => unknown;
  /** Gets every exception, which may hold secrets. Left out, each writes one line to standard error, without its text. */
  onError?: (error: unknown, origin: ErrorOrigin) => unknown;
  /**
   * Turns an exception of `authorize`, `check` or `run` into text for the model, which by default sees none.
   *
   * @example
   * describeError: (error) => (error instanceof ShellError ? error.stderr : undefined)
   */
  describeError?: (error: unknown, origin: ErrorOrigin) => string | undefined;
  /** Saves each failed turn, with its values masked: into this folder, or through this function. */
  replays?: string | ((bundle: ReplayBundle) => unknown);
  /** What each task may use. */
  budget?: Partial<Budget>;
  /** Sizes and times that hold for every call. */
  limits?: Partial<Limits>;
  /** Where backends read their variables. Default: `process.env`. */
  env?: Environment;
  /** Erases finished tasks in the background, as `toolc ledger prune` does. `true`: those older than 30 days. */
  prune?: boolean | { olderThanMs?: number; everyMs?: number };
}

/** Stands between a model and the executors. Make one for the process, and a task for each user request. */
export interface Gateway<T extends Tools = Tools, Context = unknown, Who extends Principal = Principal> {
  /**
   * Opens a task, or resumes the one with the same principal, conversation and id, in any process.
   *
   * @throws `LedgerUnavailable` if the ledger cannot say which tool versions the conversation was shown.
   * @example
   * const task = await gateway.task({ provider: "openai", conversation: "c1", id: messageId, principal: user });
   */
  task<P extends Provider | undefined = undefined, const Extra = never>(
    options: TaskOptions<T, Context, Who, P, Extra>,
  ): Promise<Task<T, P, Extra>>;
  /**
   * Approves a waiting call, which runs when it is delivered again. The first decision wins. Checking who may
   * decide is the application's job.
   *
   * @throws `LedgerRefusal` if the call was denied already, or its approval has expired.
   * @example
   * await gateway.approve(call.approval.id, { by: "kim" });
   * const resumed = await task.handle(turn.response);
   */
  approve(id: string, decision: Signature): Promise<void>;
  /** Denies a waiting call. The model is told the `note`. Otherwise like `approve`. */
  deny(id: string, decision: Signature): Promise<void>;
  /**
   * Lists the approvals that wait for a decision, oldest first. `reveal` leaves their sensitive parts unmasked.
   *
   * @example
   * for (const { id, tool, input } of await gateway.approvals({ principal: "u7" })) show(id, tool, input);
   */
  approvals(filter?: {
    principal?: string;
    tool?: ToolName<T>;
    reveal?: boolean;
  }): Promise<WaitingApproval[]>;
  /**
   * Records what a person found out about a write whose outcome was unknown.
   *
   * @throws `LedgerRefusal` if the outcome is known, the output breaks the contract, or a write that is said
   * to have failed may still be running.
   * @example
   * await gateway.settle(call.unknownWrite, { state: "succeeded", output: { refund_id: "ref_12" }, by: "kim" });
   */
  settle(id: string, settlement: Settlement): Promise<void>;
  /** Refuses new work, waits for the calls under way, and closes the ledger. */
  close(): Promise<void>;
}
