import type { ClaimedCall } from "../../ledger/records.js";
import type { Failure } from "../api/failures.js";
import { type Answer, refusal } from "./answer.js";
import type { DescribedWrite, ValidCall } from "./call.js";

/** A write that has passed every check, and that the ledger has as executing. */
export interface ClearedWrite {
  readonly do: "write";
  readonly call: ValidCall;
  readonly write: DescribedWrite;
  /** Its own record or, for a resend, that of the write which it sends again. */
  readonly claimed: ClaimedCall;
  readonly deliveryId: string;
  /** The task's latest turn when it was claimed. */
  readonly latestTurn: string;
  /** As `performance.now()`: when the records were read whose time the lease counts from. */
  readonly readAt: number;
}

/** What the checks make of a call. It stands once their transaction has committed. */
export type Decision =
  | ClearedWrite
  /** `approval` is the id of the one that it needed. */
  | { readonly do: "read"; readonly call: ValidCall; readonly approval: string | undefined }
  /** Nothing runs, and the refusal is recorded in the same commit. */
  | { readonly do: "refuse"; readonly answer: Answer }
  /** Nothing runs: the call gets a stored result, or waits for approval. */
  | { readonly do: "answer"; readonly answer: Answer }
  /** Time has passed, so the records must be read again. */
  | { readonly do: "again" };

export const AGAIN = { do: "again" } as const;

export function refuse(failure: Failure): Decision & { do: "refuse" } {
  return { do: "refuse", answer: refusal(failure) };
}
