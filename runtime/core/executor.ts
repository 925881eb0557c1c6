import type { Json, JsonObject } from "./json.js";

/** Who a task acts for. All of the gateway's state belongs to the id. */
export interface Principal {
  readonly id: string;
}

/** The second argument of an executor's functions. */
export interface ExecutorContext<
  ErrorCode extends string = string,
  Context = unknown,
  Who extends Principal = Principal,
  MediaType extends string = string,
> {
  readonly principal: Who;
  /** The application's own value, as given to `gateway.task`. */
  readonly context: Context;
  readonly conversationId: string;
  readonly taskId: string;
  readonly callId: string;
  /** Fires at the timeout. Fires too when the task is aborted, except during a write that is not repeatable. */
  readonly signal: AbortSignal;
  /** The same for every attempt at one action; pass it to the system that is written to. */
  readonly idempotencyKey: string;
  /**
   * Throws a declared error, and promises that nothing was changed. The model sees `details` only if the error
   * has a `repair`. `retryAfterMs` is the least pause before another attempt, as in HTTP's `Retry-After`.
   *
   * @example
   * if (response.status === 429) ctx.fail("BUSY", undefined, { retryAfterMs: 2000 });
   */
  fail(code: ErrorCode, details?: Json, options?: FailOptions): never;
  /**
   * Sends an image, a sound or a file with the result of `run`. The contract's `attachments` must list its type.
   *
   * @example
   * ctx.attach({ mediaType: "image/png", data: await page.screenshot() });
   */
  attach(attachment: NewAttachment<MediaType>): void;
  /** Tells the application, or an MCP client, how far `run` has got. The model does not see it. */
  progress(progress: Progress): void;
}

/** What `ctx.attach` takes. */
export interface NewAttachment<MediaType extends string = string> {
  mediaType: MediaType;
  /** Bytes, or base64. */
  data: Uint8Array | string;
  /** A file name, for the providers that show one. */
  name?: string | undefined;
}

/** An image, a sound or a file that goes with a result. */
export interface Attachment {
  /** In lower case and without parameters, such as `image/png`. */
  readonly mediaType: string;
  /** Base64. */
  readonly data: string;
  readonly name?: string;
  /** Only in a call made over MCP to an MCP backend: the content block that this came as. */
  readonly block?: JsonObject;
}

/** How far a call has got. */
export interface Progress {
  progress: number;
  total?: number | undefined;
  message?: string | undefined;
}

export interface FailOptions {
  retryAfterMs?: number | undefined;
}

/** What `reconcile` found out. */
export type Reconciliation<Output> =
  | { state: "succeeded"; output: Output }
  /** The attempt did not commit, and never can. */
  | { state: "failed" }
  | { state: "outcome_unknown" };

export type Awaitable<T> = T | Promise<T>;

/**
 * Your code for one tool. Each function gets the checked input of the newest version, with its defaults.
 *
 * @example
 * const refund: RefundExecutor<Context> = {
 *   run: (input, ctx) => ctx.context.payments.refund(input, { idempotencyKey: ctx.idempotencyKey }),
 * };
 */
export interface Executor<
  Input,
  Output,
  ErrorCode extends string = never,
  Context = unknown,
  Who extends Principal = Principal,
  MediaType extends string = string,
> {
  /** Does the work. If a write throws anything but `ctx.fail`, or times out, its outcome is unknown. */
  run: (input: Input, ctx: ExecutorContext<ErrorCode, Context, Who, MediaType>) => Awaitable<Output>;
  /** Business rules, tried before approval is asked for and again before `run`. Must change nothing. */
  check?: (input: Input, ctx: ExecutorContext<ErrorCode, Context, Who, MediaType>) => Awaitable<void>;
  /** Looks up what became of an attempt whose outcome is unknown. */
  reconcile?: (
    input: Input,
    ctx: ExecutorContext<ErrorCode, Context, Who, MediaType>,
  ) => Awaitable<Reconciliation<Output>>;
}

/** The keys of an executor that hold the functions for `convert` steps. */
export const CONVERTER_GROUPS = { input: "convert", output: "convertOutput" } as const;

/** The keys that lead from an executor to one such function. */
export type ConverterName = readonly [group: string, version: string, field: string];
