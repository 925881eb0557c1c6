import type { CallState } from "../core/outcome.js";
import { callKey, ownerOf } from "./keys.js";
import {
  type Attempt,
  type CallRecord,
  type ClaimedCall,
  type ConversationRecord,
  isUnsettled,
  keysOf,
  prunedLabel,
  type StoredRefusal,
  type VersionedJson,
} from "./records.js";
import type { Transaction } from "./transaction.js";

// Every change to a call's record is staged here, and nowhere else.

type Unstated = Omit<CallRecord, "state">;

function put(transaction: Transaction, call: CallRecord): void {
  const label = call.pruned ? prunedLabel(call.state) : call.state;
  transaction.put("call", callKey(call.id), ownerOf(call.principal), call, label);
}

export function requestApproval(
  transaction: Transaction,
  call: Unstated,
  input: VersionedJson,
  approval: CallRecord["approval"],
): void {
  put(transaction, { ...call, state: "pending_approval", input, approval });
}

export function recordDecision(
  transaction: Transaction,
  call: CallRecord & Required<Pick<CallRecord, "approval">>,
  decision: "approved" | "denied",
  by: string,
): void {
  const approval = { ...call.approval, decision, by, at: transaction.now };
  put(transaction, {
    ...call,
    state: decision,
    input: decision === "approved" ? call.input : undefined,
    approval,
  });
}

export function rejectCall(
  transaction: Transaction,
  call: Unstated,
  refusal: StoredRefusal | undefined,
): void {
  put(transaction, { ...call, state: "rejected", input: undefined, refusal });
}

export function recordReplay(transaction: Transaction, call: Unstated, { id, output }: CallRecord): void {
  put(transaction, { ...call, state: "succeeded", input: undefined, output, replayOf: id });
}

/** An approved read runs at each delivery, and is listed with its latest outcome. */
export function recordApprovedRead(transaction: Transaction, id: string, state: CallState): void {
  const call = transaction.getCall(id);
  if (call && (state === "succeeded" || state === "failed")) put(transaction, { ...call, state });
}

export function recordClaim(
  transaction: Transaction,
  call: Unstated,
  attempt: Attempt,
  predecessor: CallRecord | undefined,
): ClaimedCall {
  const claimed: ClaimedCall = { ...call, state: "executing", attempt };
  put(transaction, claimed);
  if (attempt.lane !== undefined && predecessor?.state === "failed" && predecessor.resolved)
    put(transaction, { ...predecessor, rerunBy: call.id });
  return claimed;
}

/** False if the attempt has ended or been settled meanwhile. */
export function renewLease(transaction: Transaction, call: ClaimedCall, forMs: number): boolean {
  if (!isUnsettled(call) || call.attempt.leaseUntil === 0) return false;
  put(transaction, { ...call, attempt: { ...call.attempt, leaseUntil: transaction.now + forMs } });
  return true;
}

export function markUnknown(transaction: Transaction, call: ClaimedCall, leaseUntil: number): void {
  put(transaction, { ...call, state: "outcome_unknown", attempt: { ...call.attempt, leaseUntil } });
}

export function markReported(transaction: Transaction, call: CallRecord): void {
  put(transaction, { ...call, untold: undefined, settledAt: transaction.now });
}

export function dropValues(
  transaction: Transaction,
  call: CallRecord,
  refusal: StoredRefusal | undefined,
): void {
  const state = call.state === "pending_approval" || call.state === "approved" ? "rejected" : call.state;
  put(transaction, { ...call, state, input: undefined, output: undefined, refusal, pruned: true });
}

export type Outcome =
  { state: "succeeded"; output: CallRecord["output"] } | { state: "failed"; refusal?: CallRecord["refusal"] };

/**
 * Records what became of an attempt. `resolved` is absent only where its own caller is told in time.
 */
export async function recordOutcome(
  transaction: Transaction,
  call: ClaimedCall,
  outcome: Outcome,
  resolved: CallRecord["resolved"],
): Promise<void> {
  const { attempt } = call;
  const keys = keysOf(call);
  const succeeded = outcome.state === "succeeded";
  const repeats = succeeded ? (attempt.repeats ?? []) : [];
  await transaction.load([keys.conversation, ...repeats.map(callKey)]);
  const untold = (succeeded && resolved !== undefined) || undefined;
  const settled = { input: undefined, refusal: undefined, pruned: undefined, ...outcome };
  put(transaction, { ...call, ...settled, resolved, untold, settledAt: transaction.now });
  for (const id of repeats) {
    const first = transaction.getCall(id);
    if (!first || !isUnsettled(first)) continue;
    put(transaction, { ...first, ...settled, resolved: { through: "rerun" } });
  }

  const before = transaction.get("conversation", keys.conversation);
  if (!before) return;
  let after = succeeded ? withSuccess(before, call.tool) : before;
  if (succeeded && after.lastWrite && after.lastWrite !== call.id) after = { ...after, lastWrite: undefined };
  if (attempt.lane !== undefined) {
    // A resolved call stays in its lane: the next one is told of a success, or inherits a failure's key.
    const others = after.open.filter((entry) => entry.call !== call.id && !repeats.includes(entry.call));
    after = { ...after, open: resolved ? [...others, { lane: attempt.lane, call: call.id }] : others };
  }
  if (after !== before) transaction.putConversation(keys, after);
}

export function withSuccess(conversation: ConversationRecord, tool: string): ConversationRecord {
  const { succeeded } = conversation;
  return succeeded.includes(tool) ? conversation : { ...conversation, succeeded: [...succeeded, tool] };
}
