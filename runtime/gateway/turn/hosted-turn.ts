import type { Json } from "../../core/json.js";
import { denialNoteOf } from "../../ledger/records.js";
import { jsonEqual } from "../../values/canonical.js";
import { NOT_RUN } from "../api/failures.js";
import type { CheckedTurn, Plan, ResumedTurn, RunOptions, TurnOutcome } from "../api/host.js";
import type { CallResult } from "../api/index.js";
import { either } from "../api/signals.js";
import type { CheckedCall } from "../state/call.js";
import { firstNameOf } from "../state/session.js";
import { newTurn, withView } from "../state/turn.js";
import { decide } from "./decisions.js";
import type { Dispatcher } from "./dispatcher.js";
import { Gathering } from "./gathering.js";
import { PendingCalls } from "./pending-calls.js";
import { noteSkipped, type SortedCalls, sortCalls } from "./plan.js";
import { type CallPlace, offerFor, placeOf, recordsAt, seal, type Ticket } from "./ticket.js";

/** A turn whose calls a framework starts, each at a time of its own choosing. */
export class HostedCalls implements CheckedTurn {
  readonly #dispatcher: Dispatcher;
  readonly #pending: PendingCalls;
  readonly #gathering: Gathering;
  /** Those that no plan has yet made ready, or asked about. */
  #unplanned: readonly CheckedCall[];
  #waiting: readonly string[];
  /** Writes of this turn that were left to whoever made its ticket. */
  #earlier: readonly CallPlace[];

  constructor(
    dispatcher: Dispatcher,
    pending: PendingCalls,
    waiting: readonly string[] = [],
    earlier: readonly CallPlace[] = [],
  ) {
    this.#dispatcher = dispatcher;
    this.#pending = pending;
    this.#gathering = new Gathering(pending.calls);
    this.#unplanned = pending.calls.filter(({ sent }) => !waiting.includes(sent.id));
    this.#waiting = waiting;
    this.#earlier = earlier;
    if (waiting.length > 0) this.#gathering.expect(waiting);
  }

  run(ids?: readonly string[]): Promise<TurnOutcome> {
    return this.#during(() => this.#pending.run(ids));
  }

  plan({ approvedRunFirst = false } = {}): Promise<Plan> {
    return this.#during(async () => {
      const isUnstarted = (call: CheckedCall): boolean => this.#pending.isUnstarted(call);
      const skipped = this.#waiting.map((id) => this.#find(id)).filter(isUnstarted);
      const places = [...this.#earlier, ...skipped.map(placeOf)];
      const { session } = this.#dispatcher;
      const records = await recordsAt(session, places);
      for (const [index, place] of places.entries())
        noteSkipped(session, this.#pending.state, place, records[index]);
      this.#earlier = [];
      const sorted = await sortCalls(this.#unplanned.filter(isUnstarted), approvedRunFirst);
      this.#waiting = idsOf(sorted.waiting.map(({ call }) => call));
      const [ready, held] = [idsOf(sorted.ready), idsOf(sorted.held)];
      this.#unplanned = sorted.held;
      this.#gathering.expect(ready);
      const waiting = await this.#pending.report(sorted);
      return {
        ready,
        waiting,
        held,
        ticket: waiting.length + held.length > 0 ? this.#ticketFor(sorted) : undefined,
      };
    });
  }

  runCall: CheckedTurn["runCall"] = (id, { input, signal } = {}) =>
    this.#during(async () => {
      let call = this.#find(id);
      if (input !== undefined && isChanged(call, input))
        [call] = (await this.#dispatcher.check(call.turn, [
          [{ ...call.sent, arguments: input }, undefined, call.offer],
        ])) as [CheckedCall];
      await this.#gathering.join(id);
      return this.#pending.runOne(
        signal ? withView(call, { signal: either(call.turn.signal, signal) }) : call,
      );
    });

  decline(id: string, by: string, note?: string): Promise<CallResult | undefined> {
    return this.#during(async () => {
      const call = this.#find(id);
      if (await decide(call.session, call.deliveryId(), "denied", by, note))
        return this.#pending.runOne(call);
      const [record] = await recordsAt(call.session, [placeOf(call)]);
      if ((record?.state === "succeeded" && call.tool?.writes) || denialNoteOf(record))
        return this.#pending.runOne(call);
      noteSkipped(call.session, call.turn, placeOf(call), record);
      return undefined;
    });
  }

  end(): Promise<TurnOutcome> {
    return this.#during(() => this.#pending.conclude());
  }

  #find(id: string): CheckedCall {
    const call = this.#pending.calls.find(({ sent }) => sent.id === id);
    if (!call) throw new TypeError(`This turn has no call with the id ${JSON.stringify(id)}.`);
    return call;
  }

  #ticketFor({ ready, waiting, held }: SortedCalls): string {
    const { session } = this.#dispatcher;
    const { state, calls } = this.#pending;
    const refused = ready.flatMap(({ failure, offer }): Ticket["outcomes"] =>
      failure && offer ? [[offer.tool, false]] : [],
    );
    return seal(session, {
      task: session.taskId,
      turn: state.id(),
      provider: this.#pending.provider,
      model: state.model,
      calls: calls.flatMap((call) => {
        const waits = waiting.some((one) => one.call === call);
        if (call.failure || !(waits || held.includes(call))) return [];
        return { ...call.sent, ...placeOf(call), waits, version: call.write && call.offer.version };
      }),
      earlier: ready.filter(({ failure, tool }) => !failure && tool?.writes).map(placeOf),
      outcomes: [...state.outcomes, ...refused].map(([tool, succeeded]) => [
        firstNameOf(session, tool),
        succeeded,
      ]),
      forLaterWrites: state.forLaterWrites,
    });
  }

  #during<Result>(work: () => Promise<Result>): Promise<Result> {
    return this.#dispatcher.session.services.during(work);
  }
}

