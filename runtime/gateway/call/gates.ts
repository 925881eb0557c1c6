import { ABORTED, type Failure, refusedAgain, TASK_STOPPED, TOOL_DISABLED } from "../api/failures.js";
import { stopped } from "../state/budget.js";
import type { Delivery, ValidCall } from "../state/call.js";
import { changeTask, isDisabled, isOverdue, taskIn } from "../state/session.js";

/** The kill switch, the budget, and the calls that have met a terminal error. */
export function checkGates(call: ValidCall, { transaction, id }: Delivery): Failure | undefined {
  const { session, turn, tool } = call;
  const task = taskIn(session, transaction);
  if (turn.signal?.aborted) return ABORTED;
  if (isDisabled(session, transaction, tool.name)) return TOOL_DISABLED;
  if (task.stop) return TASK_STOPPED;
  if (isOverdue(session, task, transaction.now)) {
    changeTask(session, transaction, () => stopped(task, "DEADLINE_EXCEEDED"));
    return TASK_STOPPED;
  }
  const refused = task.refused?.find(({ request }) => request === call.fingerprint());
  if (!refused || refused.delivery === id()) return undefined;
  // The model decides about the repeats of a repeatable write, but not against a person's denial.
  if (call.write?.class === "repeatable_write" && refused.error.code !== "APPROVAL_DENIED") return undefined;
  return refusedAgain(refused.error, refused.request, refused.declared === true);
}
