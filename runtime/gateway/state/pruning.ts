import { isObject } from "../../core/json.js";
import { isOnWorkers } from "../../core/platform.js";
import type { Ledger } from "../../ledger/ledger.js";
import type { GatewayOptions } from "../api/index.js";
import { withDefaults } from "../api/settings.js";

const HOUR_MS = 60 * 60_000;
/** After the start and its first requests, but within the life of a short process. */
const FIRST_RUN_MS = 5000;

interface Schedule {
  /** Undefined for the default of `pruneLedger`. */
  olderThanMs: number | undefined;
  everyMs: number;
}

const DEFAULT_SCHEDULE: Schedule = { olderThanMs: undefined, everyMs: 24 * HOUR_MS };

/** The label of the record of the latest run, whose time is the record's own. */
type RunState = "started" | "finished" | "interrupted";

/** Undefined where pruning is off. */
export function readSchedule(prune: GatewayOptions["prune"]): Schedule | undefined {
  if (prune === undefined || prune === false) return undefined;
  if (prune !== true && !isObject(prune))
    throw new TypeError("`prune` must be true, false, or an object with any of: olderThanMs, everyMs.");
  if (isOnWorkers()) {
    throw new TypeError(
      "Cloudflare Workers keep no timers between requests. Leave `prune` out, and run `toolc ledger prune` on a schedule.",
    );
  }
  return withDefaults("prune", DEFAULT_SCHEDULE, prune === true ? {} : prune);
}

/** Prunes in the background. The ledger has the latest run, so the processes that share it take turns. */
export class Pruning {
  readonly #ledger: Ledger;
  readonly #schedule: Schedule;
  readonly #onError: (error: unknown) => void;
  /** One for each age, so that a process that keeps records longer does not hold back the others. */
  readonly #key: string;
  /** How long a run that never finished holds back the next. No timer is longer, so none overflows. */
  readonly #retryMs: number;
  readonly #stopped = new AbortController();
  #timer: NodeJS.Timeout | undefined;
  #running: Promise<void> | undefined;

  constructor(ledger: Ledger, schedule: Schedule, onError: (error: unknown) => void) {
    this.#ledger = ledger;
    this.#schedule = schedule;
    this.#onError = onError;
    this.#key = `pruning:${schedule.olderThanMs ?? "default"}`;
    this.#retryMs = Math.min(schedule.everyMs, HOUR_MS);
    this.#wakeAfter(FIRST_RUN_MS);
  }

  /** Interrupts a run, and waits for it. Never rejects. */
  async stop(): Promise<void> {
    this.#stopped.abort();
    clearTimeout(this.#timer);
    await this.#running;
  }

  #wakeAfter(waitMs: number): void {
    if (this.#stopped.signal.aborted) return;
    const wake = (): void => {
      this.#running = this.#runIfDue()
        .catch((error) => {
          this.#onError(error);
          return this.#retryMs;
        })
        .then((nextMs) => this.#wakeAfter(nextMs));
    };
    this.#timer = setTimeout(wake, Math.min(waitMs, this.#retryMs));
    this.#timer.unref?.();
  }

  /** Returns the time until the next run is due. */
  async #runIfDue(): Promise<number> {
    const { olderThanMs, everyMs } = this.#schedule;
    const { signal } = this.#stopped;
    const { now, records } = await this.#ledger.read([this.#key]);
    const [latest] = records;
    const revision = latest?.revision ?? 0;
    // A time in the future was written by a wrong clock.
    if (latest && latest.updatedAt <= now) {
      const pauses = { started: this.#retryMs, finished: everyMs, interrupted: 0 };
      const waitMs = latest.updatedAt + pauses[latest.label as RunState] - now;
      if (waitMs > 0) return waitMs;
    }
    if (signal.aborted || !(await this.#record("started", revision))) return this.#retryMs;
    const { pruneLedger } = await import("../../ledger/prune.js");
    // A run that did not finish may have erased records without purging their copies.
    const alwaysPurge = latest !== undefined && latest.label !== "finished";
    await pruneLedger(this.#ledger, olderThanMs, { signal, alwaysPurge });
    await this.#record(signal.aborted ? "interrupted" : "finished", revision + 1);
    return everyMs;
  }

  /** False if another process has changed the record. */
  #record(label: RunState, expected: number): Promise<boolean> {
    return this.#ledger.commit([{ key: this.#key, kind: "switches", owner: "", label, body: {}, expected }]);
  }
}
