import type { Json } from "../core/json.js";
import { callKey } from "../ledger/keys.js";
import { decideApproval, LedgerRefusal } from "../ledger/operations.js";
import type { CallRecord } from "../ledger/records.js";
import { jsonEqual } from "../values/canonical.js";
import { type Answer, refusal } from "./answers.js";
import { startWaiting, stopWaiting } from "./budget.js";
import type { Checked, Delivery } from "./delivery.js";
import {
  APPROVAL_DENIED,
  APPROVAL_EXPIRED,
  APPROVAL_UNAVAILABLE,
  type Failure,
  VERSION_NOT_DEPLOYED,
} from "./failures.js";
import { storedInput } from "./inquiry.js";
import { changeTask, type Session } from "./session.js";

const WAITING = JSON.stringify({
  pendingApproval: true,
  message:
    "A person must approve this action. It has not been done yet. Do not send it again; tell the user.",
});

/** Why an approval that was asked for can no longer let its call run. */
export function spentApproval({ approval }: CallRecord, now: number): Failure | undefined {
  if (approval?.decision === "denied") return APPROVAL_DENIED;
  return approval && approval.expiresAt <= now ? APPROVAL_EXPIRED : undefined;
}

/** Passes on an answer that a client has relayed. False if the approval is decided already, has expired or never was. */
export async function relayDecision(
  { services }: Session,
  id: string,
  decision: "approved" | "denied",
  by: string,
): Promise<boolean> {
  try {
    return await services.during(() => decideApproval(services.ledger, id, decision, by));
  } catch (error) {
    if (error instanceof LedgerRefusal) return false;
    throw error;
  }
}

/** Undefined if a person has approved exactly this input, and the call may run. */
export async function seekApproval(
  delivery: Delivery,
  { tool }: Checked,
  inputText: string,
): Promise<Answer | undefined> {
  const { session, transaction, id } = delivery;
  if (session.standalone?.canAsk === false) return refusal(APPROVAL_UNAVAILABLE);
  await transaction.load([callKey(id)]);
  const { now } = transaction;
  const input = JSON.parse(inputText) as Json;
  const record = transaction.getCall(id);
  const expiresAt = record?.approval?.expiresAt ?? now + session.services.limits.approvalMs;
  if (record) {
    const spent = spentApproval(record, now);
    if (!spent && (record.input?.version ?? 0) > tool.newest.contract.version)
      return refusal(VERSION_NOT_DEPLOYED);
    // A deploy can change what the same call means, and nobody has approved that.
    const approved = spent ? undefined : storedInput(delivery, record);
    if (approved === undefined || !jsonEqual(approved, input)) return refusal(spent ?? APPROVAL_EXPIRED);
    if (record.approval?.decision === "approved") {
      delivery.approvedRead = !tool.writes;
      changeTask(session, transaction, (task) => stopWaiting(task, id, now));
      return undefined;
    }
  } else {
    const stored = { version: tool.newest.contract.version, text: inputText };
    const pending = { state: "pending_approval", input: stored, approval: { expiresAt } } as const;
    transaction.putCall({ ...delivery.newRecord(), ...pending }, session.home.owner);
  }
  changeTask(session, transaction, (task) => startWaiting(task, id, now, expiresAt));
  const approval = { id, tool: tool.name, input, expiresAt };
  return { state: "pending_approval", result: WAITING, approval, redelivered: record && true };
}
