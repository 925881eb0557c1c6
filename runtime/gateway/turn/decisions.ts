import { callKey } from "../../ledger/keys.js";
import { type CallRecord, denialNoteOf, isWaiting } from "../../ledger/records.js";
import { MAX_NOTE_LENGTH } from "../../ledger/refusal.js";
import { Transaction } from "../../ledger/transaction.js";
import { leaveApproval, recordDecision, rejectCall } from "../../ledger/transitions.js";
import { approvalDenied, LEFT_BEHIND } from "../api/failures.js";
import type { AbandonedCall } from "../api/host.js";
import { loadDecisive } from "../call/shared-approval.js";
import { announceDecided } from "../observe/settlements.js";
import { refusal, storedRefusal } from "../state/answer.js";
import type { Session } from "../state/session.js";
import { recordsAt, type Ticket } from "./ticket.js";

// What an adapter passes on of its user's answers.

const DECLINED = "Nobody approved this action before the conversation went on, so it was not done.";
const NOT_REACHED = "This call was not run, since the conversation went on while it waited for an approval.";
const MAY_HAVE_RUN =
  "This call may have run, but its result is lost. Find out what it did before you send it again.";

/**
 * Records a person's decision. False if the approval was decided before, has expired, was never asked for, or is
 * not theirs to decide. A no also holds against an earlier yes, for as long as the call has not started.
 */
export async function decide(
  session: Session,
  id: string,
  decision: "approved" | "denied",
  by: string,
  note?: string,
): Promise<boolean> {
  if (!/^[0-9a-f]{32}$/.test(id) || typeof by !== "string" || by === "") return false;
  // It may come from a client, and a no must not be lost for its reason's sake.
  const kept = (typeof note === "string" && note.slice(0, MAX_NOTE_LENGTH).toWellFormed()) || undefined;
  const transaction = new Transaction(session.services.ledger);
  const decided = await transaction.run([callKey(id)], async () => {
    const call = await loadDecisive(transaction, id);
    const approval = call?.approval;
    if (!approval || !isWaiting(call, transaction.now) || approval.decision === decision) return undefined;
    if (session.policy.approver !== "anyone" && !approval.repeatOnly) return undefined;
    return recordDecision(transaction, { ...call, approval }, decision, by, kept);
  });
  if (decided) announceDecided(session, decided, decision);
  return decided !== undefined;
}

/** Sees to it that the calls which have not started never will, and says what became of each. */
export async function abandon(
  session: Session,
  { task, calls }: Ticket,
  by: string,
): Promise<AbandonedCall[]> {
  const records = await recordsAt(session, calls);
  // An approval leaves a record, so without one the task has been erased.
  const isErased = calls.some(({ waits }, index) => waits && !records[index]);
  const { principal, conversationId: conversation } = session;
  for (const [index, { id: callId, tool, version, delivery: id }] of calls.entries()) {
    const { state, id: decisive } = records[index] ?? {};
    if (state === "pending_approval" || state === "approved")
      await (decisive === id ? decide(session, id, "denied", by) : stopSharing(session, id));
    if (state || isErased || version === undefined) continue;
    const blank = { id, principal: principal.id, conversation, task, callId, tool, version };
    await leaveBehind(session, blank);
  }
  // Another process may have started one of them meanwhile.
  const settled = await recordsAt(session, calls);
  return calls.map(({ id, name, arguments: sent, waits }, index) => {
    const { attempt, replayOf, resendOf } = settled[index] ?? {};
    const mayHaveRun = isErased || attempt || replayOf || resendOf;
    const note = denialNoteOf(settled[index]);
    const declined = note ? refusal(approvalDenied(note)).result : DECLINED;
    return { id, name, arguments: sent, result: mayHaveRun ? MAY_HAVE_RUN : waits ? declined : NOT_REACHED };
  });
}

/** The approval stays open for the call that asked first. */
function stopSharing(session: Session, id: string): Promise<void> {
  const transaction = new Transaction(session.services.ledger);
  return transaction.run([callKey(id)], async () => {
    const [first, own] = [await loadDecisive(transaction, id), transaction.getCall(id)];
    if (own?.joins && first && !first.attempt)
      leaveApproval(transaction, own, first, storedRefusal(refusal(LEFT_BEHIND)));
  });
}

/** Gives a call that has no record yet a refusal as its final answer. */
function leaveBehind(session: Session, call: Omit<CallRecord, "state" | "createdAt">): Promise<void> {
  const transaction = new Transaction(session.services.ledger);
  return transaction.run([callKey(call.id)], () => {
    if (!transaction.getCall(call.id))
      rejectCall(transaction, { ...call, createdAt: transaction.now }, storedRefusal(refusal(LEFT_BEHIND)));
  });
}
