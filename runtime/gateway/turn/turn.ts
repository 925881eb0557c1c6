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
import type { CheckedTurn, TurnOutcome } from "../api/host.js";
import type { ToolCall } from "../api/index.js";
import { saveIfFailed } from "../observe/failed-turns.js";
import { remember } from "../state/budget.js";
import type { CheckedCall } from "../state/call.js";
import { type Session, toolChoiceOf, updateTask } from "../state/session.js";
import { newTurn, type TurnStart, type TurnState } from "../state/turn.js";
import {
  AWAITS_CLIENT,
  concludeAfterCalls,
  concludeWithoutCalls,
  countTurn,
  type ResponseEnd,
} from "./conclusion.js";
import type { Arrival, Dispatcher } from "./dispatcher.js";

/** A whole response, in no provider's form. */
export interface ReceivedTurn extends Omit<TurnStart, "isResponse"> {
  readonly ending: Ending;
  readonly calls: readonly (ToolCall & Partial<Pick<WireCall, "fault">>)[];
  readonly awaitsClient?: boolean | undefined;
  /** What the model said. It is read only of an answer without calls. */
  readonly text?: (() => string) | undefined;
}

/** Counts a response against the budget, and checks its calls as far as that needs nothing but the calls. */
export async function checkTurn(dispatcher: Dispatcher, received: ReceivedTurn): Promise<CheckedTurn> {
  const { session } = dispatcher;
  const state = newTurn({ ...received, isResponse: true });
  const wasStopped = session.task.stop !== undefined;
  const arrivals = received.calls.map(
    (call, position): Arrival => [call, faultOf(session, received, call.fault, position)],
  );
  const calls = await dispatcher.check(state, arrivals);
  if (calls.length > 0)
    await updateTask(session, (task) => withUsedTools(countTurn(session, task, state.id()), calls));
  return new PendingCalls(dispatcher, state, endOf(session, received), calls, wasStopped);
}

/** An answer that has a call in its text is a botched call, unless the model may not call tools anyway. */
function endOf(session: Session, { ending, awaitsClient, text }: ReceivedTurn): ResponseEnd {
  const mayHideCall = ending === "finished" && text && toolChoiceOf(session) !== "none";
  const writtenCall = mayHideCall ? findWrittenCall(text(), session.offers.byName) : undefined;
  return { ending: writtenCall ? "malformed" : ending, awaitsClient, writtenCall };
}

class PendingCalls implements CheckedTurn {
  readonly #dispatcher: Dispatcher;
  readonly #state: TurnState;
  readonly #end: ResponseEnd;
  readonly #size: number;
  readonly #wasStopped: boolean;
  #unstarted: readonly CheckedCall[];
  #answered = 0;

  constructor(
    dispatcher: Dispatcher,
    state: TurnState,
    end: ResponseEnd,
    calls: readonly CheckedCall[],
    wasStopped: boolean,
  ) {
    this.#dispatcher = dispatcher;
    this.#state = state;
    this.#end = end;
    this.#size = calls.length;
    this.#wasStopped = wasStopped;
    this.#unstarted = calls;
  }

  async run(ids?: readonly string[]): Promise<TurnOutcome> {
    const { session } = this.#dispatcher;
    const { listeners, replays } = session.services;
    const [state, end] = [this.#state, this.#end];
    const { ending } = end;
    const chosen = ids ? this.#unstarted.filter(({ sent }) => ids.includes(sent.id)) : this.#unstarted;
    this.#unstarted = ids ? this.#unstarted.filter((call) => !chosen.includes(call)) : [];
    const answered = await Promise.all(this.#dispatcher.start(chosen));
    this.#answered += answered.length;
    const { next, stop, prompt } =
      this.#size > 0
        ? concludeAfterCalls(session, state, end)
        : await concludeWithoutCalls(session, state, end);

    if (listeners.wantsEvents) {
      for (const { event } of answered)
        if (event) listeners.emit({ ...event, delivered: next !== "approval" });
      const about = { turnId: state.id(), model: state.model ?? session.eventBase.model, ending };
      if (this.#answered === this.#size && (answered.length > 0 || this.#size === 0))
        listeners.emit({
          type: "turn",
          ...session.eventBase,
          ...about,
          calls: this.#size,
          next,
          stopCode: stop?.code,
        });
    }
    if (replays) {
      const reminder = ending === "finished" ? "REQUIRED_TOOL_MISSING" : "RESPONSE_INCOMPLETE";
      const isExpected = this.#wasStopped || stop?.code === AWAITS_CLIENT.code;
      const fault = prompt ? reminder : isExpected ? undefined : stop?.code;
      await saveIfFailed(session, state, answered, { next, ending, fault });
    }
    return { next, stop: stop && structuredClone(stop), prompt, calls: answered.map(({ result }) => result) };
  }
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
  for (const { offer } of calls)
    if (offer && !used?.some(([tool]) => tool === offer.tool))
      used = remember(used, [offer.tool, offer.version]);
  return used === task.used ? task : { ...task, used };
}
