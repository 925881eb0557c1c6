import type { Ledger } from "../ledger/ledger.js";
import { Counters } from "../ledger/stats.js";
import { type AnyExecutor, Catalogue } from "./catalogue.js";
import type { TurnState } from "./delivery.js";
import type { GatewayEvent } from "./events.js";
import { checkGatewayOptions } from "./options.js";
import { Pins } from "./pins.js";
import type { TurnEnd } from "./replay/capture.js";
import type { Session } from "./session.js";
import { type Budget, DEFAULT_BUDGET, DEFAULT_LIMITS, type Limits, withDefaults } from "./settings.js";
import type { ErrorOrigin, GatewayOptions } from "./types.js";

const FIRST_RETRY_MS = 50;
const LONGEST_RETRY_MS = 2000;

/** What all the tasks of one gateway share. */
export class Services {
  readonly ledger: Ledger;
  readonly catalogue: Catalogue;
  readonly pins: Pins;
  readonly counters: Counters;
  readonly budget: Budget;
  readonly limits: Limits;
  readonly authorize: GatewayOptions["authorize"];
  readonly wantsEvents: boolean;
  readonly replays: GatewayOptions["replays"];
  /** True once the ledger must not be used any more. */
  closed = false;
  /** The tools that were switched off when the ledger was last read. */
  disabled: readonly string[] = [];
  readonly #options: GatewayOptions;
  readonly #unsaved = new Set<() => Promise<unknown>>();
  #busy = 0;
  #onIdle: (() => void) | undefined;
  #closing: Promise<void> | undefined;

  constructor(options: GatewayOptions) {
    checkGatewayOptions(options);
    this.replays = options.replays;
    this.#options = options;
    this.ledger = options.ledger;
    this.catalogue = new Catalogue(options.tools, options.executors as Record<string, AnyExecutor>);
    this.pins = new Pins(this.ledger, this.catalogue);
    this.counters = new Counters(this.ledger, (error) => this.report(error, { stage: "ledger" }));
    this.budget = withDefaults("budget", DEFAULT_BUDGET, options.budget);
    this.limits = withDefaults("limits", DEFAULT_LIMITS, options.limits);
    this.authorize = options.authorize;
    this.wantsEvents = options.onEvent !== undefined;
  }

  report(error: unknown, origin: ErrorOrigin): void {
    shielded(
      () => this.#options.onError?.(error, origin),
      () => {},
    );
  }

  emit(event: GatewayEvent): void {
    this.notify("onEvent", () => this.#options.onEvent?.(event));
  }

  /** Hands a turn to `replays`, if it failed. Masking is a lot of code, which loads only then. Never rejects. */
  async saveIfFailed(session: Session, turn: TurnState, end: TurnEnd): Promise<void> {
    const deliveries = turn.unsaved.splice(0);
    if (!end.fault && !deliveries.some(({ answer }) => answer?.error ?? answer?.withheld)) return;
    try {
      const { capture } = await import("./replay/capture.js");
      await capture(session, turn, deliveries, end);
    } catch (error) {
      this.report(error, {
        stage: "replays",
        conversationId: session.conversationId,
        taskId: session.taskId,
      });
    }
  }

  /** Calls a listener, which can neither hold up nor change a call. */
  notify(stage: "onEvent" | "onText" | "onCall" | "replays", listener: () => unknown): void {
    shielded(listener, (error) => this.report(error, { stage }));
  }

  /** Starts work that `close` waits for. Each `enter` needs a `leave`. */
  enter(): void {
    if (this.#closing) throw new Error("The gateway is closed.");
    this.#busy++;
  }

  leave(): void {
    if (--this.#busy === 0) this.#onIdle?.();
  }

  async during<T>(work: () => Promise<T>): Promise<T> {
    this.enter();
    try {
      return await work();
    } finally {
      this.leave();
    }
  }

  /** Saves what has happened already. If the ledger is away, goes on trying in the background. Never rejects. */
  async save(write: () => Promise<unknown>, pauseMs: number = FIRST_RETRY_MS): Promise<void> {
    if (this.closed) return;
    this.#unsaved.add(write);
    try {
      await write();
      this.#unsaved.delete(write);
    } catch (error) {
      if (pauseMs === FIRST_RETRY_MS) this.report(error, { stage: "ledger" });
      setTimeout(() => void this.save(write, Math.min(2 * pauseMs, LONGEST_RETRY_MS)), pauseMs).unref();
    }
  }

  close(): Promise<void> {
    this.#closing ??= (async (): Promise<void> => {
      if (this.#busy > 0) {
        await new Promise<void>((resolve) => {
          this.#onIdle = resolve;
        });
      }
      this.closed = true;
      const lastTries = [...this.#unsaved].map((write) =>
        write().catch((error) => this.report(error, { stage: "ledger" })),
      );
      await Promise.all([...lastTries, this.counters.flush()]);
      await this.ledger.close();
    })();
    return this.#closing;
  }
}

function shielded(listener: () => unknown, onError: (error: unknown) => void): void {
  try {
    const result = listener();
    if (result instanceof Promise) result.catch(onError);
  } catch (error) {
    onError(error);
  }
}
