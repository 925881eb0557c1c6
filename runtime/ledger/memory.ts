import type { LabelCount, Ledger, RecordQuery, StoredRecord } from "./ledger.js";

export interface MemoryLedgerOptions {
  /** The ledger's clock, in milliseconds since 1970. */
  now?: () => number;
}

/** A ledger that lasts as long as the process, for tests and for tools that only read. */
export function memoryLedger(options: MemoryLedgerOptions = {}): Ledger {
  const records = new Map<string, StoredRecord>();
  const now = (): number => options.now?.() ?? Date.now();
  return {
    async read(keys) {
      return { now: now(), records: keys.map((key) => records.get(key)) };
    },
    async commit(changes) {
      if (changes.some(({ key, expected }) => (records.get(key)?.revision ?? 0) !== expected)) return false;
      const updatedAt = now();
      for (const { key, kind, owner, label, body, expected } of changes) {
        if (body === null) records.delete(key);
        else records.set(key, { key, kind, owner, label, body, revision: expected + 1, updatedAt });
      }
      return true;
    },
    async scan(query) {
      const found = [...records.values()].filter((record) => matches(record, query)).reverse();
      return { now: now(), records: found.sort((a, b) => b.updatedAt - a.updatedAt).slice(0, query.limit) };
    },
    async tally(kind) {
      const counts = new Map<string, LabelCount>();
      for (const record of records.values()) {
        if (record.kind !== kind) continue;
        const { label } = record;
        const { count = 0, updatedAt = 0 } = counts.get(label) ?? {};
        counts.set(label, { label, count: count + 1, updatedAt: Math.max(updatedAt, record.updatedAt) });
      }
      return [...counts.values()];
    },
    async erase(owner) {
      const size = records.size;
      for (const record of records.values()) if (record.owner === owner) records.delete(record.key);
      return size - records.size;
    },
    async purge() {},
    async close() {},
  };
}

function matches(record: StoredRecord, { kind, labels, owner, before }: RecordQuery): boolean {
  return (
    record.kind === kind &&
    (labels === undefined || labels.includes(record.label)) &&
    (owner === undefined || record.owner === owner) &&
    (before === undefined || record.updatedAt < before)
  );
}
