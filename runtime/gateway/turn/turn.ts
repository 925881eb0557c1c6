import { cutOff } from "../../arguments/failure.js";
import type { TaskRecord } from "../../ledger/records.js";
import type { Ending, WireCall } from "../../providers/protocol.js";
import { findWrittenCall } from "../../providers/written-call.js";
import {
  badArguments,
  type Failure,
  MALFORMED_CALL,
  RESPONSE_INCOMPLETE,
  tooManyCalls,
} from "../api/failures.js";
import type { ToolCall } from "../api/index.js";
import { remember } from "../state/budget.js";
import type { CheckedCall } from "../state/call.js";
import { firstNameOf, type Session, toolChoiceOf, updateTask } from "../state/session.js";
import { newTurn, type TurnStart } from "../state/turn.js";
import { countTurn, type ResponseEnd } from "./conclusion.js";
import type { Arrival, Dispatcher } from "./dispatcher.js";
import { PendingCalls } from "./pending-calls.js";

/** A whole response, in no provider's form. */
export interface ReceivedTurn extends Omit<TurnStart, "isResponse"> {
  readonly ending: Ending;
  readonly calls: readonly (ToolCall & Partial<Pick<WireCall, "fault">>)[];
  readonly awaitsClient?: boolean | undefined;
  /** What the model said. It is read only of an answer without calls. */
  readonly text?: (() => string) | undefined;
}

/** Counts a response against the budget, and checks its calls as far as that needs nothing but the calls. */
export async function checkTurn(dispatcher: Dispatcher, received: ReceivedTurn): Promise<PendingCalls> {
  const { session } = dispatcher;
  const state = newTurn({ ...received, isResponse: true });
  const wasStopped = session.task.stop !== undefined;
  const arrivals = received.calls.map(
    (call, position): Arrival => [call, faultOf(session, received, call.fault, position)],
  );
  const calls = await dispatcher.check(state, arrivals);
  if (calls.length > 0)
    await updateTask(session, (task) => withUsedTools(countTurn(session, task, state.id()), calls));
  return new PendingCalls(dispatcher, state, endOf(session, received, wasStopped), calls);
}

/** An answer that has a call in its text is a botched call, unless the model may not call tools anyway. */
function endOf(
  session: Session,
  { ending, awaitsClient, text }: ReceivedTurn,
  wasStopped: boolean,
): ResponseEnd {
  const mayHideCall = ending === "finished" && text && toolChoiceOf(session) !== "none";
  const writtenCall = mayHideCall ? findWrittenCall(text(), session.offers.byName) : undefined;
  return { ending: writtenCall ? "malformed" : ending, awaitsClient, writtenCall, wasStopped };
}

function faultOf(
  session: Session,
  turn: ReceivedTurn,
  fault: WireCall["fault"],
  position: number,
): Failure | undefined {
  const { ending } = turn;
  if (ending === "cut-off" || fault === "unfinished") return { ...badArguments(cutOff()), provisional: true };
  // A broken connection costs budget each time, but it is not the model repeating a mistake.
  if (ending !== "calls")
    return { ...RESPONSE_INCOMPLETE, subject: ending === "malformed" ? undefined : turn.id() };
  if (fault) return MALFORMED_CALL;
  const { callsPerTurn } = session.services.limits;
  return position < callsPerTurn ? undefined : tooManyCalls(callsPerTurn);
}

function withUsedTools(task: TaskRecord, calls: readonly CheckedCall[]): TaskRecord {
  let { used } = task;
  for (const { session, offer } of calls) {
    if (!offer) continue;
    const name = firstNameOf(session, offer.tool);
    if (!used?.some(([tool]) => tool === name)) used = remember(used, [name, offer.version]);
  }
  return used === task.used ? task : { ...task, used };
}
