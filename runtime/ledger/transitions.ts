import { randomUUID } from "node:crypto";
import { updated } from "../core/json.js";
import type { CallState } from "../core/outcome.js";
import { callIdIn, callKey, digest, ownerOf } from "./keys.js";
import {
  type ApprovalRecord,
  type Attempt,
  type CallRecord,
  type ClaimedCall,
  type ConversationRecord,
  decisionsOf,
  generationOf,
  isClaimed,
  isLive,
  isUnsettled,
  keysOf,
  labelOf,
  maskedInputOf,
  newestVersionOf,
  type PersonDecision,
  type StoredInput,
  type StoredRefusal,
} from "./records.js";
import type { Transaction } from "./transaction.js";

// Every change to a call's record is staged here, and nowhere else.

type Unstated = Omit<CallRecord, "state">;

export type Outcome =
  | ({ state: "succeeded" } & Pick<CallRecord, "output" | "rawOutput" | "cancelled">)
  | { state: "failed"; refusal?: StoredRefusal };

function put<Call extends CallRecord>(transaction: Transaction, call: Call): Call {
  transaction.put("call", callKey(call.id), ownerOf(call.principal), call, labelOf(call));
  return call;
}

export function requestApproval(
  transaction: Transaction,
  call: Unstated,
  input: StoredInput,
  approval: ApprovalRecord,
): void {
  put(transaction, {
    ...call,
    state: "pending_approval",
    input,
    maskedInput: maskedInputOf({ input }),
    approval,
  });
}

export function joinApproval(transaction: Transaction, call: Unstated, joins: string): void {
  put(transaction, { ...call, state: "pending_approval", joins });
}

export function recordSharing(
  transaction: Transaction,
  call: CallRecord,
  sharedWith: readonly string[],
): void {
  put(transaction, { ...call, sharedWith });
}

/** Refuses a call that has joined `first`, which is rewritten so that it cannot be claimed for that call meanwhile. */
export function leaveApproval(
  transaction: Transaction,
  call: CallRecord,
  first: CallRecord,
  refusal: StoredRefusal | undefined,
): void {
  put(transaction, first);
  rejectCall(transaction, { ...call, joins: undefined }, refusal);
}

/** The call with one more entry in its audit trail. */
export function withDecision<Call extends Unstated>(
  { now: at }: Transaction,
  call: Call,
  { decision, by, note }: Omit<PersonDecision, "at">,
): Call {
  const decisions = [...decisionsOf(call), { decision, by, at, note }];
  return { ...call, decisions, maskedInput: maskedInputOf(call) };
}

export function recordDecision(
  transaction: Transaction,
  call: CallRecord & { approval: ApprovalRecord },
  decision: "approved" | "denied",
  by: string,
  note: string | undefined,
): CallRecord {
  const approval = { ...call.approval, decision, by, at: transaction.now };
  return put(transaction, {
    ...withDecision(transaction, call, { decision, by, note }),
    state: decision,
    input: decision === "approved" ? call.input : undefined,
    approval,
  });
}

/** A refusal with a passing cause leaves an approval standing. */
export function rejectCall(
  transaction: Transaction,
  call: Unstated,
  refusal: StoredRefusal | undefined,
): void {
  if (call.approval && refusal?.passingIn !== undefined)
    put(transaction, { ...call, state: call.approval.decision ?? "pending_approval", refusal });
  else put(transaction, { ...call, state: "rejected", input: undefined, refusal });
}

export function recordReplay(
  transaction: Transaction,
  call: Unstated,
  { id, output, rawOutput }: CallRecord,
): void {
  put(transaction, { ...call, state: "succeeded", input: undefined, output, rawOutput, replayOf: id });
}

/** An approved read runs at each delivery, and is listed with its latest outcome. */
export function recordApprovedRead(transaction: Transaction, id: string, state: CallState): void {
  const call = transaction.getCall(id);
  if (call && (state === "succeeded" || state === "failed")) put(transaction, { ...call, state });
}

export function recordClaim(transaction: Transaction, call: Unstated, attempt: Attempt): ClaimedCall {
  return put(transaction, updated(call, { state: "executing", attempt }));
}

/** Whoever finds this call but not its successor must not run under the key, which may have succeeded since. */
export function passKeyOn(transaction: Transaction, call: ClaimedCall, passedTo: string): void {
  put(transaction, { ...call, attempt: { ...call.attempt, passedTo } });
}

