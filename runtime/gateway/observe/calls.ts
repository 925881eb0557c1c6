import { summariseArguments } from "../../arguments/summary.js";
import type { Counts } from "../../ledger/records.js";
import { VERSION_NOT_DEPLOYED } from "../api/failures.js";
import type { CallEvent } from "../api/index.js";
import type { Answer } from "../state/answer.js";
import type { CheckedCall } from "../state/call.js";
import { callRecorder } from "./metrics.js";
import { startToolSpan } from "./spans.js";

/** Runs `work` in the call's span, counts its answer, and makes its event if somebody will read one. */
export async function observeCall(
  call: CheckedCall,
  work: () => Promise<Answer>,
): Promise<{ answer: Answer; event: CallEvent | undefined }> {
  const span = startToolSpan(call.offer?.tool, call.session.remoteParent);
  const isWatched = span !== undefined || call.session.services.listeners.wantsEvents;
  const record = callRecorder();
  const isTimed = isWatched || record !== undefined;
  const startedAt = isTimed ? performance.now() : 0;
  // Taken before the application's code gets the input, which it may change.
  const described = isWatched ? describeArguments(call) : undefined;
  const answer = await (span ? span.within(work) : work());
  const durationMs = isTimed ? performance.now() - startedAt : 0;
  if (!isDeferred(answer)) {
    const tool = call.offer && call.session.services.catalogue.counted(call.offer);
    if (tool) count(call.session.services.counters.of(tool), answer);
    if (!answer.redelivered) record?.(tool, answer, durationMs);
  }
  const event = described && callEvent(call, answer, described, durationMs);
  if (event) span?.end(event);
  return { answer, event };
}

/** A call that waits for an approval, its own or another's, is counted when it gets its answer. */
function isDeferred({ state, error }: Answer): boolean {
  return state === "pending_approval" || error?.code === "HELD";
}

function count(counts: Counts, answer: Answer): void {
  const { state, error, replayed, redelivered, reportsOn } = answer;
  const isBlocked = answer.unknownWrite !== undefined && state === "rejected";
  if (replayed || (!redelivered && (reportsOn || isBlocked))) counts.duplicates++;
  if (redelivered) return;
  counts.calls++;
  counts.retries += answer.retries ?? 0;
  if (state === "succeeded" && !replayed) counts.succeeded++;
  else if (state === "failed") counts.failed++;
  else if (state === "outcome_unknown") counts.unknown++;
  else if (answer.failure === VERSION_NOT_DEPLOYED) counts.undeployed++;
  else if (error?.class === "syntax" || error?.class === "schema") counts.invalid++;
  else if (error?.class === "semantic" && error.kind !== "NOT_AUTHORIZED" && !reportsOn) counts.refused++;
}

type Described = Pick<CallEvent, "arguments" | "converted" | "fingerprint">;

function describeArguments(call: CheckedCall): Described {
  if (call.failure) return {};
  const { form, read } = call.args;
  return {
    arguments: summariseArguments(form, read.input),
    converted: read.converted,
    fingerprint: call.fingerprint(),
  };
}

function callEvent(call: CheckedCall, answer: Answer, described: Described, durationMs: number): CallEvent {
  const { session, turn, sent, offer } = call;
  const { error, state } = answer;
  return {
    type: "call",
    ...session.eventBase,
    model: turn.model ?? session.eventBase.model,
    turnId: turn.id(),
    callId: sent.id,
    tool: offer?.tool,
    version: offer?.version,
    contractHash: offer && session.services.catalogue.counted(offer).hash,
    approval: answer.approval?.id,
    state,
    error: error && { code: error.code, kind: error.kind, class: error.class, retryable: error.retryable },
    faults: answer.failure?.faults,
    ...described,
    replayed: answer.replayed === true,
    withheld: answer.withheld,
    retries: answer.retries ?? 0,
    timeoutStage: answer.timeoutStage,
    startedAt: Math.round(Date.now() - durationMs),
    durationMs,
    resultBytes: Buffer.byteLength(answer.result),
    delivered: state !== "pending_approval",
  };
}
