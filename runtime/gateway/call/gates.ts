import { disabledIn } from "../../ledger/switches.js";
import {
  ABORTED,
  type Failure,
  NOT_RUN,
  refusedAgain,
  TASK_STOPPED,
  TOOL_DISABLED,
} from "../api/failures.js";
import { isOverdue, stopped } from "../state/budget.js";
import type { Delivery, ValidCall } from "../state/call.js";
import { changeTask, taskIn } from "../state/session.js";

/** The kill switch, the budget, and what the turn and the task have been through. */
export function checkGates(call: ValidCall, { transaction, id }: Delivery): Failure | undefined {
  const { session, turn, tool } = call;
  const task = taskIn(session, transaction);
  if (turn.signal?.aborted) return ABORTED;
  if (disabledIn(transaction).includes(tool.name)) return TOOL_DISABLED;
  if (task.stop) return TASK_STOPPED;
  if (isOverdue(task, transaction.now, session.budget)) {
    changeTask(session, transaction, () => stopped(task, "DEADLINE_EXCEEDED"));
    return TASK_STOPPED;
  }
  if (tool.writes && turn.uncertain) return NOT_RUN;
  const refused = task.refused?.find(({ request }) => request === call.fingerprint());
  return refused && refused.delivery !== id() ? refusedAgain(refused.error, refused.request) : undefined;
}