/** Starts another attempt on the record of a write whose outcome is unknown. */
export function recordResend(
  transaction: Transaction,
  call: ClaimedCall,
  next: Pick<
    Attempt,
    "token" | "idempotencyKey" | "leaseUntil" | "generation" | "actions" | "digests" | "resentIn"
  >,
): ClaimedCall {
  const { attempt } = call;
  return put(transaction, {
    ...call,
    state: "executing",
    attempt: {
      ...attempt,
      ...next,
      leaseUntil: Math.max(attempt.leaseUntil, next.leaseUntil),
      resent: true,
      overlapped: isLive(call, transaction.now) || undefined,
      rekeyed: attempt.rekeyed ?? (next.idempotencyKey !== attempt.idempotencyKey || undefined),
    },
  });
}

/** Makes a call share the outcome of the write that it sent again, so that only that one needs settling. */
export function linkResend(transaction: Transaction, call: Unstated, resendOf: string): void {
  put(transaction, { ...call, state: "outcome_unknown", input: undefined, attempt: undefined, resendOf });
}

/** Gives a linked call the outcome of its own attempt. */
export function unlinkResend(transaction: Transaction, call: CallRecord, outcome: Outcome): void {
  put(transaction, { ...call, ...outcome, resendOf: undefined, settledAt: transaction.now });
}

/** False if the attempt has ended or been settled meanwhile. */
export function renewLease(transaction: Transaction, call: ClaimedCall, forMs: number): boolean {
  const { attempt } = call;
  if (!isUnsettled(call) || attempt.leaseUntil === 0) return false;
  put(transaction, {
    ...call,
    attempt: { ...attempt, leaseUntil: Math.max(attempt.leaseUntil, transaction.now + forMs) },
  });
  return true;
}

/** `runsForMs`: how long the attempt may go on without a sign of life, 0 if it has ended, and absent if nobody knows. */
export function markUnknown(
  transaction: Transaction,
  call: ClaimedCall,
  runsForMs?: number,
  cause?: string,
): void {
  let attempt = { ...call.attempt, cause: cause ?? call.attempt.cause };
  // Where attempts overlap, the end of one says nothing of the others, so the lease must run out.
  if (runsForMs !== undefined && attempt.leaseUntil !== 0 && !attempt.overlapped) {
    const { now } = transaction;
    attempt =
      runsForMs === 0
        ? { ...attempt, leaseUntil: 0, endedAt: now }
        : { ...attempt, leaseUntil: now + runsForMs };
  }
  put(transaction, { ...call, state: "outcome_unknown", attempt });
}

/** Notes that a success has been reported to a later call. */
export function markReported(
  transaction: Transaction,
  call: ClaimedCall,
  change: Pick<CallRecord, "toldTo" | "settledAt" | "attempt">,
): void {
  put(transaction, { ...call, untold: undefined, cancelled: undefined, ...change });
}

/**
 * Records what became of a write. `resolved` is absent only where its caller is told in time. Returns the other
 * call that has succeeded under the same key, if there is one.
 */
export async function recordOutcome(
  transaction: Transaction,
  call: ClaimedCall,
  outcome: Outcome,
  resolved: CallRecord["resolved"],
): Promise<CallRecord | undefined> {
  const { attempt } = call;
  const keys = keysOf(call);
  const succeeded = outcome.state === "succeeded";
  const happensOnce = (attempt.class ?? "non_idempotent_write") === "non_idempotent_write";
  const mayBeDoubled = succeeded && happensOnce && (attempt.keptKey || call.state === "failed");
  const { twin, actions } = mayBeDoubled ? await takeAction(transaction, call) : {};
  const untold = (succeeded && happensOnce && resolved !== undefined) || undefined;
  const settled = { input: undefined, refusal: undefined, pruned: undefined, settledAt: transaction.now };
  const taken = actions && attempt.actions && { attempt: { ...attempt, actions } };
  put(transaction, updated(call, { resolved, untold, doubles: twin?.id, ...settled, ...taken, ...outcome }));

  await transaction.load([keys.conversation]);
  const before = transaction.get("conversation", keys.conversation);
  if (!before) return twin;
  let after = succeeded ? afterEffect(withSuccess(before, call.tool), call) : before;
  if (attempt.lane !== undefined) {
    if (succeeded && happensOnce) after = withUnpinned(after, call);
    // A late success stays in its lane until a call is told. Format 1 left a failure there too, for its key.
    const stays = untold || (resolved && !attempt.actions);
    const others = after.open.filter((entry) => entry.call !== call.id);
    after = { ...after, open: stays ? [...others, { lane: attempt.lane, call: call.id }] : others };
  }
  if (after !== before) transaction.putConversation(keys, after);
  return twin;
}

