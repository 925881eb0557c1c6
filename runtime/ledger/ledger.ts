/**
 * A store of versioned records. It knows nothing of what they mean: every rule about calls is built on
 * `read` and `commit`. Calls overlap, and other processes may share the store. A method that cannot reach the
 * store rejects within seconds, with an error that holds no password and no record's body.
 *
 * Pass a store to `createGateway` as `ledger`, and check it with `ledgerSuite` from `toolc/testing`.
 *
 * @example The heart of a store, on a database with serializable transactions
 * ```ts
 * import type { Ledger } from "toolc/ledger";
 *
 * const commit: Ledger["commit"] = (changes) =>
 *   database.transaction(async (rows) => {
 *     for (const { key, expected } of changes) {
 *       if (((await rows.get(key))?.revision ?? 0) !== expected) return false;
 *     }
 *     for (const { expected, ...record } of changes) {
 *       if (record.body === null) await rows.delete(record.key);
 *       else await rows.put({ ...record, revision: expected + 1, updatedAt: rows.now });
 *     }
 *     return true;
 *   });
 * ```
 */
export interface Ledger {
  /**
   * Returns one entry for each key, in order, with `undefined` for a missing record. The entries are from one
   * moment, and include every commit that has resolved in any process. Keys may repeat, or there may be none.
   */
  read(keys: readonly string[]): Promise<Snapshot<StoredRecord | undefined>>;
  /**
   * Applies all the changes, durably, if every record still has the expected revision. Otherwise applies
   * none and returns false. No key appears twice. After a rejection, either may have happened.
   */
  commit(changes: readonly RecordChange[]): Promise<boolean>;
  /** Returns the records that match, most recently written first. */
  scan(query: RecordQuery): Promise<Snapshot<StoredRecord>>;
  /** Counts the records of one kind by label, in any order. */
  tally(kind: RecordKind): Promise<LabelCount[]>;
  /** Deletes every record of one owner, and returns how many there were. `purge` removes older copies. */
  erase(owner: string): Promise<number>;
  /**
   * Removes older copies of changed and deleted records from the store's own log, as far as the store can.
   * It changes no record. Rejects if copies that it should remove may remain.
   */
  purge(): Promise<void>;
  /** Waits for commits under way, then releases files and connections. Closing twice is harmless. */
  close(): Promise<void>;
}

/**
 * The version of what toolc writes in records. A release reads every earlier format, and would misread a later
 * one. So a durable store keeps the highest format that has committed to it, raises that number no later than
 * the commit, and rejects every read and commit once it is higher than this.
 */
export const LEDGER_FORMAT = 2;

/** What a record describes. Later releases may add kinds, so a store keeps it as text. */
export type RecordKind =
  "conversation" | "task" | "call" | "action" | "fact" | "shared" | "switches" | "counts";

/** `key`, `owner` and `label` are printable ASCII, of at most 64 characters. */
export interface LedgerRecord {
  /** Unique across kinds. */
  readonly key: string;
  /** Never changes. */
  readonly kind: RecordKind;
  /** Never changes. Empty for a record that belongs to no principal. */
  readonly owner: string;
  /** What the record is searched and counted by. */
  readonly label: string;
  /** JSON data that nobody mutates. It must come back with its keys in order and every string intact. */
  readonly body: object;
}

/** A record as a store returns it. */
export interface StoredRecord extends LedgerRecord {
  /** 1 when created, and one more after each change. */
  readonly revision: number;
  /** When it was last written, by the ledger's clock. */
  readonly updatedAt: number;
}

/** Creates, replaces or deletes one record, as part of a commit. */
export interface RecordChange extends Omit<LedgerRecord, "body"> {
  /**
   * The new body, or `null` to delete the record. If it is created again, its revisions start again at 1.
   * With `expected: 0`, `null` changes nothing, and only requires that the record does not exist.
   */
  readonly body: object | null;
  /** The revision that this replaces, or 0 if the record must not exist. */
  readonly expected: number;
}

/** What a read or scan found, and when. */
export interface Snapshot<Entry> {
  /** The ledger's clock, in whole milliseconds since 1970. Leases are timed by it, so all processes share it. */
  readonly now: number;
  readonly records: readonly Entry[];
}

/** A record matches if it meets every condition that is given. */
export interface RecordQuery {
  /** `call` is scanned often, and deserves an index on label and time. `task` and `fact` are scanned only to prune. */
  kind: RecordKind;
  /** Only records with one of these labels. An empty list matches nothing. */
  labels?: readonly string[];
  /** Only the records of this owner. */
  owner?: string;
  /** Only records last written before this time. */
  before?: number;
  /** At most this many, the most recently written. Default: all. */
  limit?: number;
}

/** How many records of one kind have a label. */
export interface LabelCount {
  label: string;
  count: number;
  /** The latest `updatedAt` among them. */
  updatedAt: number;
}
