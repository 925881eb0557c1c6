import { type CallRecord, isClaimed, isLive, isUnsettled } from "../../ledger/records.js";
import { APPROVAL_EXPIRED, NOT_CARRIED_OUT } from "../api/failures.js";
import { type Answer, refusal } from "../state/answer.js";
import type { CheckedCall, Delivery } from "../state/call.js";
import type { Decision } from "../state/decision.js";
import type { Recovery } from "./recovery.js";
import { succeeded } from "./results.js";

/** What a call gets that has a record. Undefined if it has no answer yet, and must be checked. */
export async function answerRedelivery(
  call: CheckedCall,
  { transaction }: Delivery,
  record: CallRecord,
  recovery: Recovery,
): Promise<Decision | undefined> {
  if (record.state === "pending_approval" || record.state === "approved" || record.state === "denied")
    return undefined;
  if (!isClaimed(record) || !isUnsettled(record)) return { do: "answer", answer: storedAnswer(call, record) };
  recovery.ownClaim = record.id;
  if (!recovery.waited.has(record.id) && isLive(record, transaction.now)) return recovery.wait(record);
  if (!recovery.asked.has(record.id)) return recovery.reconcile(record);
  return { do: "answer", answer: recovery.giveUp(record, true) };
}

function storedAnswer(call: CheckedCall, record: CallRecord): Answer {
  const again = { redelivered: true, reportsOn: record.replayOf ?? record.id } as const;
  if (record.state === "succeeded")
    return { ...succeeded(call, record.output, record.replayOf !== undefined), replayed: true, ...again };
  if (record.refusal) return { ...structuredClone(record.refusal), ...again };
  return {
    ...(record.state === "failed" ? refusal(NOT_CARRIED_OUT, "failed") : refusal(APPROVAL_EXPIRED)),
    ...again,
  };
}