/** Points the action at this success, so that two successes under one key cannot commit without one seeing the other. */
async function takeAction(
  transaction: Transaction,
  call: ClaimedCall,
): Promise<{ twin: CallRecord | undefined; actions: readonly string[] }> {
  // The calls that took its key may be known by other actions, and its own may have moved on to a meant repeat.
  const successors = await loadSuccessors(transaction, call);
  const sharers = [call, ...successors.filter(isUnsettled)];
  const actions = [...new Set(sharers.flatMap(({ attempt }) => attempt.actions ?? []))];
  await transaction.load(actions);
  const others = actions
    .flatMap((action) => transaction.get("action", action)?.call ?? [])
    .filter((id) => id !== call.id);
  await transaction.load(others.map(callKey));
  for (const action of actions) transaction.put("action", action, ownerOf(call.principal), { call: call.id });
  const twin = [...others.map((id) => transaction.getCall(id)), ...successors].find(
    (other) =>
      other?.state === "succeeded" &&
      !other.replayOf &&
      other.attempt?.idempotencyKey === call.attempt.idempotencyKey,
  );
  return { twin, actions };
}

/** The calls that have taken over this one's key, in order. */
export async function loadSuccessors(transaction: Transaction, call: ClaimedCall): Promise<ClaimedCall[]> {
  const id = call.attempt.passedTo ?? call.rerunBy;
  if (id === undefined) return [];
  await transaction.load([callKey(id)]);
  const next = transaction.getCall(id);
  return isClaimed(next) ? [next, ...(await loadSuccessors(transaction, next))] : [];
}

/** A write that takes effect after a later one has begun may have undone it. */
export function afterEffect(conversation: ConversationRecord, call: ClaimedCall): ConversationRecord {
  const { lastWrite } = conversation;
  if (lastWrite === undefined || lastWrite === generationOf(call) || call.attempt.assumed)
    return conversation;
  return { ...conversation, lastWrite: undefined };
}

function withUnpinned(conversation: ConversationRecord, call: ClaimedCall): ConversationRecord {
  const [{ id, tool }, newest] = [call, newestVersionOf(call)];
  const others = (conversation.unpinned ?? []).filter(
    (entry) => entry.tool !== tool || entry.newest !== newest,
  );
  return updated(conversation, { unpinned: [...others, { tool, newest, call: id }] });
}

export function withSuccess(conversation: ConversationRecord, tool: string): ConversationRecord {
  const { succeeded } = conversation;
  return succeeded.includes(tool) ? conversation : { ...conversation, succeeded: [...succeeded, tool] };
}

/** A person has looked into two successes under one key. */
export function acknowledgeDouble(transaction: Transaction, call: CallRecord): void {
  put(transaction, { ...call, doubles: undefined });
}

/** Puts right the output that a person gave when they settled it. */
export function correctOutput(
  transaction: Transaction,
  call: CallRecord,
  output: CallRecord["output"],
): void {
  put(transaction, { ...call, output });
}

export function eraseCall(transaction: Transaction, call: CallRecord): void {
  transaction.delete("call", callKey(call.id));
}

/**
 * Stages a record which says that a write succeeded, and returns its id. Even a call's own id is a digest of its
 * arguments, so this has a new one. `identity` is kept only where it identifies the action beyond its task.
 */
export function leaveTombstone(transaction: Transaction, call: CallRecord, identity: string): string {
  const { principal, conversation, task, tool, name, version, createdAt, settledAt, untold } = call;
  const id = callIdIn(call.id, digest(randomUUID()));
  const lane = isClaimed(call) ? call.attempt.lane : undefined;
  const attempt = {
    token: "",
    idempotencyKey: id,
    identity,
    digests: [],
    lane: lane === tool ? lane : undefined,
    leaseUntil: 0,
  };
  const about = { principal, conversation, task, callId: "", tool, name, version, createdAt, settledAt };
  return put(transaction, { id, ...about, state: "succeeded", attempt, untold, pruned: true }).id;
}
