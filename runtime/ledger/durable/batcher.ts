import { PATIENCE_MS } from "./store.js";

export interface Waiter<Request, Result> {
  readonly request: Request;
  readonly since: number;
  resolve(result: Result): void;
  reject(error: unknown): void;
}

/** Settles some of the waiters, at least one, and returns the others, which go first next time. */
export type Serve<Request, Result> = (
  batch: readonly Waiter<Request, Result>[],
) => Promise<Waiter<Request, Result>[]>;

const MAX_BATCH = 256;

/**
 * Serves requests one batch at a time. A lone request goes at once; under load, all that arrive during one
 * round trip share the next. None joins a batch that has started, so none gets stale data.
 */
export class Batcher<Request, Result> {
  readonly #serve: Serve<Request, Result>;
  #waiting: Waiter<Request, Result>[] = [];
  #draining: Promise<void> | undefined;

  constructor(serve: Serve<Request, Result>) {
    this.#serve = serve;
  }

  add(request: Request): Promise<Result> {
    return new Promise((resolve, reject) => {
      this.#waiting.push({ request, since: performance.now(), resolve, reject });
      this.#draining ??= this.#drain();
    });
  }

  /** Resolves once nothing is waiting. */
  async idle(): Promise<void> {
    await this.#draining;
  }

  async #drain(): Promise<void> {
    do {
      await new Promise(setImmediate);
      const batch = this.#waiting.splice(0, MAX_BATCH);
      try {
        this.#waiting.unshift(...(await this.#serve(batch)));
      } catch (error) {
        // Otherwise a long queue behind a silent server would wait out one timeout for each batch.
        const overdue = performance.now() - PATIENCE_MS / 2;
        const fresh = this.#waiting.findIndex(({ since }) => since > overdue);
        const stale = this.#waiting.splice(0, fresh === -1 ? this.#waiting.length : fresh);
        for (const waiter of [...batch, ...stale]) waiter.reject(error);
      }
    } while (this.#waiting.length > 0);
    this.#draining = undefined;
  }
}
