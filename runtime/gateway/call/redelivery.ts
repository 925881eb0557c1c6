import { canShare, nextRecoveryStep } from "../../ledger/decide.js";
import { callKey } from "../../ledger/keys.js";
import { type CallRecord, isClaimed, isUnsettled } from "../../ledger/records.js";
import { recordSharing } from "../../ledger/transitions.js";
import { APPROVAL_EXPIRED, mayBeUndone, NOT_CARRIED_OUT, TASK_EXPIRED } from "../api/failures.js";
import { type Answer, refusal } from "../state/answer.js";
import { remember } from "../state/budget.js";
import type { CheckedCall, Delivery } from "../state/call.js";
import { type Decision, refuse } from "../state/decision.js";
import { conversationIn, taskIn } from "../state/session.js";
import type { Recovery } from "../write/recovery.js";
import { describeEarlier } from "../write/repeats.js";
import { mayHoldSecrets, showStored, storedSuccess, withMaskedResult } from "../write/results.js";
import type { Hooks } from "./hooks.js";

/** What a call gets that has been delivered before. Undefined if it has no answer yet, and must be checked. */
export async function answerRedelivery(
  call: CheckedCall,
  delivery: Delivery,
  hooks: Hooks,
  recovery: Recovery,
): Promise<Decision | undefined> {
  const { transaction, record, joined } = delivery;
  const task = taskIn(call.session, transaction);
  recovery.unsettled = undefined;
  if (!record) return task.pruned || joined ? refuse(TASK_EXPIRED) : undefined;
  if (record.resendOf) await transaction.load([callKey(record.resendOf)]);
  const decisive = record.resendOf ? transaction.getCall(record.resendOf) : record;
  if (!decisive) return refuse(TASK_EXPIRED);

  if (isClaimed(decisive) && isUnsettled(decisive)) {
    recovery.unsettled = decisive;
    recovery.startedAs = decisive.id;
    const step = nextRecoveryStep([decisive], { ...recovery, now: transaction.now });
    if (step) return step.do === "wait" ? recovery.wait(decisive) : recovery.reconcile(decisive);
    // Sending it again takes the checks. If one of them refuses, the outcome is still unknown.
    return !call.failure && call.write?.resend && decisive.input?.context === call.contextDigest
      ? undefined
      : { do: "answer", answer: recovery.giveUp(decisive) };
  }
  if (isUndecided(decisive, task.latestTurn ?? "")) return undefined;
  const again = {
    redelivered: true,
    reportsOn: decisive.state === "rejected" ? undefined : (decisive.replayOf ?? decisive.id),
  } as const;
  const ranForAnother = record.ranAs?.id !== joined?.id;
  const isOwn = decisive === record && !record.replayOf && !ranForAnother;
  const answer =
    (ranForAnother && shareSuccess(call, delivery, record)) ||
    (await storedAnswer(call, record, decisive, isOwn, hooks));
  return { do: "answer", answer: { ...answer, ...again } };
}

/** Lets a call have the success of one that shared its approval, for good. Returns a refusal if a later write may have undone that. */
function shareSuccess(
  call: CheckedCall,
  { transaction, joined }: Delivery,
  record: CallRecord,
): Answer | undefined {
  const { id } = joined ?? record;
  const write = call.failure ? undefined : call.write;
  if (!write || record.state !== "succeeded" || !isClaimed(record) || record.sharedWith?.includes(id))
    return undefined;
  if (!canShare(write, conversationIn(call.session, transaction), record)) {
    const { shown } = showStored(call, record.output, false) ?? {};
    return refusal(mayBeUndone(describeEarlier(write, record), shown));
  }
  recordSharing(transaction, record, remember(record.sharedWith, id));
  return undefined;
}

/** A refusal whose cause may pass stands only once the model can have read it, as a later response shows. */
function isUndecided({ state, refusal }: CallRecord, latestTurn: string): boolean {
  if (state === "denied") return true;
  return refusal ? refusal.passingIn === latestTurn : state === "pending_approval" || state === "approved";
}

async function storedAnswer(
  call: CheckedCall,
  record: CallRecord,
  decisive: CallRecord,
  isOwn: boolean,
  hooks: Hooks,
): Promise<Answer> {
  if (decisive.state === "succeeded") {
    if (!isOwn) return storedSuccess(call, decisive, "duplicate");
    const isShown = !mayHoldSecrets(call, record) || (await isStillAllowed(call, record, hooks));
    return { ...storedSuccess(call, record, isShown ? "unmasked" : "masked"), replayed: true };
  }
  if (decisive.refusal) return withMaskedResult(call, record.version, structuredClone(decisive.refusal));
  return decisive.state === "failed" ? refusal(NOT_CARRIED_OUT, "failed") : refusal(APPROVAL_EXPIRED);
}

/** A refusal cannot deny a write that has happened, but it does hide the secrets in its result. */
async function isStillAllowed(call: CheckedCall, { approval }: CallRecord, hooks: Hooks): Promise<boolean> {
  const permission = call.failure ?? (await hooks.authorize(call));
  return permission === "allow" || (permission === "ask" && approval?.decision === "approved");
}
