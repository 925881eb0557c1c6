import { callKey } from "../../ledger/keys.js";
import { recordApprovedRead, rejectCall, withSuccess } from "../../ledger/transitions.js";
import { type Answer, refusal, storedRefusal } from "../state/answer.js";
import { type CheckedCall, type Delivery, recordFor, reportError } from "../state/call.js";
import { changeConversation, changeTask, firstNameOf, refreshCache, taskIn } from "../state/session.js";
import { type Fact, factsOf, recordFacts } from "./provenance.js";
import { taskAfter } from "./task-effects.js";

/** Commits what an answer does to its task and conversation. If that fails, the answer still stands. */
export async function recordAnswer(
  call: CheckedCall,
  delivery: Delivery,
  answer: Answer,
  readApproval?: string,
): Promise<Answer> {
  const { session } = call;
  const { transaction } = delivery;
  try {
    const facts = factsOf(call, answer);
    const own = readApproval ? [callKey(readApproval)] : [];
    if (facts.length > 0 || readApproval || !changesNothing(call, delivery, answer)) {
      await transaction.run([...session.commonKeys, ...facts.map(({ key }) => key), ...own], () => {
        stageEffects(call, delivery, answer, facts);
        if (readApproval) recordApprovedRead(transaction, readApproval, answer.state);
      });
      refreshCache(session, transaction);
    }
  } catch (error) {
    reportError(call, error, "ledger");
  }
  return call.tool?.writes === false && session.task.stop ? asFinal(answer) : answer;
}

/** Stages a refusal, which for a write is its delivery's final answer. Returns it as the model gets it. */
export async function recordRefusal(call: CheckedCall, delivery: Delivery, refused: Answer): Promise<Answer> {
  const { session, offer, tool } = call;
  const { transaction } = delivery;
  const facts = factsOf(call, refused);
  await transaction.load(facts.map(({ key }) => key));
  stageEffects(call, delivery, refused, facts);
  const task = taskIn(session, transaction);
  const answer = task.stop ? asFinal(refused) : refused;
  if (!offer || !tool?.writes || answer.failure?.provisional) return answer;
  // As with a claim: if the task has been pruned meanwhile, this call may have run and been erased.
  changeTask(session, transaction, (unchanged) => ({ ...unchanged }));
  // A call that has joined an approval is refused alone: the one that asked first may still run.
  rejectCall(
    transaction,
    recordFor({ ...call, offer }, { ...delivery, record: delivery.joined ?? delivery.record }),
    storedRefusal(answer, task.latestTurn ?? ""),
  );
  return answer;
}

function stageEffects(call: CheckedCall, delivery: Delivery, answer: Answer, facts: readonly Fact[]): void {
  const { session, offer } = call;
  const { transaction } = delivery;
  if (answer.state === "pending_approval") return;
  changeTask(session, transaction, (task) => taskAfter(task, call, delivery, answer));
  if (answer.state === "succeeded" && offer)
    changeConversation(session, transaction, (conversation) =>
      withSuccess(conversation, firstNameOf(session, offer.tool)),
    );
  recordFacts(session, transaction, facts);
}

/** True of most reads, which then need no commit. */
function changesNothing(call: CheckedCall, delivery: Delivery, answer: Answer): boolean {
  const { session, tool } = call;
  if (answer.state !== "succeeded" || tool?.writes !== false) return false;
  const task = taskIn(session, delivery.transaction);
  return (
    session.conversation.succeeded.includes(tool.firstName) &&
    taskAfter(task, call, delivery, answer) === task
  );
}

/** A stopped task takes no corrected call, so the model must not be invited to send one. */
function asFinal(answer: Answer): Answer {
  const { failure } = answer;
  if (!failure?.error.retryable) return answer;
  const feedback = {
    issues: failure.feedback?.issues,
    message: "This task has ended. Call no more tools; tell the user what went wrong.",
  };
  const final = refusal({ ...failure, error: { ...failure.error, retryable: false }, feedback });
  return { ...answer, result: final.result, error: final.error, failure: final.failure };
}
