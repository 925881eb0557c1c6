import { checkKeepsFiles } from "../../core/platform.js";
import { Counters } from "../../ledger/counters.js";
import type { Ledger } from "../../ledger/ledger.js";
import type { GatewayOptions } from "../api/index.js";
import { checkGatewayOptions } from "../api/options.js";
import { type Budget, DEFAULT_BUDGET, DEFAULT_LIMITS, type Limits, withDefaults } from "../api/settings.js";
import { type AnyExecutor, Catalogue } from "../tools/catalogue.js";
import { readBacklog } from "./backlog.js";
import { type BacklogReader, watchBacklog } from "./gauges.js";
import { Listeners } from "./listeners.js";
import { Pins } from "./pins.js";
import { Pruning, readSchedule } from "./pruning.js";

const FIRST_RETRY_MS = 50;
const LONGEST_RETRY_MS = 2000;

/** By gateway. Kept apart, so that the public object shows only its documented members. */
export const SERVICES = new WeakMap<object, Services>();

export function servicesOf(gateway: object): Services {
  const services = SERVICES.get(gateway);
  if (!services)
    throw new TypeError("This is not a gateway. Pass the object that `createGateway()` returned.");
  return services;
}

/** What all the tasks of one gateway share. */
export class Services {
  readonly ledger: Ledger;
  readonly catalogue: Catalogue;
  readonly pins: Pins;
  readonly counters: Counters;
  readonly listeners: Listeners;
  readonly budget: Budget;
  readonly limits: Limits;
  readonly authorize: GatewayOptions["authorize"];
  readonly replays: GatewayOptions["replays"];
  /** True once the ledger must not be used any more. */
  closed = false;
  /** In a scenario, no call is refused for want of `choices`, or of the `context` that a backend would be sent. */
  isScenario = false;
  /** The tools that were switched off when the ledger was last read. */
  disabled: readonly string[] = [];
  readonly #unsaved = new Set<() => Promise<unknown>>();
  readonly #pruning: Pruning | undefined;
  readonly #stopGauges: () => void;
  #busy = 0;
  #onIdle: (() => void) | undefined;
  #closing: Promise<void> | undefined;

  constructor(options: GatewayOptions) {
    checkGatewayOptions(options);
    if (typeof options.replays === "string")
      checkKeepsFiles("Give `replays` a function that stores the bundle.");
    const schedule = readSchedule(options.prune);
    this.ledger = options.ledger;
    this.catalogue = new Catalogue(
      options.tools,
      options.executors as Record<string, AnyExecutor>,
      options.env,
    );
    this.pins = new Pins(this.ledger, this.catalogue);
    this.counters = new Counters(this.ledger, this.#reportOutage);
    this.listeners = new Listeners(options);
    this.budget = withDefaults("budget", DEFAULT_BUDGET, options.budget);
    this.limits = withDefaults("limits", DEFAULT_LIMITS, options.limits);
    this.authorize = options.authorize;
    this.replays = options.replays;
    // Last, so that a gateway that is refused leaves nothing running.
    this.#pruning = schedule && new Pruning(this.ledger, schedule, this.#reportOutage);
    this.#stopGauges = watchBacklog(this.#readBacklog);
  }

  readonly #reportOutage = (error: unknown): void => this.listeners.report(error, { stage: "ledger" });

  /** A field, since the gauges hold it weakly. */
  readonly #readBacklog: BacklogReader = () =>
    readBacklog(this.ledger, this.catalogue).catch((error) => void this.#reportOutage(error));

  /** Runs work that `close` must wait for. */
  async during<T>(work: () => Promise<T>): Promise<T> {
    if (this.#closing) throw new Error("The gateway is closed.");
    this.#busy++;
    try {
      return await work();
    } finally {
      if (--this.#busy === 0) this.#onIdle?.();
    }
  }

  /** Records what has happened already. During an outage it goes on trying in the background. Never rejects. */
  async save(write: () => Promise<unknown>, pauseMs: number = FIRST_RETRY_MS): Promise<void> {
    if (this.closed) return;
    this.#unsaved.add(write);
    try {
      await write();
      this.#unsaved.delete(write);
    } catch (error) {
      if (pauseMs === FIRST_RETRY_MS) this.#reportOutage(error);
      // On Workers with an older compatibility date, a timer is a number.
      setTimeout(() => void this.save(write, Math.min(2 * pauseMs, LONGEST_RETRY_MS)), pauseMs).unref?.();
    }
  }

  close(): Promise<void> {
    this.#closing ??= this.#close();
    return this.#closing;
  }

  async #close(): Promise<void> {
    this.#stopGauges();
    const pruned = this.#pruning?.stop();
    if (this.#busy > 0) {
      await new Promise<void>((resolve) => {
        this.#onIdle = resolve;
      });
    }
    this.closed = true;
    const lastTries = [...this.#unsaved].map((write) => write().catch(this.#reportOutage));
    await Promise.all([...lastTries, pruned, this.counters.flush(), this.catalogue.backends.close()]);
    await this.ledger.close();
  }
}
