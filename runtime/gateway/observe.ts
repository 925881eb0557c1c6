import { summariseArguments } from "../arguments/summary.js";
import type { Answer } from "./answers.js";
import type { Delivery } from "./delivery.js";
import type { CallEvent } from "./events.js";
import type { CallResult } from "./types.js";

export function resultOf({ call, offer }: Delivery, answer: Answer): CallResult {
  const result: CallResult = {
    id: call.id,
    tool: offer?.tool ?? call.name,
    version: offer?.version,
    state: answer.state,
    result: answer.result,
  };
  if (answer.output !== undefined) result.output = answer.output;
  if (answer.error) result.error = answer.error;
  if (answer.replayed) result.replayed = true;
  if (answer.approval) result.approval = answer.approval;
  if (answer.unknownWrite) result.unknownWrite = answer.unknownWrite;
  return result;
}

/** A call that waits for approval is counted when it gets its answer. */
export function count({ session, offer, retries }: Delivery, answer: Answer): void {
  const { state, error, replayed } = answer;
  if (!offer || state === "pending_approval" || error?.code === "HELD") return;
  const counts = session.services.counters.of(offer.tool, offer.version);
  if (
    replayed ||
    (answer.about && !answer.redelivered) ||
    (answer.unknownWrite && state === "rejected" && !answer.redelivered)
  ) {
    counts.duplicates++;
  }
  if (answer.redelivered) return;
  counts.calls++;
  counts.retries += retries;
  if (state === "succeeded" && !replayed) counts.succeeded++;
  else if (state === "failed") counts.failed++;
  else if (state === "outcome_unknown") counts.unknown++;
  else if (error?.class === "syntax" || error?.class === "schema") counts.invalid++;
  else if (error?.class === "semantic" && error.kind !== "NOT_AUTHORIZED" && !answer.about) counts.refused++;
}

/** Taken before the application's code gets the input, which it may change. */
export function describeArguments(delivery: Delivery): Delivery["described"] {
  const { checked } = delivery;
  if (!checked?.offer.form) return undefined;
  const { input, converted } = checked.read;
  return {
    arguments: summariseArguments(checked.offer.form, input),
    converted,
    fingerprint: delivery.request,
  };
}

export function callEvent(delivery: Delivery, answer: Answer, durationMs: number): CallEvent {
  const { session, turn, call, offer } = delivery;
  const { error, state } = answer;
  return {
    type: "call",
    ...session.eventBase,
    model: turn.model ?? session.eventBase.model,
    turnId: turn.id,
    callId: call.id,
    tool: offer?.tool,
    version: offer?.version,
    state,
    error: error && { code: error.code, kind: error.kind, class: error.class, retryable: error.retryable },
    faults: answer.failure?.faults,
    ...delivery.described,
    replayed: answer.replayed === true,
    withheld: answer.withheld,
    retries: delivery.retries,
    timeoutStage: delivery.timeoutStage,
    startedAt: Math.round(Date.now() - durationMs),
    durationMs,
    resultBytes: Buffer.byteLength(answer.result),
    delivered: state !== "pending_approval",
  };
}
