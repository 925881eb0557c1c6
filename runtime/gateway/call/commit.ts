import { callIdIn, callKey } from "../../ledger/keys.js";
import type { TaskRecord } from "../../ledger/records.js";
import { LedgerUnavailable, Transaction, yieldAfter } from "../../ledger/transaction.js";
import {
  CHECK_FAILED,
  LEDGER_UNAVAILABLE,
  LEDGER_UNAVAILABLE_AFTER_SUCCESS,
  NOT_CARRIED_OUT,
} from "../api/failures.js";
import { type Answer, refusal } from "../state/answer.js";
import { hasHandled, withCountedTurn } from "../state/budget.js";
import { type CheckedCall, type Delivery, reportError, salted } from "../state/call.js";
import type { Decision } from "../state/decision.js";
import { assumeCached, changeTask, refreshCache } from "../state/session.js";
import type { TurnState } from "../state/turn.js";
import { withdrawClaim } from "../write/outcome.js";
import { Recovery } from "../write/recovery.js";
import { unknownOutcome } from "../write/results.js";
import { Hooks } from "./hooks.js";
import { recordRefusal } from "./record.js";
import { loadDecisive } from "./shared-approval.js";

/** What one call has learnt, and keeps from one round of checks to the next. */
export interface Review {
  readonly hooks: Hooks;
  readonly recovery: Recovery;
}

type Checks = (call: CheckedCall, delivery: Delivery, review: Review) => Promise<Decision>;

interface Committed {
  readonly decision: Exclude<Decision, { do: "again" }>;
  readonly delivery: Delivery;
}

/** Reads the records, applies the checks and commits their changes, until no other commit gets in between. */
export async function commitDecision(call: CheckedCall, checks: Checks): Promise<Committed> {
  const { session } = call;
  const isRead = call.tool?.writes === false;
  const transaction = (isRead && session.preloaded) || new Transaction(session.services.ledger);
  const hooks = new Hooks();
  const review = { hooks, recovery: new Recovery(call, transaction, () => hooks.forget()) };
  let decision: Decision | undefined;
  try {
    for (let conflicts = 0; ; transaction.reset()) {
      decision = undefined;
      const delivery = await (isRead ? loadRead(call, transaction) : loadWrite(call, transaction));
      decision = await checks(call, delivery, review);
      if (decision.do === "again") continue;
      const { unsettled } = review.recovery;
      if (decision.do === "refuse" && unsettled)
        decision = { do: "answer", answer: review.recovery.giveUp(unsettled) };
      if (decision.do === "refuse")
        decision = { do: "refuse", answer: await recordRefusal(call, delivery, decision.answer) };
      if (!transaction.changed || (await transaction.commit())) {
        refreshCache(session, transaction);
        return { decision, delivery };
      }
      await yieldAfter(++conflicts);
    }
  } catch (error) {
    const answer = await answerWithoutCommit(call, error, decision, review);
    return {
      decision: { do: "refuse", answer },
      delivery: { transaction, id: call.deliveryId, record: undefined, readAt: 0 },
    };
  }
}

/** A read changes nothing, so during an outage it goes by the cached records. */
async function loadRead(call: CheckedCall, transaction: Transaction): Promise<Delivery> {
  try {
    await transaction.load(call.session.commonKeys);
  } catch (error) {
    reportError(call, error, "ledger");
    assumeCached(call.session, transaction);
  }
  return { transaction, id: call.deliveryId, record: undefined, readAt: 0 };
}

/** Also for a call to a tool that has gone since, which may be the redelivery of a write. */
async function loadWrite(call: CheckedCall, transaction: Transaction): Promise<Delivery> {
  const { session, turn, sent } = call;
  const readAt = performance.now();
  const write = call.failure ? undefined : call.write;
  let id = call.deliveryId();
  await transaction.load([
    ...session.commonKeys,
    callKey(id),
    ...(write ? new Set([...write.actions, ...write.related]) : []),
  ]);
  changeTask(session, transaction, (task) => withTurn(task, turn));
  // Some servers give every response one id. Another call id or time shows that this is not the call recorded.
  const { callId = sent.id, responseTime = turn.responseTime } = transaction.getCall(id) ?? {};
  if (callId !== sent.id || responseTime !== (turn.responseTime ?? responseTime)) {
    id = callIdIn(session.keys.conversation, salted(session, id, sent.id, turn.responseTime));
    await transaction.load([callKey(id)]);
  }
  const own = transaction.getCall(id);
  if (!own?.joins) return { transaction, id: () => id, record: own, readAt };
  const { joins } = own;
  const record = await loadDecisive(transaction, id);
  return record === own
    ? { transaction, id: () => id, record, readAt }
    : { transaction, id: () => joins, record, joined: own, readAt };
}

/** Counts a response that an outage kept from being counted, since the rules for its writes go by the task's turns. */
function withTurn(task: TaskRecord, turn: TurnState): TaskRecord {
  const isUncounted = turn.isResponse && !task.stop && !hasHandled(task, turn.id());
  return isUncounted ? withCountedTurn(task, turn.id()) : task;
}

/** Nothing was started now. `decision` is the one whose commit failed, and may have been applied all the same. */
async function answerWithoutCommit(
  call: CheckedCall,
  error: unknown,
  decision: Decision | undefined,
  { recovery }: Review,
): Promise<Answer> {
  const isOutage = error instanceof LedgerUnavailable;
  reportError(call, error, isOutage ? "ledger" : "check");
  const withdrawn = decision?.do === "write" ? await withdrawClaim(decision, NOT_CARRIED_OUT) : undefined;
  if (recovery.startedAs) return unknownOutcome(call, recovery.startedAs, true);
  if (withdrawn?.unknownWrite) return withdrawn;
  if (!isOutage) return refusal(CHECK_FAILED);
  if (decision?.do !== "refuse" && decision?.do !== "answer") return refusal(LEDGER_UNAVAILABLE);
  if (call.tool?.writes === false && !decision.answer.approval) return decision.answer;
  return refusal(decision.answer.reportsOn ? LEDGER_UNAVAILABLE_AFTER_SUCCESS : LEDGER_UNAVAILABLE);
}
