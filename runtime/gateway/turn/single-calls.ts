import type { CallProgress, CallResult, ToolCall } from "../api/index.js";
import { checkToolCall } from "../api/options.js";
import { saveIfFailed } from "../observe/failed-turns.js";
import type { AnsweredCall } from "../state/answer.js";
import { deliveryIdOf, lazily, salted } from "../state/call.js";
import { newTurn, type TurnStart, type TurnState } from "../state/turn.js";
import type { Arrival, Dispatcher } from "./dispatcher.js";

/** Calls that overlap. */
interface OpenTurn {
  readonly state: TurnState;
  /** One for each call, in the order in which they came. */
  readonly answers: Promise<AnsweredCall>[];
  unanswered: number;
  /** The calls' own listeners, by their ids. */
  onProgress?: Map<string, TurnStart["onProgress"]>;
}

/** Calls that were made in one tick, and so are put in order together. */
interface Batch {
  readonly arrivals: Arrival[];
  readonly started: Promise<Promise<AnsweredCall>[]>;
}

/** Makes turns of the calls that come one by one, through `task.call`. */
export class SingleCalls {
  readonly #dispatcher: Dispatcher;
  #turn: OpenTurn | undefined;
  #batch: Batch | undefined;
  /** Each batch waits for the one before it to start, so that none overtakes another whose tools are loading. */
  #previous: Promise<unknown> = Promise.resolve();

  constructor(dispatcher: Dispatcher) {
    this.#dispatcher = dispatcher;
  }

  /** `signal` and `onCall` hold for the whole turn that this call begins. */
  call(given: ToolCall, options: Pick<TurnStart, "signal" | "onCall" | "onProgress">): Promise<CallResult> {
    const { session } = this.#dispatcher;
    return session.services.during(async () => {
      checkToolCall(given);
      const sent = { id: given.id, name: given.name, arguments: given.arguments };
      this.#turn ??= this.#openTurn(sent, options);
      const turn = this.#turn;
      if (options.onProgress)
        turn.onProgress = (turn.onProgress ?? new Map()).set(sent.id, options.onProgress);
      this.#batch ??= this.#openBatch(turn);
      const { arrivals, started } = this.#batch;
      const index = arrivals.push([sent]) - 1;
      turn.unanswered++;
      const { result, event } = await ((await started)[index] as Promise<AnsweredCall>);
      if (--turn.unanswered === 0) {
        this.#turn = undefined;
        if (session.services.replays) await this.#save(turn);
      }
      if (event) session.services.listeners.emit(event);
      return result;
    });
  }

  #openTurn(
    first: ToolCall,
    { signal, onCall }: Pick<TurnStart, "signal" | "onCall" | "onProgress">,
  ): OpenTurn {
    const { session } = this.#dispatcher;
    const id = lazily(() => salted(session, "turn", deliveryIdOf(session, first)));
    const onProgress = (progress: CallProgress): unknown => turn.onProgress?.get(progress.id)?.(progress);
    const turn: OpenTurn = {
      state: newTurn({ id, isResponse: false, signal, onCall, onProgress }),
      answers: [],
      unanswered: 0,
    };
    return turn;
  }

  #openBatch(turn: OpenTurn): Batch {
    const arrivals: Arrival[] = [];
    const start = async (): Promise<Promise<AnsweredCall>[]> => {
      this.#batch = undefined;
      const answers = this.#dispatcher.start(await this.#dispatcher.check(turn.state, arrivals));
      if (this.#dispatcher.session.services.replays) for (const answer of answers) turn.answers.push(answer);
      return answers;
    };
    const started = this.#previous.then(start, start);
    this.#previous = started;
    return { arrivals, started };
  }

  async #save({ state, answers }: OpenTurn): Promise<void> {
    const { session } = this.#dispatcher;
    const next = state.held ? "approval" : session.task.stop ? "stop" : "continue";
    await saveIfFailed(session, state, await Promise.all(answers), { next });
  }
}
