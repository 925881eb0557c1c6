import type { Provider } from "../../core/wire.js";
import type { TurnOutcome } from "../api/host.js";
import type { CallResult } from "../api/index.js";
import { saveIfFailed } from "../observe/failed-turns.js";
import type { AnsweredCall } from "../state/answer.js";
import type { CheckedCall } from "../state/call.js";
import type { TurnState } from "../state/turn.js";
import {
  AWAITS_CLIENT,
  type Conclusion,
  concludeAfterCalls,
  concludeWithoutCalls,
  type ResponseEnd,
} from "./conclusion.js";
import type { Dispatcher } from "./dispatcher.js";
import type { SortedCalls } from "./plan.js";

/** A response's checked calls, until each has its answer and the turn is concluded. */
export class PendingCalls {
  readonly state: TurnState;
  readonly calls: readonly CheckedCall[];
  /** Whose form the arguments have. */
  readonly provider: Provider | undefined;
  readonly #dispatcher: Dispatcher;
  readonly #end: ResponseEnd;
  readonly #started = new Set<string>();
  readonly #answered = new Map<string, AnsweredCall>();
  /** Once an approval has been asked for ahead: how many calls are held behind it. */
  #parked: number | undefined;
  #conclusion: Promise<Conclusion> | undefined;

  constructor(
    dispatcher: Dispatcher,
    state: TurnState,
    end: ResponseEnd,
    calls: readonly CheckedCall[],
    provider = dispatcher.session.provider,
  ) {
    this.#dispatcher = dispatcher;
    this.state = state;
    this.#end = end;
    this.calls = calls;
    this.provider = provider;
  }

  isUnstarted({ sent }: CheckedCall): boolean {
    return !this.#started.has(sent.id);
  }

  async run(ids?: readonly string[]): Promise<TurnOutcome> {
    const chosen = this.calls.filter(
      (call) => this.isUnstarted(call) && (ids?.includes(call.sent.id) ?? true),
    );
    const calls = await this.#answer(chosen);
    const { next, stop, prompt } = await (this.#conclusion ??
      concludeAfterCalls(this.#dispatcher.session, this.state, this.#end));
    return { next, stop: stop && structuredClone(stop), prompt, calls };
  }

  /** A call that has been started before is a redelivery. */
  async runOne(call: CheckedCall): Promise<CallResult> {
    return (await this.#answer([call]))[0] as CallResult;
  }

  /** Tells the listeners of approvals that were asked for ahead of their calls. */
  async report({ waiting, held }: SortedCalls): Promise<CallResult[]> {
    if (waiting.length === 0) return [];
    this.#parked = held.length;
    return this.#note(
      await Promise.all(waiting.map(({ call, answer }) => this.#dispatcher.report(call, answer))),
    );
  }

  /** Concludes the turn with the answers that it has. */
  async conclude(): Promise<TurnOutcome> {
    this.#conclusion ??= this.#conclude();
    const { next, stop, prompt } = await this.#conclusion;
    return { next, stop: stop && structuredClone(stop), prompt, calls: [] };
  }

  async #answer(calls: readonly CheckedCall[]): Promise<CallResult[]> {
    for (const { sent } of calls) this.#started.add(sent.id);
    return this.#note(await Promise.all(this.#dispatcher.start(calls)));
  }

  async #note(answered: readonly AnsweredCall[]): Promise<CallResult[]> {
    const { listeners } = this.#dispatcher.session.services;
    for (const one of answered) {
      const { call, event } = one;
      this.#answered.set(call.sent.id, one);
      if (event) listeners.emit({ ...event, delivered: event.delivered && !this.state.held });
    }
    if (this.#answered.size + (this.#parked ?? 0) === this.calls.length) {
      this.#conclusion ??= this.#conclude();
      await this.#conclusion;
    }
    return answered.map(({ result }) => result);
  }

  async #conclude(): Promise<Conclusion> {
    const { session } = this.#dispatcher;
    const { listeners, replays } = session.services;
    const [state, end] = [this.state, this.#end];
    const { ending } = end;
    const conclusion: Conclusion =
      this.#parked !== undefined
        ? { next: "approval" }
        : this.calls.length > 0
          ? concludeAfterCalls(session, state, end)
          : await concludeWithoutCalls(session, state, end);
    const { next, stop, prompt } = conclusion;
    if (listeners.wantsEvents) {
      const about = { turnId: state.id(), model: state.model ?? session.eventBase.model, ending };
      listeners.emit({
        type: "turn",
        ...session.eventBase,
        ...about,
        calls: this.calls.length,
        next,
        stopCode: stop?.code,
      });
    }
    if (replays) {
      const reminder = ending === "finished" ? "REQUIRED_TOOL_MISSING" : "RESPONSE_INCOMPLETE";
      const isExpected = end.wasStopped || stop?.code === AWAITS_CLIENT.code;
      const fault = prompt ? reminder : isExpected ? undefined : stop?.code;
      const answered = this.calls.flatMap(({ sent }) => this.#answered.get(sent.id) ?? []);
      await saveIfFailed(session, state, answered, { next, ending, fault });
    }
    return conclusion;
  }
}
