/**
 * A store of versioned records. It knows nothing of what they mean: every rule about calls is built on
 * `read` and `commit`. A method that cannot reach the store rejects, and does not hang.
 */
export interface Ledger {
  /** One entry for each key, in order. Sees every commit that has resolved. */
  read(keys: readonly string[]): Promise<Snapshot<StoredRecord | undefined>>;
  /**
   * Applies all the changes, durably, if every record still has the expected revision. Otherwise applies
   * none and answers false. No key appears twice. After a rejection, either may have happened.
   */
  commit(changes: readonly RecordChange[]): Promise<boolean>;
  /** The records that match, most recently written first. */
  scan(query: RecordQuery): Promise<Snapshot<StoredRecord>>;
  /** Counts the records of one kind by label. */
  tally(kind: RecordKind): Promise<LabelCount[]>;
  /** Deletes every record of one owner, and answers how many there were. */
  erase(owner: string): Promise<number>;
  /**
   * Removes older copies of changed and deleted records from the store's own log, as far as the store can.
   * It changes no record. Rejects if copies that it should remove may remain.
   */
  purge(): Promise<void>;
  /** Waits for commits under way. Closing twice is harmless. */
  close(): Promise<void>;
}

/** The layout of records and their bodies. A store refuses to open a later one. */
export const LEDGER_FORMAT = 1;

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

export interface StoredRecord extends LedgerRecord {
  /** 1 when created, and one more after each change. */
  readonly revision: number;
  /** When it was last written, by the ledger's clock. */
  readonly updatedAt: number;
}

export interface RecordChange extends Omit<LedgerRecord, "body"> {
  /**
   * The new body, or `null` to delete the record. If it is created again, its revisions start again at 1.
   * With `expected: 0`, `null` changes nothing, and only requires that the record does not exist.
   */
  readonly body: object | null;
  /** The revision that this replaces, or 0 if the record must not exist. */
  readonly expected: number;
}

export interface Snapshot<Entry> {
  /** The ledger's clock, in whole milliseconds since 1970. */
  readonly now: number;
  readonly records: readonly Entry[];
}

export interface RecordQuery {
  /** Only `call` has many records and is scanned. */
  kind: RecordKind;
  labels?: readonly string[];
  owner?: string;
  /** Only records last written before this time. */
  before?: number;
  limit?: number;
}

export interface LabelCount {
  label: string;
  count: number;
  /** The latest `updatedAt` among them. */
  updatedAt: number;
}
