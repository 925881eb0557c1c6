import { failureSignature } from "../../arguments/failure.js";
import type { TaskRecord } from "../../ledger/records.js";
import { type Failure, REFUSED_AGAIN } from "../api/failures.js";
import type { Answer } from "../state/answer.js";
import {
  afterSuccess,
  afterWrite,
  charge,
  type Mistake,
  remember,
  stopped,
  stopWaiting,
} from "../state/budget.js";
import { type CheckedCall, type Delivery, salted } from "../state/call.js";
import { firstNameOf } from "../state/session.js";

/** What an answer does to its task's record. */
export function taskAfter(
  before: TaskRecord,
  call: CheckedCall,
  delivery: Delivery,
  answer: Answer,
): TaskRecord {
  const { offer, sent } = call;
  const { failure, state } = answer;
  let task = before;
  if (task.waiting && !failure?.provisional)
    task = stopWaiting(task, delivery.id(), delivery.transaction.now);
  task = withRequiredTool(withUnknownWrites(task, answer), call, answer);
  task = withEffectOfWrite(task, call, answer);
  if (state === "succeeded" && offer) return afterSuccess(task, firstNameOf(call.session, offer.tool));

  const lastCall = offer && { id: sent.id, tool: offer.tool, state };
  if (answer.stops && answer.error && !task.restarts) return stopped(task, answer.error, lastCall);
  if (!failure || failure.effect === "none" || answer.redelivered) return task;
  if (failure.effect === "stop") return stopped(task, failure.error, lastCall);
  if (failure.effect === "terminal") {
    if (call.failure) return task;
    const request = call.fingerprint();
    const earlier = task.refused?.find((entry) => entry.request === request);
    const { error, declared } = failure;
    if (!earlier)
      return {
        ...task,
        refused: remember(task.refused, { request, delivery: delivery.id(), error, declared }),
      };
    // Otherwise a repeatable write has met its error again, which counts as a refusal would.
    if (earlier.delivery === delivery.id() || call.write?.class !== "repeatable_write") return task;
  }
  return charge(task, mistakeOf(call, delivery, failure), call.session.budget, lastCall);
}

/** Forgets the errors that may have gone away through this write. */
function withEffectOfWrite(task: TaskRecord, call: CheckedCall, answer: Answer): TaskRecord {
  const { state, replayed, redelivered } = answer;
  if (redelivered || call.failure || !call.write) return task;
  const { failedCommands } = task;
  if (state === "outcome_unknown" || (state === "succeeded" && !replayed))
    return afterWrite(failedCommands ? { ...task, failedCommands: undefined } : task);
  if (state !== "failed" || call.write.class !== "repeatable_write") return task;
  // A command that fails may still have changed something. Only its first failure counts, so that loops end.
  const command = call.fingerprint();
  if (failedCommands?.includes(command)) return task;
  return { ...afterWrite(task), failedCommands: remember(failedCommands, command) };
}

function mistakeOf(
  call: CheckedCall,
  delivery: Delivery,
  { error, effect, faults, subject }: Failure,
): Mistake {
  const { session, offer, sent } = call;
  const isFree = effect !== "repair";
  const about = isFree && !call.failure ? call.fingerprint() : subject;
  const tool = offer && firstNameOf(session, offer.tool);
  return {
    tool,
    signature: salted(session, failureSignature(tool ?? "", { code: error.code, faults }), about),
    turn: call.turn.id(),
    call: salted(session, delivery.id(), sent.id),
    unrun: isFree || faults?.[0] === REFUSED_AGAIN || undefined,
    isFree,
  };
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
  const tried =
    failure?.effect !== "repair" &&
    failure?.effect !== "answer" &&
    (state !== "rejected" || failure?.effect === "terminal");
  const tool = firstNameOf(session, offer.tool);
  if (!tried || task.satisfied?.includes(tool)) return task;
  return { ...task, satisfied: remember(task.satisfied, tool) };
}
