import type { CallResult } from "../gateway/api/index.js";
import type { CheckedTurn, HostedCall, Plan } from "../gateway/host.js";
import type { Exchange } from "./history.js";
import type { Note } from "./note.js";
import { argsOf } from "./reading.js";

/** The gateway's calls in one response, as far as this process has seen to them. */
export class Round {
  readonly turn: CheckedTurn;
  readonly calls: readonly HostedCall[];
  readonly #seen = new Set<string>();

  constructor(turn: CheckedTurn, calls: readonly HostedCall[]) {
    this.turn = turn;
    this.calls = calls;
  }

  /** `input` is what LangChain hands the tool. It counts only if middleware has changed it. */
  run(call: HostedCall, input?: unknown, signal?: AbortSignal): Promise<CallResult> {
    this.#seen.add(call.id);
    const isChanged = JSON.stringify(input) !== JSON.stringify(argsOf(call));
    return this.turn.runCall(call.id, { input: isChanged ? input : undefined, signal });
  }

  /** Tells the gateway of the calls that other middleware refused, or that failed in another process. */
  async catchUp({ results, note }: Exchange): Promise<void> {
    for (const { id } of this.calls) {
      const result = results.get(id);
      if (!result || this.#seen.has(id)) continue;
      this.#seen.add(id);
      if (result.status === "error" || note.waiting.some((call) => call.id === id))
        await this.turn.decline(id, "middleware");
    }
  }

  /** Passes over the calls that have their results, since a turn that was checked again is planned from its start. */
  async plan(isAnswered: (id: string) => boolean): Promise<Pick<Note, "ticket" | "deferred" | "waiting">> {
    let plan: Plan;
    do plan = await this.turn.plan();
    while (plan.waiting.length === 0 && plan.held.length > 0 && plan.ready.every(isAnswered));
    const waiting = plan.waiting.flatMap(({ id, approval }) => (approval ? { id, approval } : []));
    return { ticket: plan.ticket, waiting, deferred: [...waiting.map(({ id }) => id), ...plan.held] };
  }
}
