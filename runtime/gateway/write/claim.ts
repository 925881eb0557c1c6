import { randomUUID } from "node:crypto";
import { updated } from "../../core/json.js";
import { isRecent, type Resend, type Run } from "../../ledger/decide.js";
import {
  type CallRecord,
  type ClaimedCall,
  type ConversationRecord,
  generationOf,
  isClaimed,
  isUnsettled,
} from "../../ledger/records.js";
import { linkResend, passKeyOn, recordClaim, recordResend } from "../../ledger/transitions.js";
import { spend } from "../state/budget.js";
import { type Delivery, type DescribedWrite, recordFor, type ValidCall } from "../state/call.js";
import type { ClearedWrite } from "../state/decision.js";
import { changeConversation, changeTask, conversationIn, taskIn } from "../state/session.js";
import { afterWritingTurn, withConfirmation } from "./confirmation.js";
import { inputToStore } from "./results.js";

/** A lane lists this many unknown writes. Older ones block only their own arguments. */
const MAX_UNKNOWN = 8;

/** Stages the records that make this delivery the one that runs. They commit together or not at all. */
export function claimWrite(
  call: ValidCall,
  write: DescribedWrite,
  delivery: Delivery,
  verdict: Run | Resend,
): ClearedWrite {
  const { session, turn } = call;
  const { transaction } = delivery;
  if (verdict.do === "run" && verdict.keptKey) takeKey(write, delivery, verdict.idempotencyKey);
  const claimed = recordAttempt(call, write, delivery, verdict);
  for (const action of write.actions)
    transaction.put("action", action, session.keys.owner, { call: claimed.id });
  changeConversation(session, transaction, (conversation) =>
    conversationAfter(conversation, write, delivery, claimed, verdict),
  );
  // The task is rewritten even where nothing in it changes, so that it cannot be pruned under this claim.
  changeTask(session, transaction, (before) => {
    const task = updated(afterWritingTurn(before, call), {
      // The model may have answered while this call waited for approval, and has yet to read its result.
      done: undefined,
      latestTurn: turn.isResponse || delivery.record ? before.latestTurn : turn.id(),
    });
    if (verdict.do === "run") return withConfirmation(task, call, write, verdict.despite);
    return (write.resend && spend(task, session.budget)) || task;
  });
  const latestTurn = taskIn(session, transaction).latestTurn ?? "";
  return {
    do: "write",
    call,
    write,
    claimed,
    deliveryId: delivery.id(),
    readAt: delivery.readAt,
    latestTurn,
  };
}

function takeKey(write: DescribedWrite, delivery: Delivery, key: string): void {
  const { transaction } = delivery;
  for (const action of [...write.actions, ...write.related]) {
    const id = transaction.get("action", action)?.call;
    const earlier = id === undefined ? undefined : transaction.getCall(id);
    if (isClaimed(earlier) && earlier.attempt.idempotencyKey === key)
      passKeyOn(transaction, earlier, delivery.id());
  }
}

function recordAttempt(
  call: ValidCall,
  write: DescribedWrite,
  delivery: Delivery,
  verdict: Run | Resend,
): ClaimedCall {
  const { session, tool } = call;
  const { transaction } = delivery;
  const { assumed } = tool.policy.idempotency;
  const token = randomUUID();
  const attempt = {
    token,
    idempotencyKey: verdict.idempotencyKey,
    leaseUntil: transaction.now + tool.policy.timeoutMs + session.services.limits.leaseMs,
    // A write of an assumed class joins the current generation, so that the write before it stays the latest.
    generation: (assumed && conversationIn(session, transaction).lastWrite) || token,
  };
  if (verdict.do === "resend") {
    const { call: first, twins } = verdict;
    const others = delivery.id() === first.id ? twins : [...twins, recordFor(call, delivery)];
    for (const other of others) linkResend(transaction, other, first.id);
    const actions = [...new Set([...(first.attempt.actions ?? []), ...write.actions])];
    const digests = [...new Set([...write.ownDigests, ...first.attempt.digests])];
    return recordResend(transaction, first, { ...attempt, actions, digests, resentIn: session.taskId });
  }
  const newest = tool.newest.contract.version;
  const input = inputToStore(call, write.inputText);
  return recordClaim(
    transaction,
    updated(recordFor(call, delivery), {
      input,
      // The audit trail hides what has been marked as sensitive since the approval was asked for.
      maskedInput: delivery.record?.approval && (input.masked ?? delivery.record.maskedInput ?? input.text),
      ranAs: delivery.joined && idsOf(delivery.joined),
    }),
    {
      class: write.class,
      assumed,
      keptKey: verdict.keptKey || undefined,
      identity: write.identity,
      digests: write.ownDigests,
      newest,
      actions: write.actions,
      lane: write.lane,
      windowMs: session.policy.keepsTask ? undefined : write.windowMs,
      startedAt: transaction.now,
      ...attempt,
    },
  );
}

function idsOf({ id, conversation, task, callId }: CallRecord): CallRecord["ranAs"] {
  return { id, conversation, task, callId };
}

function conversationAfter(
  before: ConversationRecord,
  write: DescribedWrite,
  { transaction }: Delivery,
  { id, attempt }: ClaimedCall,
  verdict: Run | Resend,
): ConversationRecord {
  const { lane } = write;
  const latestLikelyWrite = write.class === "repeatable_write" ? before.assumed?.latestLikelyWrite : id;
  const assumed = attempt.assumed && { latest: id, latestLikelyWrite };
  if (lane === undefined) {
    // It starts no generation, so it seldom changes the record, and does not collide with its neighbours.
    if (before.lastWrite === undefined) return before;
    return { ...before, lastWrite: attempt.assumed && before.lastWrite, assumed };
  }
  const stillMatters = ({ call }: { call: string }): boolean => {
    const other = transaction.getCall(call);
    if (!isClaimed(other) || call === id) return false;
    if (isUnsettled(other)) return true;
    if (verdict.do === "run" && verdict.despite.some((cause) => cause.id === call)) return false;
    if (other.untold) return verdict.do === "resend";
    return other.toldTo !== undefined && isRecent(write, transaction, other);
  };
  const inLane = before.open
    .filter((entry) => entry.lane === lane && stillMatters(entry))
    .slice(-MAX_UNKNOWN);
  const open = [...before.open.filter((entry) => entry.lane !== lane), ...inLane, { lane, call: id }];
  // Under its old key a resend may do nothing, so it does not put its write after those that have run since.
  const isOvertaken =
    verdict.do === "resend" &&
    verdict.idempotencyKey === verdict.call.attempt.idempotencyKey &&
    ![verdict.call, ...verdict.twins].some((call) => before.lastWrite === generationOf(call));
  // The model has been told of these, and would otherwise be in doubt about them for good.
  const confirmed = verdict.do === "run" && write.confirmer === "model" ? verdict.despite : [];
  const unpinned = before.unpinned?.filter(({ call }) => !confirmed.some((cause) => cause.id === call));
  return updated(before, {
    lastWrite: isOvertaken ? undefined : attempt.generation,
    assumed,
    open,
    unpinned,
  });
}
