import { failureSignature } from "../../arguments/failure.js";
import type { TaskRecord } from "../../ledger/records.js";
import { type Failure, REFUSED_AGAIN } from "../api/failures.js";
import type { Answer } from "../state/answer.js";
import { afterSuccess, charge, remember, stopped, stopWaiting } from "../state/budget.js";
import { type CheckedCall, type Delivery, salted } from "../state/call.js";

/** What an answer does to its task's record. */
export function taskAfter(
  before: TaskRecord,
  call: CheckedCall,
  delivery: Delivery,
  answer: Answer,
): TaskRecord {
  const { offer, tool, sent } = call;
  const { failure, state } = answer;
  let task = before;
  if (task.waiting && !failure?.provisional)
    task = stopWaiting(task, delivery.id(), delivery.transaction.now);
  task = withRequiredTool(withUnknownWrites(task, answer), call, answer);
  if (state === "succeeded" && offer)
    return afterSuccess(task, offer.tool, tool?.writes === true && !answer.replayed);

  const lastCall = offer && { id: sent.id, tool: offer.tool, state };
  if (answer.stops && answer.error) return stopped(task, answer.error, lastCall);
  if (!failure || failure.effect === "none" || answer.redelivered) return task;
  if (failure.effect === "stop") return stopped(task, failure.error, lastCall);
  if (failure.effect === "terminal") return withRefused(task, call, delivery, failure);

  const { session } = call;
  const { error, faults, subject } = failure;
  const mistake = {
    tool: offer?.tool,
    signature: salted(session, failureSignature(offer?.tool ?? "", { code: error.code, faults }), subject),
    turn: call.turn.id(),
    call: salted(session, delivery.id(), sent.id),
    unrun: faults?.[0] === REFUSED_AGAIN || undefined,
  };
  return charge(task, mistake, session.budget, lastCall);
}

function withUnknownWrites(task: TaskRecord, { unknownWrite, reportsOn, redelivered }: Answer): TaskRecord {
  const { unknownWrites } = task;
  if (unknownWrite && !redelivered && !unknownWrites?.includes(unknownWrite))
    return { ...task, unknownWrites: remember(unknownWrites, unknownWrite) };
  if (reportsOn && unknownWrites?.includes(reportsOn))
    return { ...task, unknownWrites: unknownWrites.filter((id) => id !== reportsOn) };
  return task;
}

/** Requiring a tool again is of no use once it has run, or has been refused for good. */
function withRequiredTool(
  task: TaskRecord,
  { session, offer }: CheckedCall,
  { failure, state }: Answer,
): TaskRecord {
  const { toolPolicy } = session;
  if (!offer || typeof toolPolicy !== "object" || !toolPolicy.require.includes(offer.tool)) return task;
  const tried = failure?.effect !== "repair" && (state !== "rejected" || failure?.effect === "terminal");
  if (!tried || task.satisfied?.includes(offer.tool)) return task;
  return { ...task, satisfied: remember(task.satisfied, offer.tool) };
}

function withRefused(task: TaskRecord, call: CheckedCall, { id }: Delivery, { error }: Failure): TaskRecord {
  if (call.failure || task.refused?.some(({ request }) => request === call.fingerprint())) return task;
  return { ...task, refused: remember(task.refused, { request: call.fingerprint(), delivery: id(), error }) };
}
