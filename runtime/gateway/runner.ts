import { deliver } from "./deliver.js";
import { Delivery, TurnState } from "./delivery.js";
import { CHECK_FAILED, EARLIER_NOT_DEPLOYED, LEDGER_UNAVAILABLE, VERSION_NOT_DEPLOYED } from "./failures.js";
import { callEvent, count, resultOf } from "./observe.js";
import { inRunningOrder, Scheduler } from "./scheduler.js";
import type { Session } from "./session.js";
import { startToolSpan } from "./spans.js";
import type { CallResult, ToolCall } from "./types.js";

const NEXT_TICK = Promise.resolve();

/** Runs the calls of one task in order, whether they come in responses or one by one. */
export class Runner {
  readonly #session: Session;
  readonly #scheduler: Scheduler;
  /** Set while tools are loading, so that later calls do not overtake those that wait for them. */
  #loading: Promise<void> | undefined;
  /** How many calls to `call` have no answer yet, and the turn that they share. */
  #open = 0;
  #turn: TurnState | undefined;
  #batch: Delivery[] | undefined;

  constructor(session: Session) {
    this.#session = session;
    this.#scheduler = new Scheduler(session.services.limits.parallelCalls);
  }

  /** Calls that overlap are one turn, and those made in one tick are put in order together. `turn` overrides. */
  call(call: ToolCall, resolve: (result: CallResult) => void, turn?: TurnState): void {
    const { services } = this.#session;
    services.enter();
    if (this.#open++ === 0 || !this.#turn)
      this.#turn = new TurnState(() => delivery.salted("turn", delivery.id));
    const delivery: Delivery = new Delivery(this.#session, turn ?? this.#turn, call, 0, (result, event) => {
      this.#open--;
      const finish = (): void => {
        resolve(result);
        if (event) services.emit(event);
        services.leave();
      };
      if (!services.replays || delivery.turn.unsaved.some(({ answer }) => !answer)) return finish();
      const next = delivery.turn.held ? "approval" : this.#session.task.stop ? "stop" : "continue";
      void services.saveIfFailed(this.#session, delivery.turn, { next }).then(finish);
    });
    if (this.#batch) {
      this.#batch.push(delivery);
    } else {
      this.#batch = [delivery];
      void NEXT_TICK.then(this.#startBatch);
    }
  }

  readonly #startBatch = (): void => {
    const batch = this.#batch ?? [];
    this.#batch = undefined;
    this.start(batch);
  };

  start(deliveries: readonly Delivery[]): void {
    const { catalogue } = this.#session.services;
    const enter = (): void => {
      for (const delivery of inRunningOrder(deliveries)) void this.#run(delivery);
    };
    if (!this.#loading && deliveries.every(({ offer, tool }) => tool || !offer)) {
      enter();
      return;
    }
    const loads = deliveries.map(async (delivery) => {
      try {
        delivery.tool ??= delivery.offer && (await catalogue.load(delivery.offer.tool));
      } catch (error) {
        delivery.report(error, "load");
        delivery.fault ??= CHECK_FAILED;
      }
    });
    const loading = Promise.all([this.#loading, ...loads]).then(() => {
      if (this.#loading === loading) this.#loading = undefined;
      enter();
    });
    this.#loading = loading;
  }

  async #run(delivery: Delivery): Promise<void> {
    const { offer, turn } = delivery;
    const queued = this.#scheduler.enter(delivery);
    if (queued) await queued;
    delivery.span = startToolSpan(offer?.tool);
    const startedAt = delivery.observed ? performance.now() : 0;
    const answer = await deliver(delivery, this.#scheduler);

    const { state, error } = answer;
    const { lane } = delivery;
    delivery.answer = answer;
    if (offer)
      turn.outcomes.set(offer.tool, state === "succeeded" && turn.outcomes.get(offer.tool) !== false);
    if (state === "pending_approval") turn.held = true;
    if (answer.unknownWrite) turn.uncertain = true;
    if (lane && error?.code === "ALREADY_DONE") turn.alreadyDone = [...(turn.alreadyDone ?? []), lane];
    if (delivery.tool?.writes) {
      if (error?.code === "LEDGER_UNAVAILABLE") turn.interrupted = LEDGER_UNAVAILABLE;
      else if (answer.failure === VERSION_NOT_DEPLOYED) turn.interrupted ??= EARLIER_NOT_DEPLOYED;
    }
    this.#scheduler.leave(delivery);
    count(delivery, answer);
    const event = delivery.observed ? callEvent(delivery, answer, performance.now() - startedAt) : undefined;
    if (event) delivery.span?.end(event);
    delivery.onAnswer(resultOf(delivery, answer), event);
  }
}
