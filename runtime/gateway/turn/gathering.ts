import type { CheckedCall } from "../state/call.js";
import { inRunningOrder } from "./scheduler.js";

/**
 * Puts in order the calls that a framework starts one by one. They wait for those that are expected with them, but
 * only for a tick: the application may have stopped one, or may be waiting for this one to end.
 */
export class Gathering {
  readonly #order: readonly string[];
  readonly #waiting = new Map<string, (() => void)[]>();
  #expected = new Set<string>();
  #timer: ReturnType<typeof setTimeout> | undefined;

  constructor(calls: readonly CheckedCall[]) {
    this.#order = [...inRunningOrder(calls)].map(([, { sent }]) => sent.id);
    this.expect(this.#order);
  }

  expect(ids: readonly string[]): void {
    this.#expected = new Set(ids);
  }

  /** Settles when the call may start. Each caller goes on by itself, and so keeps its own async context. */
  join(id: string): Promise<void> {
    return new Promise((start) => {
      this.#waiting.set(id, [...(this.#waiting.get(id) ?? []), start]);
      this.#expected.delete(id);
      // Not at once, or this caller would start after those that were waiting already.
      if (this.#expected.size === 0) queueMicrotask(() => this.#release());
      else this.#timer ??= setTimeout(() => this.#release());
    });
  }

  #release(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    for (const id of this.#order) for (const start of this.#waiting.get(id) ?? []) start();
    this.#waiting.clear();
  }
}
