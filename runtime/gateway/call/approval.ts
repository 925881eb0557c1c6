import type { Json } from "../../core/json.js";
import { doubtOf, type Run } from "../../ledger/decide.js";
import { callKey } from "../../ledger/keys.js";
import type { CallRecord } from "../../ledger/records.js";
import { requestApproval } from "../../ledger/transitions.js";
import { jsonEqual } from "../../values/canonical.js";
import {
  APPROVAL_DENIED,
  APPROVAL_EXPIRED,
  APPROVAL_UNAVAILABLE,
  type Failure,
  VERSION_NOT_DEPLOYED,
} from "../api/failures.js";
import { startWaiting, stopWaiting } from "../state/budget.js";
import { type Delivery, recordFor, type ValidCall } from "../state/call.js";
import { type Decision, refuse } from "../state/decision.js";
import { changeTask } from "../state/session.js";
import { describeEarlier } from "../write/repeats.js";
import { storedInput } from "../write/results.js";

const WAITING = JSON.stringify({
  pendingApproval: true,
  message:
    "A person must approve this action. It has not been done yet. Do not send it again; tell the user.",
});

/** Why an approval that was asked for can no longer let its call run. */
export function lapsedApproval({
  record,
  transaction,
}: Pick<Delivery, "record" | "transaction">): Failure | undefined {
  if (record?.approval?.decision === "denied") return APPROVAL_DENIED;
  return record?.approval && record.approval.expiresAt <= transaction.now ? APPROVAL_EXPIRED : undefined;
}

/** Asks for approval, unless that has been done. Undefined if a person has approved exactly this input. */
export async function checkApproval(
  call: ValidCall,
  delivery: Delivery,
  run: Run | undefined,
): Promise<Decision | undefined> {
  const { session, tool } = call;
  const { transaction } = delivery;
  if (session.policy.confirmer === "nobody") return refuse(APPROVAL_UNAVAILABLE);
  // A read has a record only for its approval, so it is not loaded before.
  const id = delivery.id();
  await transaction.load([callKey(id)]);
  const record = transaction.getCall(id);
  const { now } = transaction;
  const text = call.write?.inputText ?? JSON.stringify(call.args.input);
  const input = JSON.parse(text) as Json;
  const failure =
    record?.approval && (lapsedApproval({ record, transaction }) ?? changedInput(call, record, input));
  if (failure) return refuse(failure);
  if (record?.approval?.decision === "approved") {
    changeTask(session, transaction, (task) => stopWaiting(task, id, now));
    return undefined;
  }

  const expiresAt = record?.approval?.expiresAt ?? now + session.services.limits.approvalMs;
  const { version } = tool.newest.contract;
  const despite = run?.despite ?? [];
  if (!record?.approval || record.refusal) {
    const pending = { ...recordFor(call, delivery), confirms: despite.map(doubtOf) };
    requestApproval(transaction, pending, { version, text, context: call.contextDigest }, { expiresAt });
  }
  changeTask(session, transaction, (task) => startWaiting(task, id, now, expiresAt));
  const { write } = call;
  const warning = write && despite.map((earlier) => describeEarlier(write, earlier)).join(" ");
  const approval = { id, tool: tool.name, input, expiresAt, ...(warning && { warning }) };
  return {
    do: "answer",
    answer: { state: "pending_approval", result: WAITING, approval, redelivered: record?.approval && true },
  };
}

/** A deploy, or another context, can change what the same call means, and nobody has approved that. */
function changedInput(call: ValidCall, record: CallRecord, input: Json): Failure | undefined {
  if ((record.input?.version ?? 0) > call.tool.newest.contract.version) return VERSION_NOT_DEPLOYED;
  const approved = storedInput(call, record);
  return approved !== undefined && record.input?.context === call.contextDigest && jsonEqual(approved, input)
    ? undefined
    : APPROVAL_EXPIRED;
}
