import type { Json } from "./json.js";

/** Who a task acts for. All of the gateway's state belongs to the id. */
export interface Principal {
  readonly id: string;
}

export interface ExecutorContext<
  ErrorCode extends string = string,
  Context = unknown,
  Who extends Principal = Principal,
> {
  readonly principal: Who;
  /** The application's own value, as given to `gateway.task`. */
  readonly context: Context;
  readonly conversationId: string;
  readonly taskId: string;
  readonly callId: string;
  /** Fires at the timeout and, except during a write, when the task is aborted. */
  readonly signal: AbortSignal;
  /** The same for every attempt at one action; pass it to the system that is written to. */
  readonly idempotencyKey: string;
  /** Throws a declared error, and promises that nothing was changed. */
  fail(code: ErrorCode, details?: Json): never;
}

export type Reconciliation<Output> =
  | { state: "succeeded"; output: Output }
  /** The attempt did not commit, and never can. */
  | { state: "failed" }
  | { state: "outcome_unknown" };

export type Awaitable<T> = T | Promise<T>;

export interface Executor<
  Input,
  Output,
  ErrorCode extends string = never,
  Context = unknown,
  Who extends Principal = Principal,
> {
  run: (input: Input, ctx: ExecutorContext<ErrorCode, Context, Who>) => Awaitable<Output>;
  /** Business rules, tried before approval is asked for and again before `run`. Must change nothing. */
  check?: (input: Input, ctx: ExecutorContext<ErrorCode, Context, Who>) => Awaitable<void>;
  /** Looks up what became of an attempt whose outcome is unknown. */
  reconcile?: (
    input: Input,
    ctx: ExecutorContext<ErrorCode, Context, Who>,
  ) => Awaitable<Reconciliation<Output>>;
}

/** The keys of an executor that hold the functions for `convert` steps. */
export const CONVERTER_GROUPS = { input: "convert", output: "convertOutput" } as const;

/** The keys that lead from an executor to one such function. */
export type ConverterName = readonly [group: string, version: string, field: string];
