import { PATIENCE_MS } from "./store.js";

export interface Waiter<Request, Answer> {
  readonly request: Request;
  readonly since: number;
  resolve(answer: Answer): void;
  reject(error: unknown): void;
}

/** Answers some of the waiters, at least one, and returns the others, which go first next time. */
export type Serve<Request, Answer> = (
  batch: readonly Waiter<Request, Answer>[],
) => Promise<Waiter<Request, Answer>[]>;

const MAX_BATCH = 256;

/**
 * Serves requests one batch at a time. A lone request goes at once; under load, all that arrive during one
 * round trip share the next. None joins a batch that has started, so none gets an answer older than itself.
 */
export class Batcher<Request, Answer> {
  readonly #serve: Serve<Request, Answer>;
  #waiting: Waiter<Request, Answer>[] = [];
  #draining: Promise<void> | undefined;

  constructor(serve: Serve<Request, Answer>) {
    this.#serve = serve;
  }

  add(request: Request): Promise<Answer> {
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
