import { feedbackText } from "../../arguments/feedback.js";
import type { Json } from "../../core/json.js";
import type { CallState } from "../../core/outcome.js";
import type { StoredRefusal } from "../../ledger/records.js";
import type { Failure } from "../api/failures.js";
import type { CallEvent, CallResult } from "../api/index.js";
import type { CheckedCall } from "./call.js";

/** What a call is told, with what its task and its event need to know about that. */
export interface Answer extends Readonly<Omit<CallResult, "id" | "tool" | "version">> {
  readonly failure?: Failure;
  /** The output before it was downgraded, where `x-from` looks. */
  readonly newestOutput?: Json;
  /** The code of what was wrong with a write's output. */
  readonly withheld?: string;
  /** An earlier delivery of the same call has been counted and paid for. */
  readonly redelivered?: true;
  /** The ledger's id of the write whose outcome this answer reports. */
  readonly reportsOn?: string;
  /** A stored answer that ends its task, though its process may have died before it recorded the stop. */
  readonly stops?: true;
  readonly retries?: number;
  readonly timeoutStage?: CallEvent["timeoutStage"];
}

export interface AnsweredCall {
  readonly call: CheckedCall;
  readonly answer: Answer;
  readonly result: CallResult;
  /** Made only if somebody will read it. */
  readonly event: CallEvent | undefined;
}

export function refusal(failure: Failure, state: CallState = "rejected"): Answer {
  const { error, timeoutStage } = failure;
  const result = feedbackText({ ...failure.feedback, code: error.code, retryable: error.retryable });
  return { state, result, error: { ...error }, failure, timeoutStage };
}

/** The part of an answer that the ledger keeps. It is a copy, since the application gets the original. */
export function storedRefusal(
  { state, error, result, unknownWrite, failure }: Answer,
  latestTurn?: string,
): StoredRefusal | undefined {
  const stops = failure?.effect === "stop" || undefined;
  const passingIn = failure?.passing && latestTurn;
  return (
    error && {
      state,
      error: structuredClone(error),
      result,
      unknownWrite,
      stops,
      passingIn,
      mayHaveActed: failure?.mayHaveActed,
    }
  );
}
