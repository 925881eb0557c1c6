import { BackendError } from "../core/backend-error.js";
import type { Redactor } from "../core/redactor.js";
import { Connection, type ServerSettings } from "./connection.js";
import { failureOfStart } from "./failures.js";
import { START_MS } from "./limits.js";

const FIRST_PAUSE_MS = 250;
const LONGEST_PAUSE_MS = 10_000;

interface Use {
  connection: Connection;
  opened: Promise<void>;
  isStarting: boolean;
  calls: number;
}

/** The connection that a backend's calls share. Only a call opens one, so nothing restarts in the background. */
export class Server {
  /** Starts each message. */
  readonly who: string;
  readonly redactor: Redactor;
  readonly #settings: ServerSettings;
  /** Those that have been replaced stay here until their calls are over. */
  readonly #uses = new Set<Use>();
  #current: Use | undefined;
  /** How many connections have been opened since the server last answered a call. */
  #starts = 0;
  #lastStart = 0;
  #lastFailure: BackendError | undefined;
  #isClosed = false;

  constructor(who: string, settings: ServerSettings, redactor: Redactor) {
    this.who = who;
    this.#settings = settings;
    this.redactor = redactor;
  }

  /** Throws a `BackendError` if there is no connection to be had, or `signal` fires before there is. */
  async use<T>(signal: AbortSignal, work: (connection: Connection) => Promise<T>): Promise<T> {
    const use = this.#take();
    use.calls++;
    try {
      if (use.isStarting) await unlessAborted(use.opened, signal);
      if (signal.aborted || !use.connection.isOpen) throw this.#unavailable("was not ready in time.");
      return await work(use.connection);
    } finally {
      use.calls--;
      this.#release(use);
    }
  }

  answered(): void {
    this.#starts = 0;
    this.#lastFailure = undefined;
  }

  /** Later calls get a new connection, while those under way finish on this one. */
  replace(connection: Connection): void {
    if (this.#current?.connection === connection) this.#current = undefined;
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    await Promise.all([...this.#uses].map(({ connection }) => connection.close()));
  }

  #take(): Use {
    if (this.#isClosed) throw this.#unavailable("has been closed.");
    const last = this.#current;
    if (last && (last.isStarting || last.connection.isOpen)) return last;
    this.#current = undefined;
    if (last) this.#release(last);
    const pauseMs =
      this.#starts < 2 ? 0 : Math.min(FIRST_PAUSE_MS * 2 ** (this.#starts - 2), LONGEST_PAUSE_MS);
    const retryAfterMs = Math.ceil(this.#lastStart + pauseMs - performance.now());
    if (retryAfterMs > 0) {
      const why = this.#lastFailure ? ` ${this.#lastFailure.message}` : "";
      throw this.#unavailable(`keeps failing, and is left alone for ${retryAfterMs} ms.${why}`, retryAfterMs);
    }
    const connection = new Connection(this.#settings);
    const use: Use = { connection, opened: this.#open(connection), isStarting: true, calls: 0 };
    const settle = (): void => {
      use.isStarting = false;
    };
    use.opened.then(settle, settle);
    this.#uses.add(use);
    this.#current = use;
    return use;
  }

  async #open(connection: Connection): Promise<void> {
    this.#starts++;
    try {
      await connection.open(START_MS);
    } catch (error) {
      const why = connection.explain(error, this.redactor);
      await connection.close();
      this.#lastFailure = failureOfStart(error, `${this.who} cannot be used: ${why}`);
      throw this.#lastFailure;
    } finally {
      this.#lastStart = performance.now();
    }
  }

  #release(use: Use): void {
    if (use === this.#current || use.calls > 0) return;
    void use.connection.close().then(() => this.#uses.delete(use));
  }

  #unavailable(what: string, retryAfterMs?: number): BackendError {
    return new BackendError("unavailable", `${this.who} ${what}`, { retryAfterMs });
  }
}

/** Waits for a promise, but no longer than until the signal fires. */
function unlessAborted(promise: Promise<void>, signal: AbortSignal): Promise<void> {
  return new Promise((resolve, reject) => {
    const stop = (): void => resolve();
    if (signal.aborted) stop();
    signal.addEventListener("abort", stop);
    promise.then(resolve, reject).finally(() => signal.removeEventListener("abort", stop));
  });
}
