import { callKey } from "../../ledger/keys.js";
import { type CallRecord, type ClaimedCall, isUnsettled } from "../../ledger/records.js";
import { Transaction } from "../../ledger/transaction.js";
import {
  afterEffect,
  markUnknown,
  type Outcome,
  recordOutcome,
  rejectCall,
  unlinkResend,
} from "../../ledger/transitions.js";
import type { Failure } from "../api/failures.js";
import { announceDoubled, announceSettled } from "../observe/settlements.js";
import { type Answer, refusal, storedRefusal } from "../state/answer.js";
import type { ClearedWrite } from "../state/decision.js";
import { changeConversation, conversationIn } from "../state/session.js";
import { recordOf } from "./lease.js";
import { inputToStore, unknownOutcome } from "./results.js";

// What has happened must reach the ledger, so each of these goes on trying during an outage.

/** The window starts at a write's end, so after a slow one the ledger's clock is read again. */
const CLOCK_STALE_AFTER_MS = 100;

/**
 * `claim` has the records as they were claimed. It is absent where the caller has been told something else.
 * Returns true if a later attempt has begun meanwhile.
 */
export async function saveOutcome(
  cleared: ClearedWrite,
  outcome: Outcome,
  claim: Transaction | undefined,
): Promise<boolean> {
  const { session } = cleared.call;
  const { attempt, tool } = cleared.claimed;
  const isLate = claim === undefined;
  // Only a commit that changes a record notices that it is out of date, so the others are read again.
  const changesConversation =
    attempt.lane !== undefined || (claim && !conversationIn(session, claim).succeeded.includes(tool));
  const isClockStale = performance.now() - cleared.readAt > CLOCK_STALE_AFTER_MS;
  if (!changesConversation || attempt.keptKey || isClockStale) claim?.reset();
  let isOvertaken = false;
  const stage = async (transaction: Transaction, record: ClaimedCall): Promise<() => void> => {
    isOvertaken = !isLatestAttempt(cleared, record);
    const linked = transaction.getCall(cleared.deliveryId);
    // A redelivery may already have been given the success that it shares.
    const ownsFailure = !cleared.write.resend && !(isLate && record.state === "succeeded");
    if (linked?.resendOf && (outcome.state === "succeeded" || ownsFailure))
      unlinkResend(transaction, linked, outcome);
    if (!changesRecord(cleared, record, outcome, isLate)) {
      stageWithoutOutcome(cleared, transaction, record, outcome);
      return () => {};
    }
    const wasUnknown = record.state !== "executing" && record.state !== "succeeded";
    const twin = await recordOutcome(
      transaction,
      record,
      outcome,
      isLate || wasUnknown ? { through: "late_result" } : undefined,
    );
    return () => {
      if (wasUnknown) announceSettled(session, record, outcome.state, "late_result");
      else if (record.id !== cleared.deliveryId) announceSettled(session, record, outcome.state, "resend");
      if (twin) announceDoubled(session, record, twin);
    };
  };
  await save(cleared, stage, claim);
  return isOvertaken;
}

/** A success overrules a finding of failure. A failure counts only where no other attempt may have succeeded. */
function changesRecord(
  cleared: ClearedWrite,
  record: CallRecord,
  outcome: Outcome,
  isLate: boolean,
): boolean {
  if (outcome.state === "failed")
    return isUnsettled(record) && isLatestAttempt(cleared, record) && !record.attempt?.resent;
  // It was sent again under a new key because this attempt may have been undone.
  if (record.attempt?.idempotencyKey !== cleared.claimed.attempt.idempotencyKey) return false;
  // Where an earlier attempt has succeeded late, this one's caller is now told of it.
  return (
    record.state !== "succeeded" || (!isLate && record.untold === true && record.attempt?.resent === true)
  );
}

function stageWithoutOutcome(
  cleared: ClearedWrite,
  transaction: Transaction,
  record: ClaimedCall,
  outcome: Outcome,
): void {
  if (outcome.state === "succeeded")
    changeConversation(cleared.call.session, transaction, (conversation) =>
      afterEffect(conversation, cleared.claimed),
    );
  else if (isUnsettled(record) && isLatestAttempt(cleared, record)) markUnknown(transaction, record, 0);
}

export function saveUnknown(cleared: ClearedWrite, hasEnded: boolean, cause?: string): Promise<void> {
  return save(cleared, async (transaction, record) => {
    if (isUnsettled(record) && isLatestAttempt(cleared, record))
      markUnknown(transaction, record, hasEnded ? 0 : cleared.call.session.services.limits.leaseMs, cause);
  });
}

/** Frees a claim whose executor was never started, or that may have been committed unawares. */
export async function withdrawClaim(cleared: ClearedWrite, failure: Failure): Promise<Answer> {
  const { call, write, claimed } = cleared;
  if (write.resend && claimed.attempt.resent) {
    await saveUnknown(cleared, true);
    return unknownOutcome(call, claimed.id, true);
  }
  const answer = refusal(failure);
  const stored = storedRefusal(answer, cleared.latestTurn);
  await save(cleared, async (transaction, record) => {
    if (!isUnsettled(record) || !isLatestAttempt(cleared, record)) return;
    const own = transaction.getCall(cleared.deliveryId) ?? record;
    if (record.attempt.resent) markUnknown(transaction, record, 0);
    else await recordOutcome(transaction, record, { state: "failed" }, undefined);
    rejectCall(
      transaction,
      {
        ...own,
        input: inputToStore(call, write.inputText),
        resendOf: undefined,
      },
      stored,
    );
  });
  return answer;
}

function isLatestAttempt({ claimed }: ClearedWrite, record: CallRecord): boolean {
  return record.attempt?.token === claimed.attempt.token;
}

/** `stage` may return what to do once its changes have committed. */
function save(
  cleared: ClearedWrite,
  stage: (transaction: Transaction, record: ClaimedCall) => Promise<(() => void) | undefined>,
  claim?: Transaction,
): Promise<void> {
  const { services } = cleared.call.session;
  const recordKeys = [...new Set([cleared.claimed.id, cleared.deliveryId])].map(callKey);
  let unused = claim;
  return services.save(async () => {
    const transaction = unused ?? new Transaction(services.ledger);
    unused = undefined;
    const onCommit = await transaction.run([...recordKeys, ...cleared.call.session.commonKeys], () => {
      const record = recordOf(cleared, transaction);
      return record && stage(transaction, record);
    });
    onCommit?.();
  });
}
