import { isNull } from "../../providers/arguments.js";
import {
  ABORTED,
  APPROVAL_AHEAD,
  CHECK_FAILED,
  EARLIER_NOT_DEPLOYED,
  type Failure,
  HELD,
  LEDGER_UNAVAILABLE,
  NOT_RUN,
  VERSION_NOT_DEPLOYED,
} from "../api/failures.js";
import type { CallResult, ToolCall } from "../api/index.js";
import { checkCall } from "../call/check.js";
import { answerCall } from "../call/pipeline.js";
import { observeCall } from "../observe/calls.js";
import type { Answer, AnsweredCall } from "../state/answer.js";
import { type CheckedCall, deliveryIdOf, lazily, reportError } from "../state/call.js";
import type { Session } from "../state/session.js";
import type { TurnState } from "../state/turn.js";
import type { Offer } from "../tools/offers.js";
import { inRunningOrder, Scheduler } from "./scheduler.js";

/** A call; why it cannot run whatever it says; and what reads it, if not the offer under its name. */
export type Arrival = readonly [sent: ToolCall, fault?: Failure | undefined, offer?: Offer | undefined];

/** Checks the calls of one session and runs them in order, whether they come in responses or one by one. */
export class Dispatcher {
  readonly session: Session;
  readonly #scheduler: Scheduler;

  constructor(session: Session) {
    this.session = session;
    this.#scheduler = new Scheduler(session.services.limits.parallelCalls);
  }

  /** Loads the tools that the calls name, and applies the checks that need nothing but a call. */
  async check(turn: TurnState, arrivals: readonly Arrival[]): Promise<CheckedCall[]> {
    const { session } = this;
    const { catalogue } = session.services;
    const checked: CheckedCall[] = [];
    for (const [arrived, given, offer = session.offers.byName.get(arrived.name)] of arrivals) {
      // Null is no arguments, but the delivery's id stays that of the call as it arrived.
      const sent = isNull(arrived.arguments) ? { ...arrived, arguments: undefined } : arrived;
      let tool = offer && catalogue.loaded(offer.tool);
      let fault = given;
      try {
        if (offer && !tool) tool = await catalogue.load(offer.tool);
      } catch (error) {
        reportError({ session, sent, offer }, error, "load");
        fault ??= CHECK_FAILED;
      }
      const position = checked.length;
      const deliveryId = lazily(() =>
        deliveryIdOf(session, arrived, turn.responseId ? [turn.responseId, position] : undefined),
      );
      checked.push(checkCall({ session, turn, sent, offer, tool, deliveryId }, fault));
    }
    return checked;
  }

  /** Starts the calls, prerequisites first. The promises are in the order given, and never reject. */
  start(calls: readonly CheckedCall[]): Promise<AnsweredCall>[] {
    const answers: Promise<AnsweredCall>[] = [];
    for (const [index, call] of inRunningOrder(calls)) answers[index] = this.#run(call);
    return answers;
  }

  async #run(call: CheckedCall): Promise<AnsweredCall> {
    const scheduler = this.#scheduler;
    if (!scheduler.tryEnter(call)) await scheduler.queue(call);
    const { answer, event } = await observeCall(call, () => answerCall(call, () => scheduler.decided(call)));
    noteInTurn(call, answer);
    if (answer.failure === VERSION_NOT_DEPLOYED) reportAhead(call);
    if (answer.failure === APPROVAL_AHEAD) reportError(call, new Error(ASKED_AHEAD), "version");
    scheduler.leave(call);
    return this.#deliver(call, answer, event);
  }

  /** For an answer that a call has got without being started. */
  async report(call: CheckedCall, answer: Answer): Promise<AnsweredCall> {
    const { event } = await observeCall(call, async () => answer);
    return this.#deliver(call, answer, event);
  }

  #deliver(call: CheckedCall, answer: Answer, event: AnsweredCall["event"]): AnsweredCall {
    const result = resultOf(call, answer);
    const { onCall } = call.turn;
    if (onCall) this.session.services.listeners.notify("onCall", () => onCall(copyOf(result)));
    return { call, answer, result, event };
  }
}

const ASKED_AHEAD =
  "Its approval was asked for by a newer version, which this process lacks. If that version has been rolled back, the call cannot run: the model must send it anew, and it is then asked about again.";

/** During a rollout this passes. After a rollback it does not, until an operator acts. */
function reportAhead(call: CheckedCall): void {
  const { offer, tool } = call;
  if (!offer || !tool) return;
  const { version } = tool.newest.contract;
  const name = /^\w[\w.-]*$/.test(tool.name) ? tool.name : "<tool>";
  const message = `The conversation is pinned to version ${offer.version}, and this process has only ${version}. If that version has been rolled back, run: toolc ledger repin ${name} --to ${version}`;
  reportError(call, new Error(message), "version");
}

function noteInTurn(call: CheckedCall, answer: Answer): void {
  const { offer, tool } = call;
  const turn = call.turn.shared;
  turn.permissions = undefined;
  if (answer.state === "pending_approval") turn.held = true;
  // From here on nothing runs, and approvals are raised as if the calls before them will succeed.
  const maySucceed =
    answer.state === "succeeded" || answer.state === "pending_approval" || answer.failure === HELD;
  if (offer) turn.outcomes.set(offer.tool, maySucceed && turn.outcomes.get(offer.tool) !== false);
  const blocksNothing = answer.unknownWrite && tool?.policy.idempotency.class === "repeatable_write";
  if (tool?.writes !== false && !blocksNothing) turn.forLaterWrites ??= forWritesAfter(answer);
}

/** Later writes may count on one that is unknown or in doubt, and would be out of order if one yet runs on redelivery. */
function forWritesAfter({ error, failure, unknownWrite }: Answer): Failure | undefined {
  if (unknownWrite || error?.code === "CONFIRM_REPEAT" || error?.code === "ALREADY_DONE") return NOT_RUN;
  if (error?.code === "LEDGER_UNAVAILABLE") return LEDGER_UNAVAILABLE;
  if (failure === VERSION_NOT_DEPLOYED || failure === APPROVAL_AHEAD) return EARLIER_NOT_DEPLOYED;
  if (failure === ABORTED) return ABORTED;
  return failure?.passing && { ...NOT_RUN, passing: true };
}

function resultOf({ sent, offer }: CheckedCall, answer: Answer): CallResult {
  const result: CallResult = {
    id: sent.id,
    tool: offer?.tool ?? sent.name,
    version: offer?.version,
    state: answer.state,
    result: answer.result,
  };
  if (answer.output !== undefined) result.output = answer.output;
  if (answer.cut) result.cut = true;
  if (answer.attachments) result.attachments = answer.attachments;
  if (answer.rawOutput !== undefined) result.rawOutput = answer.rawOutput;
  if (answer.error) result.error = answer.error;
  if (answer.replayed) result.replayed = true;
  if (answer.approval) result.approval = answer.approval;
  if (answer.unknownWrite) result.unknownWrite = answer.unknownWrite;
  return result;
}

/** A raw output may be anything that the executor returned, and so cannot be cloned. */
function copyOf({ rawOutput, ...result }: CallResult): CallResult {
  return { ...structuredClone(result), ...(rawOutput !== undefined && { rawOutput }) };
}
