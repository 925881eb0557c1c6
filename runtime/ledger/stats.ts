import { digest } from "./keys.js";
import type { Ledger } from "./ledger.js";
import { type Bodies, COUNTERS, type Counts, type PinsRecord } from "./records.js";
import { Transaction } from "./transaction.js";

/** Processes add to one of several records for each tool, so that none of them is hot. */
const SHARDS = 8;
/** Short, since the timer keeps a finished process alive. */
const FLUSH_AFTER_MS = 250;

/**
 * `calls` counts new deliveries; `invalid`, those with a syntax or schema error; `refused`, those that a
 * business rule refused; `duplicates`, writes that did not run because they already had.
 */
export interface ToolStats extends Counts {
  tool: string;
  version: number;
}

export interface PinnedVersion {
  tool: string;
  version: number;
  conversations: number;
  /** When one of them last changed; right to within a day. */
  lastUsedAt: number;
}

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

/** Counts in memory and adds to the ledger in the background. A killed process loses its last moment. */
export class Counters {
  readonly #ledger: Ledger;
  readonly #onError: (error: unknown) => void;
  #pending = new Map<string, Record<string, Counts>>();
  #timer: NodeJS.Timeout | undefined;
  #timerSetAt = 0;
  /** No flush waits for another: on Workers, one whose request has ended never finishes. */
  readonly #flushing = new Set<Promise<void>>();

  constructor(ledger: Ledger, onError: (error: unknown) => void) {
    this.#ledger = ledger;
    this.#onError = onError;
  }

  /** The counts to add to, at once. */
  of({ tool, version }: Counted): Counts {
    // Workers drop a timer with the request that set it, so one that is overdue is not relied on.
    if (!this.#timer || Date.now() - this.#timerSetAt > FLUSH_AFTER_MS) {
      this.#timer = setTimeout(() => this.#startFlush(), FLUSH_AFTER_MS);
      this.#timerSetAt = Date.now();
    }
    let versions = this.#pending.get(tool);
    if (!versions) {
      versions = {};
      this.#pending.set(tool, versions);
    }
    versions[version] ??= sum();
    return versions[version];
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

  async #add(pending: ReadonlyMap<string, Record<string, Counts>>): Promise<void> {
    const shard = Math.floor(Math.random() * SHARDS);
    const rows = Array.from(pending, ([tool, added]) => ({
      key: `counts:${digest(tool, shard)}`,
      tool,
      added,
    }));
    const transaction = new Transaction(this.#ledger);
    await transaction.run(
      rows.map(({ key }) => key),
      () => {
        for (const { key, tool, added } of rows) {
          const versions = { ...transaction.get("counts", key)?.versions };
          for (const [version, counts] of Object.entries(added))
            versions[version] = sum(versions[version], counts);
          transaction.put("counts", key, "", { tool, versions });
        }
      },
    );
  }
}

export async function readStats(ledger: Ledger): Promise<{ tools: ToolStats[]; pinned: PinnedVersion[] }> {
  const [tools, pinned] = await Promise.all([readCounts(ledger), readPinned(ledger)]);
  return { tools: tools.sort(byToolAndVersion), pinned: pinned.sort(byToolAndVersion) };
}

export async function readCounts(ledger: Ledger): Promise<ToolStats[]> {
  const rows = new Map<string, ToolStats>();
  for (const record of (await ledger.scan({ kind: "counts" })).records) {
    const { tool, versions } = record.body as Bodies["counts"];
    for (const [version, counts] of Object.entries(versions)) {
      const id = `${version} ${tool}`;
      rows.set(id, { tool, version: Number(version), ...sum(rows.get(id), counts) });
    }
  }
  return [...rows.values()];
}

export async function readPinned(ledger: Ledger): Promise<PinnedVersion[]> {
  const groups = (await ledger.tally("conversation")).filter(({ label }) => label !== "");
  if (groups.length === 0) return [];
  const { records } = await ledger.read(groups.map(({ label }) => label));
  const rows = new Map<string, PinnedVersion>();
  for (const [index, { count, updatedAt }] of groups.entries()) {
    for (const [tool, version] of (records[index]?.body as PinsRecord | undefined)?.versions ?? []) {
      const id = `${version} ${tool}`;
      const { conversations = 0, lastUsedAt = 0 } = rows.get(id) ?? {};
      rows.set(id, {
        tool,
        version,
        conversations: conversations + count,
        lastUsedAt: Math.max(lastUsedAt, updatedAt),
      });
    }
  }
  return [...rows.values()];
}

function sum(a?: Counts, b?: Counts): Counts {
  return Object.fromEntries(COUNTERS.map((name) => [name, (a?.[name] ?? 0) + (b?.[name] ?? 0)])) as Counts;
}

function byToolAndVersion(
  a: { tool: string; version: number },
  b: { tool: string; version: number },
): number {
  return a.tool === b.tool ? a.version - b.version : a.tool < b.tool ? -1 : 1;
}
