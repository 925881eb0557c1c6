import { foldBuckets, isCurrent, sum } from "./buckets.js";
import { digest } from "./keys.js";
import type { Ledger } from "./ledger.js";
import type { Counts } from "./records.js";
import { Transaction } from "./transaction.js";

/** Processes add to one of several records for each tool, so that none of them is hot. */
const SHARDS = 8;
/** Short, since the timer keeps a finished process alive. */
const FLUSH_AFTER_MS = 250;

/** The label of a tool's one record of past buckets. A shard holds only its latest, so that a flush stays small. */
const HISTORY = "history";

/** What counts are kept for. */
export interface Counted {
  /** The tool's first name. */
  tool: string;
  /** Its name now. */
  name: string;
  version: number;
  /** Of the contract as the model was shown it. Unknown for a conversation that began in format 1. */
  hash: string | undefined;
}

interface Pending {
  name: string;
  rows: { version: number; hash: string | undefined; counts: Counts }[];
}

/** Counts in memory and adds to the ledger in the background. A killed process loses its last moment. */
export class Counters {
  readonly #ledger: Ledger;
  readonly #onError: (error: unknown) => void;
  #pending = new Map<string, Pending>();
  #timer: NodeJS.Timeout | undefined;
  #timerSetAt = 0;
  /** No flush waits for another: on Workers, one whose request has ended never finishes. */
  readonly #flushing = new Set<Promise<void>>();

  constructor(ledger: Ledger, onError: (error: unknown) => void) {
    this.#ledger = ledger;
    this.#onError = onError;
  }

  /** The counts to add to, at once. */
  of({ tool, name, version, hash }: Counted): Counts {
    // Workers drop a timer with the request that set it, so one that is overdue is not relied on.
    if (!this.#timer || Date.now() - this.#timerSetAt > FLUSH_AFTER_MS) {
      this.#timer = setTimeout(() => this.#startFlush(), FLUSH_AFTER_MS);
      this.#timerSetAt = Date.now();
    }
    let pending = this.#pending.get(tool);
    if (!pending) {
      pending = { name, rows: [] };
      this.#pending.set(tool, pending);
    }
    pending.name = name;
    let row = pending.rows.find((other) => other.version === version && other.hash === hash);
    if (!row) {
      row = { version, hash, counts: sum() };
      pending.rows.push(row);
    }
    return row.counts;
  }

  /** Resolves once all that has been counted is in the ledger, or reported as lost. */
  async flush(): Promise<void> {
    clearTimeout(this.#timer);
    this.#startFlush();
    await Promise.all(this.#flushing);
  }

  #startFlush(): void {
    this.#timer = undefined;
    const flushing = this.#add(this.#pending)
      .catch(this.#onError)
      .finally(() => this.#flushing.delete(flushing));
    this.#pending = new Map();
    this.#flushing.add(flushing);
  }

  async #add(pending: ReadonlyMap<string, Pending>): Promise<void> {
    const shard = Math.floor(Math.random() * SHARDS);
    const tools = Array.from(pending, ([tool, added]) => ({ tool, key: countsKey(tool, shard), ...added }));
    const transaction = new Transaction(this.#ledger);
    await transaction.run(
      tools.map(({ key }) => key),
      async () => {
        const { now } = transaction;
        const ended = tools.flatMap(({ tool, key }) => {
          const buckets = transaction.get("counts", key)?.buckets ?? [];
          return buckets.every((bucket) => isCurrent(bucket, now))
            ? []
            : [{ tool, buckets, key: countsKey(tool, HISTORY) }];
        });
        await transaction.load(ended.map(({ key }) => key));
        for (const { tool, key, buckets } of ended) {
          const past = transaction.get("counts", key)?.buckets ?? [];
          transaction.put(
            "counts",
            key,
            "",
            { tool, buckets: foldBuckets([...past, ...buckets], now) },
            HISTORY,
          );
        }
        for (const { tool, key, name, rows } of tools) {
          const { names = [], buckets = [], versions } = transaction.get("counts", key) ?? {};
          const current = buckets.filter((bucket) => isCurrent(bucket, now));
          transaction.put("counts", key, "", {
            tool,
            names: [...names.filter(([other]) => other !== name), [name, now]],
            buckets: foldBuckets([...current, { firstAt: now, lastAt: now, rows }], now),
            versions,
          });
        }
      },
    );
  }
}

function countsKey(tool: string, part: number | string): string {
  return `counts:${digest(tool, part)}`;
}
