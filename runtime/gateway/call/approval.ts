import type { Json } from "../../core/json.js";
import { doubtOf, type Run } from "../../ledger/decide.js";
import { callKey } from "../../ledger/keys.js";
import { type ApprovalRecord, type CallRecord, denialNoteOf, isWaiting } from "../../ledger/records.js";
import { joinApproval, rejectCall, requestApproval } from "../../ledger/transitions.js";
import { jsonEqual } from "../../values/canonical.js";
import {
  APPROVAL_AHEAD,
  APPROVAL_EXPIRED,
  APPROVAL_UNAVAILABLE,
  approvalDenied,
  type Failure,
  HELD,
} from "../api/failures.js";
import { refusal, storedRefusal } from "../state/answer.js";
import { startWaiting, stopWaiting } from "../state/budget.js";
import { type Delivery, recordFor, salted, type ValidCall } from "../state/call.js";
import { AGAIN, type Decision, refuse } from "../state/decision.js";
import { changeTask } from "../state/session.js";
import { loadHistory, successesIn } from "../write/history.js";
import { describeEarlier } from "../write/repeats.js";
import { inputToStore, storedInput } from "../write/results.js";
import { loadDecisive, pointerOf } from "./shared-approval.js";

const NOT_YET = "A person must approve this action. It has not been done yet.";
const WAITING = JSON.stringify({
  pendingApproval: true,
  message: `${NOT_YET} Do not send it again; tell the user.`,
});

/** Without a task there is no response to handle again, so the caller has to come back. */
function comeBackLater(approval: string): string {
  const message = `${NOT_YET} Tell the user. Once it has been approved, send the very same call again, and it will run.`;
  return JSON.stringify({ pendingApproval: true, approval, message });
}

/** Why an approval that was asked for can no longer let its call run. */
export function lapsedApproval({
  record,
  transaction,
}: Pick<Delivery, "record" | "transaction">): Failure | undefined {
  if (record?.approval?.decision === "denied") return approvalDenied(denialNoteOf(record));
  return record?.approval && record.approval.expiresAt <= transaction.now ? APPROVAL_EXPIRED : undefined;
}

/**
 * Asks for approval, unless that has been done. Returns the approval's id if a person has approved exactly this
 * input. `repeatOnly`: the call needs none, but for the doubts that `run` has.
 */
export async function checkApproval(
  call: ValidCall,
  delivery: Delivery,
  run: Run | undefined,
  repeatOnly: boolean,
): Promise<Decision | string> {
  const { session, tool, write } = call;
  const { transaction } = delivery;
  if (session.policy.approver === "nobody") return refuse(APPROVAL_UNAVAILABLE);
  // A read has a record only for its approval, so it is not loaded before.
  const record = await loadDecisive(transaction, delivery.id());
  const { now } = transaction;
  const text = write?.inputText ?? JSON.stringify(call.args.input);
  const input = JSON.parse(text) as Json;
  const obstacleTo = (asked: CallRecord): Failure | undefined =>
    // The caller may have answered that lesser question, but may not answer this one.
    asked.approval?.repeatOnly && !repeatOnly ? APPROVAL_EXPIRED : changedInput(call, asked, input);

  const outcome = record?.approval
    ? asRefusal(lapsedApproval({ record, transaction }) ?? obstacleTo(record))
    : await joinWaiting(call, delivery, (asked) => !obstacleTo(asked));
  if (outcome) return outcome;
  if (record?.approval?.decision === "approved") {
    changeTask(session, transaction, (task) => stopWaiting(task, delivery.id(), now));
    return record.id;
  }

  const despite = run?.despite ?? [];
  const warning = (write && despite.map((earlier) => describeEarlier(write, earlier)).join(" ")) || undefined;
  const id = record?.id ?? delivery.id();
  const asked: ApprovalRecord = record?.approval ?? {
    expiresAt: now + session.services.limits.approvalMs,
    warning,
    repeatOnly: (repeatOnly && run?.askUser) || undefined,
    pointer: pointerOf(call),
  };
  if (!record?.approval || record.refusal) {
    const pending = { ...(await waitingRecord(call, delivery)), confirms: despite.map(doubtOf) };
    requestApproval(transaction, pending, inputToStore(call, text), asked);
    if (!record?.approval && asked.pointer) point(call, delivery, asked.pointer, id);
  }
  const { expiresAt } = asked;
  changeTask(session, transaction, (task) => startWaiting(task, delivery.id(), now, expiresAt));
  const approval = {
    id,
    tool: tool.name,
    input,
    expiresAt,
    ...(warning && { warning }),
    ...(asked.repeatOnly && { repeatOnly: asked.repeatOnly }),
  };
  const result = session.policy.keepsTask ? WAITING : comeBackLater(id);
  return {
    do: "answer",
    answer: { state: "pending_approval", result, approval, redelivered: record?.approval && true },
  };
}

