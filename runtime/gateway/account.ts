import { failureSignature } from "../arguments/failure.js";
import { withSuccess } from "../ledger/outcomes.js";
import type { TaskRecord } from "../ledger/records.js";
import { type Answer, refusal, storedRefusal } from "./answers.js";
import { afterSuccess, charge, remember, stopped, stopWaiting } from "./budget.js";
import type { Delivery } from "./delivery.js";
import { UNRUN } from "./failures.js";
import { changeConversation, changeTask, taskIn } from "./session.js";

/** Stages what an answer does to its task and conversation. `facts` must have been loaded. */
export function account(delivery: Delivery, answer: Answer, facts: readonly string[]): void {
  const { session, transaction, offer } = delivery;
  if (answer.state === "pending_approval") return;
  changeTask(session, transaction, (task) => taskAfter(task, delivery, answer));
  if (answer.state === "succeeded" && offer) {
    changeConversation(session, transaction, (conversation) => withSuccess(conversation, offer.tool));
  }
  for (const key of facts)
    if (!transaction.get("fact", key)) transaction.put("fact", key, session.home.owner, {});
  const approved = delivery.approvedRead && transaction.getCall(delivery.id);
  if (approved && (answer.state === "succeeded" || answer.state === "failed"))
    transaction.putCall({ ...approved, state: answer.state }, session.home.owner);
}

/** True of most reads, which then need no commit. */
export function changesNothing(delivery: Delivery, answer: Answer, facts: readonly string[]): boolean {
  const { session, transaction, tool } = delivery;
  if (facts.length > 0 || answer.state !== "succeeded" || tool?.writes !== false) return false;
  if (delivery.approvedRead) return false;
  const task = taskIn(session, transaction);
  return session.conversation.succeeded.includes(tool.name) && taskAfter(task, delivery, answer) === task;
}

/** Stages a refusal, which for a write is the final answer of its delivery. Answers it as the model gets it. */
export function accountForRefusal(delivery: Delivery, given: Answer, facts: readonly string[]): Answer {
  const { session, transaction, tool } = delivery;
  account(delivery, given, facts);
  const answer = taskIn(session, transaction).stop ? withoutHope(given) : given;
  if (tool?.writes && !answer.failure?.provisional) {
    const record = transaction.getCall(delivery.id) ?? delivery.newRecord();
    const refused = { state: "rejected", input: undefined, refusal: storedRefusal(answer) } as const;
    transaction.putCall({ ...record, ...refused }, session.home.owner);
  }
  return answer;
}

/** A stopped task takes no corrected call, so the model must not be invited to send one. */
export function withoutHope(answer: Answer): Answer {
  const { failure, state } = answer;
  if (!failure?.error.retryable) return answer;
  const say = {
    issues: failure.say?.issues,
    message: "This task has ended. Call no more tools; tell the user what went wrong.",
  };
  return { ...answer, ...refusal({ ...failure, error: { ...failure.error, retryable: false }, say }, state) };
}

function taskAfter(before: TaskRecord, delivery: Delivery, answer: Answer): TaskRecord {
  const { session, transaction, offer, call, turn } = delivery;
  const { failure, state, unknownWrite, about } = answer;
  let task = before;
  if (task.waiting && !failure?.provisional) task = stopWaiting(task, delivery.id, transaction.now);
  if (unknownWrite && !answer.redelivered && !task.unknownWrites?.includes(unknownWrite)) {
    task = { ...task, unknownWrites: remember(task.unknownWrites, unknownWrite) };
  } else if (about && task.unknownWrites?.includes(about)) {
    task = { ...task, unknownWrites: task.unknownWrites.filter((id) => id !== about) };
  }

  if (offer && typeof session.policy === "object" && session.policy.require.includes(offer.tool)) {
    // Asking again is of no use once the tool has run, or has been refused for good.
    const tried = failure?.effect !== "repair" && (state !== "rejected" || failure?.effect === "terminal");
    if (tried && !task.satisfied?.includes(offer.tool))
      task = { ...task, satisfied: remember(task.satisfied, offer.tool) };
  }
  if (state === "succeeded" && offer)
    return afterSuccess(task, offer.tool, delivery.tool?.writes === true && !answer.replayed);
  const lastCall = offer && { id: call.id, tool: offer.tool, state };
  if (answer.stops && answer.error) return stopped(task, answer.error, lastCall);
  if (!failure || failure.effect === "none" || answer.redelivered) return task;

  const { error, faults, subject } = failure;
  if (failure.effect === "stop") return stopped(task, error, lastCall);
  if (failure.effect === "terminal") {
    if (!delivery.checked || task.refused?.some(({ request }) => request === delivery.request)) return task;
    return {
      ...task,
      refused: remember(task.refused, { request: delivery.request, delivery: delivery.id, error }),
    };
  }
  const mistake = {
    tool: offer?.tool,
    signature: delivery.salted(failureSignature(offer?.tool ?? "", { code: error.code, faults }), subject),
    turn: turn.id,
    call: delivery.salted(delivery.id, call.id),
    unrun: faults?.[0] === UNRUN || undefined,
  };
  return charge(task, mistake, session.services.budget, lastCall);
}