/** The rest of a turn, as it stood when its ticket was made. It has been counted against the budget already. */
export async function resumeTurn(
  dispatcher: Dispatcher,
  ticket: Ticket,
  options: RunOptions,
): Promise<ResumedTurn> {
  const { session } = dispatcher;
  const { signal, onCall, onProgress } = options;
  const state = newTurn({
    id: () => ticket.turn,
    isResponse: true,
    model: ticket.model,
    signal,
    onCall,
    onProgress,
  });
  for (const [tool, succeeded] of ticket.outcomes)
    state.outcomes.set(session.services.catalogue.currentName(tool), succeeded);
  // Approvals may be answered one by one, and so some of these calls may have run.
  const records = await recordsAt(session, [...ticket.earlier, ...ticket.calls]);
  const hasUnknown = records.some((record) => record?.state === "outcome_unknown");
  state.forLaterWrites = ticket.forLaterWrites ?? (hasUnknown ? NOT_RUN : undefined);
  const calls = ticket.calls.map(({ id, name, arguments: sent }) => ({ id, name, arguments: sent }));
  const offers = await Promise.all(ticket.calls.map(({ tool }) => offerFor(session, tool, ticket)));
  const checked = await dispatcher.check(
    state,
    calls.map((call, index) => [call, undefined, offers[index]]),
  );
  const waiting = ticket.calls.filter(({ waits }) => waits).map(({ id }) => id);
  const pending = new PendingCalls(dispatcher, state, { ending: "calls" }, checked, ticket.provider);
  return { turn: new HostedCalls(dispatcher, pending, waiting, ticket.earlier), calls, waiting };
}

function idsOf(calls: readonly CheckedCall[]): string[] {
  return calls.map(({ sent }) => sent.id);
}

/** Whether the application has put other arguments in place of the model's. It cannot mend a call that is broken. */
function isChanged({ sent, failure }: CheckedCall, input: unknown): boolean {
  if (failure && failure.error.class !== "schema") return false;
  const original =
    typeof sent.arguments === "string" ? JSON.parse(sent.arguments.trim() || "{}") : sent.arguments;
  return !jsonEqual(original ?? {}, input as Json);
}