async function waitingRecord(call: ValidCall, delivery: Delivery): Promise<Omit<CallRecord, "state">> {
  const history = call.write && (await loadHistory(call, call.write, delivery.transaction));
  return { ...recordFor(call, delivery), askedAfter: history && successesIn(history).map(({ id }) => id) };
}

function asRefusal(failure: Failure | undefined): Decision | undefined {
  return failure && refuse(failure);
}

/** Undefined if the action has no approval that `covers` this call and is still to be used. */
async function joinWaiting(
  call: ValidCall,
  delivery: Delivery,
  covers: (asked: CallRecord) => boolean,
): Promise<Decision | undefined> {
  const { transaction } = delivery;
  const pointer = pointerOf(call);
  if (!pointer) return undefined;
  await transaction.load([pointer]);
  const found = transaction.get("action", pointer);
  if (!found) return undefined;
  await transaction.load([callKey(found.call)]);
  const first = transaction.getCall(found.call);
  if (!first?.approval || first.refusal || first.approval.expiresAt <= transaction.now) return undefined;

  // Only by sending its call again can a caller without a task hear of somebody else's denial. It hears once.
  if (
    first.state === "denied" &&
    call.session.policy.approver === "application" &&
    !first.approval.repeatOnly
  ) {
    const denial = lapsedApproval({ record: first, transaction }) as Failure;
    rejectCall(transaction, first, storedRefusal(refusal(denial)));
    return refuse(denial);
  }
  if (!isWaiting(first, transaction.now) || !covers(first)) return undefined;
  // Twice in one turn may be meant twice, as in on, off, on. The rules for repeats can tell once the first has run.
  if (call.write && found.turn === turnOf(call)) return call.turn.isAhead ? refuse(HELD) : undefined;
  const own = await waitingRecord(call, delivery);
  // That approval does not cover a repeat of what has been done since it was asked for.
  if (own.askedAfter?.some((id) => first.askedAfter?.includes(id) === false)) return undefined;
  joinApproval(transaction, own, first.id);
  point(call, delivery, pointer, first.id);
  // Whether or not this commits, the next round of checks finds out.
  await transaction.commit();
  return AGAIN;
}

/** Responses in different tasks may have one id. */
function turnOf({ session, turn }: ValidCall): string {
  return salted(session, session.taskId, turn.id());
}

function point(call: ValidCall, { transaction }: Delivery, pointer: string, id: string): void {
  transaction.put("action", pointer, call.session.keys.owner, { call: id, turn: turnOf(call) });
}

/** A deploy, or another context, can change what the same call means, and nobody has approved that. */
function changedInput(call: ValidCall, record: CallRecord, input: Json): Failure | undefined {
  if ((record.input?.version ?? 0) > call.tool.newest.contract.version) return APPROVAL_AHEAD;
  const approved = storedInput(call, record);
  return approved !== undefined && record.input?.context === call.contextDigest && jsonEqual(approved, input)
    ? undefined
    : APPROVAL_EXPIRED;
}
