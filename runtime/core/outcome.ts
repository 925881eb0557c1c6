import type { ErrorKind } from "./contract.js";
import type { Issue } from "./issue.js";

export type CallState = "rejected" | "pending_approval" | "succeeded" | "failed" | "outcome_unknown";

/** The earliest layer that broke. */
export type FailureClass =
  "selection" | "syntax" | "schema" | "semantic" | "correlation" | "execution" | "orchestration";

/** Why a call was refused, failed, or has an unknown outcome. */
export interface CallError {
  code: string;
  kind: ErrorKind | "OUTCOME_UNKNOWN";
  class: FailureClass;
  /** Whether the model may correct the call and send it again. */
  retryable: boolean;
  /** Safe to show to the application's user. */
  message: string;
  issues?: Issue[];
  /** From `ctx.fail`: how long to wait before trying again. */
  retryAfterMs?: number;
}

/** Why a task ended before the model had finished. */
export interface Stop {
  code: string;
  message: string;
  /** The call that led to the stop, and the ledger's ids of the writes whose outcome the task never learnt. */
  state: { lastCall?: { id: string; tool: string; state: CallState }; unknownWrites: readonly string[] };
  /** What the application can safely do now. */
  recovery: string;
}
