import type { ErrorKind } from "./contract.js";

/** What became of a request. The gateway decides what that means for a read, and for each class of write. */
export type BackendOutcome =
  /** It was not carried out, and may be later: it was never sent, or the backend is busy. */
  | "unavailable"
  /** The backend refused it, and changed nothing. */
  | "refused"
  /** It may have been carried out, and another attempt may get an answer. */
  | "lost"
  /** It may have been carried out, and another attempt would end the same way. */
  | "unclear"
  /** It was carried out, but its answer cannot be read. */
  | "unreadable"
  /** The tool ran and reported an error, which does not show that it changed nothing. */
  | "reported";

export interface BackendErrorOptions {
  /** What the backend said, for the model. It must hold no credential. */
  detail?: string | undefined;
  /** The HTTP status, which picks the contract's error. */
  status?: number | undefined;
  /** Of a refusal for which the contract has no error. Default: INVALID_ARGUMENT. */
  kind?: ErrorKind | undefined;
  retryAfterMs?: number | undefined;
}

/** An executor may use another copy of toolc than the gateway, so `instanceof` would not do. */
const BRAND: unique symbol = Symbol.for("toolc.BackendError");

/** Its message is for the application, and holds nothing that was sent or received. */
export class BackendError extends Error {
  override readonly name = "BackendError";
  readonly [BRAND] = true;
  readonly outcome: BackendOutcome;
  readonly detail: string | undefined;
  readonly status: number | undefined;
  readonly kind: ErrorKind | undefined;
  readonly retryAfterMs: number | undefined;
  /** Whether another request of the same attempt may have changed something. The gateway asks when `run` ends. */
  othersMayHaveActed: (() => boolean) | undefined;

  constructor(outcome: BackendOutcome, message: string, options: BackendErrorOptions = {}) {
    super(message);
    this.outcome = outcome;
    this.detail = options.detail;
    this.status = options.status;
    this.kind = options.kind;
    this.retryAfterMs = options.retryAfterMs;
  }
}

export function isBackendError(error: unknown): error is BackendError {
  return typeof error === "object" && error !== null && BRAND in error;
}
