import { type Doubt, doubtOf, type History } from "../../ledger/decide.js";
import type { ClaimedCall, TaskRecord } from "../../ledger/records.js";
import { remember } from "../state/budget.js";
import type { Delivery, DescribedWrite, ValidCall } from "../state/call.js";
import { changeTask, taskIn } from "../state/session.js";

// A model confirms a call in doubt by sending it again in its next writing turn. A user confirms by approving it.

const nameOf = ({ tool }: ValidCall, { identity }: DescribedWrite): string => `${tool.firstName} ${identity}`;

/** Counts this write's turn as a writing turn, and says which doubts stand confirmed for it. */
export function readConfirmations(
  call: ValidCall,
  write: DescribedWrite,
  { transaction, record }: Delivery,
): Pick<History, "confirmed" | "mayConfirm"> {
  const { session, turn } = call;
  if (!record) changeTask(session, transaction, (task) => afterWritingTurn(task, call));
  const { doubt, confirmed } = taskIn(session, transaction);
  const action = nameOf(call, write);
  const used = confirmed?.find((entry) => entry.action === action);
  const answersDoubt = !used && doubt?.action === action && doubt.nextTurn === turn.id();
  return {
    confirmed: [...(used?.causes ?? []), ...(answersDoubt ? doubt.causes : []), ...(record?.confirms ?? [])],
    mayConfirm: write.confirmer === "model" ? !used : !record?.approval,
  };
}

/** A doubt lapses after the next writing turn. */
export function afterWritingTurn(task: TaskRecord, { turn }: ValidCall): TaskRecord {
  const { doubt } = task;
  if (!doubt || doubt.turn === turn.id() || doubt.nextTurn === turn.id()) return task;
  // The model made an old response before it had read of the doubt.
  if (turn.isResponse && task.latestTurn !== turn.id()) return task;
  return { ...task, doubt: doubt.nextTurn ? undefined : { ...doubt, nextTurn: turn.id() } };
}

export function withDoubt(
  task: TaskRecord,
  call: ValidCall,
  write: DescribedWrite,
  { causes }: Doubt,
): TaskRecord {
  return {
    ...task,
    doubt: { action: nameOf(call, write), causes: causes.map(doubtOf), turn: call.turn.id() },
  };
}

/** A task has one confirmation for each action, so that a model which loops cannot repeat it without end. */
export function withConfirmation(
  task: TaskRecord,
  call: ValidCall,
  write: DescribedWrite,
  despite: readonly ClaimedCall[],
): TaskRecord {
  const action = nameOf(call, write);
  if (despite.length === 0 || task.confirmed?.some((entry) => entry.action === action)) return task;
  return { ...task, confirmed: remember(task.confirmed, { action, causes: despite.map(doubtOf) }) };
}
