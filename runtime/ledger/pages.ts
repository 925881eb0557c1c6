import { forEachConcurrently } from "../core/concurrently.js";
import { groupBy } from "./group-by.js";
import { clusterOf } from "./keys.js";
import type { Ledger, RecordQuery, Snapshot, StoredRecord } from "./ledger.js";

const MAX_PAGE = 10_000;
/** Commits that overlap share a flush. */
const AT_ONCE = 128;

/** `limit` is the size of the first page. */
export interface PagedQuery extends RecordQuery {
  /** Only records last written at or after this time. */
  since?: number | undefined;
}

/**
 * The matching records in pages, most recently written first. A record that is written meanwhile moves ahead of
 * the pages to come, so those are read last, and may have been seen before.
 */
export async function* scanPages(ledger: Ledger, query: PagedQuery): AsyncGenerator<Snapshot<StoredRecord>> {
  let startedAt: number | undefined;
  let pages = 0;
  for await (const page of walkBack(ledger, query)) {
    startedAt ??= page.now;
    pages++;
    yield page;
  }
  if (pages > 1 && query.before === undefined) yield* walkBack(ledger, { ...query, since: startedAt });
}

async function* walkBack(
  ledger: Ledger,
  { since = 0, before, limit = MAX_PAGE, ...query }: PagedQuery,
): AsyncGenerator<Snapshot<StoredRecord>> {
  for (;;) {
    const { now, records } = await ledger.scan({ ...query, before, limit });
    const oldest = records[limit - 1]?.updatedAt ?? Number.NEGATIVE_INFINITY;
    // A full page may hold only some of the records of its last millisecond, so all of those go to the next.
    const whole = records.filter(({ updatedAt }) => updatedAt > oldest && updatedAt >= since);
    yield { now, records: whole };
    if (oldest < since) return;
    before = oldest + 1;
    limit = whole.length === 0 ? 2 * limit : Math.min(4 * limit, MAX_PAGE);
  }
}

/** Returns whether it changed the record. */
export type Change = (record: StoredRecord) => Promise<boolean>;

/** Offers each matching record to `change`, many at a time, and returns how many it changed. */
export async function changeEach(
  ledger: Ledger,
  query: PagedQuery,
  change: Change,
  signal?: AbortSignal,
): Promise<number> {
  if (signal?.aborted) return 0;
  let changed = 0;
  for await (const { records } of scanPages(ledger, query)) {
    // The records of one conversation would collide, so they take turns.
    const groups = groupBy(records, ({ key }) => clusterOf(key));
    await forEachConcurrently(groups.values(), AT_ONCE, async (group) => {
      for (const record of group) if (!signal?.aborted && (await change(record))) changed++;
    });
    if (signal?.aborted) break;
  }
  return changed;
}
