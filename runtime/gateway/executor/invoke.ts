import type { DeclaredError } from "../../core/contract.js";
import type { FailOptions } from "../../core/executor.js";
import type { Json } from "../../core/json.js";
import type { Attachments } from "../../results/attachments.js";

const MAX_TIMER_MS = 2 ** 31 - 1;
const NEXT_TICK = Promise.resolve();

/** How a function of the application's ended. */
export type Exit =
  | { how: "returned"; value: unknown; attachments?: Attachments | undefined }
  | Failed
  /** `retry` and `detail` are known only of a backend's error. */
  | { how: "threw"; error: unknown; retry?: boolean; detail?: string | undefined };

export interface Failed {
  how: "failed";
  code: string;
  details: Json | undefined;
  retryAfterMs?: number | undefined;
  /** The error that a backend's answer stands for, which the contract need not declare. */
  backendError?: DeclaredError;
  /** It does not show that nothing was changed. */
  mayHaveActed?: true;
}

/** The gateway stopped waiting. The function may go on, and `late` says how it ends. */
export interface Abandoned {
  how: "timeout" | "aborted";
  late: Promise<Exit>;
}

/** What `ctx.fail` throws. */
class DeclaredFailure extends Error {
  override readonly name = "DeclaredFailure";
}

/** One bounded call into the application's code. */
export class Invocation {
  attachments: Attachments | undefined;
  /** The function has ended, or the gateway has stopped waiting for it. */
  isOver = false;
  #controller: AbortController | undefined;
  #failures: Map<unknown, Exit> | undefined;

  readonly #interpret: ((exit: Exit) => Exit) | undefined;

  /** `interpret` may know what an exception means. */
  constructor(interpret?: (exit: Exit) => Exit) {
    this.#interpret = interpret;
  }

  get controller(): AbortController {
    this.#controller ??= new AbortController();
    return this.#controller;
  }

  fail(code: string, details: Json | undefined, options: FailOptions | undefined): never {
    const given = options?.retryAfterMs;
    const retryAfterMs =
      typeof given === "number" && Number.isFinite(given) ? Math.max(Math.ceil(given), 0) : undefined;
    const error = new DeclaredFailure(code);
    this.#failures ??= new Map();
    this.#failures.set(error, { how: "failed", code, details, retryAfterMs });
    throw error;
  }

  /**
   * Never rejects. Sets no timer for a function that has returned by the next tick. After an abort, the function
   * has `graceMs` to end by itself.
   */
  run(
    start: () => unknown,
    timeoutMs: number,
    signal: AbortSignal | undefined,
    graceMs = 0,
  ): Promise<Exit | Abandoned> {
    let value: unknown;
    try {
      value = start();
      if (typeof (value as PromiseLike<unknown> | undefined)?.then !== "function")
        return Promise.resolve(this.#returned(value));
    } catch (error) {
      return Promise.resolve(this.#thrown(error));
    }
    return new Promise((resolve) => {
      let release: (() => void) | undefined;
      const end = (exit: Exit): Exit => {
        release?.();
        resolve(exit);
        return exit;
      };
      const late = Promise.resolve(value).then(
        (returned) => end(this.#returned(returned)),
        (error) => end(this.#thrown(error)),
      );
      void NEXT_TICK.then(() => {
        if (this.isOver) return;
        const abandon = (how: Abandoned["how"], reason: unknown): void => {
          this.isOver = true;
          release?.();
          resolve({ how, late });
          this.controller.abort(reason);
        };
        const onAbort = (): void => {
          if (graceMs === 0) abandon("aborted", signal?.reason);
          else {
            clearTimeout(timer);
            timer = setTimeout(() => abandon("aborted", signal?.reason), graceMs);
            this.controller.abort(signal?.reason);
          }
        };
        const onTimeout = (): void =>
          abandon("timeout", new DOMException("The tool timed out.", "TimeoutError"));
        let timer = setTimeout(onTimeout, Math.min(timeoutMs, MAX_TIMER_MS));
        signal?.addEventListener("abort", onAbort);
        release = (): void => {
          clearTimeout(timer);
          signal?.removeEventListener("abort", onAbort);
        };
        if (signal?.aborted) onAbort();
      });
    });
  }

  #returned(value: unknown): Exit {
    const { attachments } = this;
    this.isOver = true;
    // What is attached from now on goes nowhere.
    this.attachments = undefined;
    return { how: "returned", value, attachments };
  }

  /** Only this invocation's own `fail` promises that nothing was changed. */
  #thrown(error: unknown): Exit {
    this.isOver = true;
    const exit = this.#failures?.get(error) ?? { how: "threw", error };
    return this.#interpret?.(exit) ?? exit;
  }
}
