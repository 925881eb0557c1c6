import {
  LEDGER_FORMAT,
  type Ledger,
  type RecordChange,
  type RecordKind,
  type RecordQuery,
  type Snapshot,
} from "../ledger.js";

/** How long a store waits for a connection, a lock or a response before it gives up. */
export const PATIENCE_MS = 5000;

export interface DurableLedgerOptions {
  /** Whether to create the ledger if it is not there. Default: true. */
  create?: boolean;
  /** For tests: replaces the ledger's clock. Milliseconds since 1970. */
  now?: () => number;
}

/** A record as a database holds it. The body is JSON text, which has no NUL, line break or lone surrogate. */
export interface Row {
  key: string;
  kind: RecordKind;
  owner: string;
  label: string;
  revision: number;
  updatedAt: number;
  body: string;
}

/** A `RecordChange` whose body is JSON text, or `null` for a deletion. */
export type RowChange = Omit<RecordChange, "body"> & { body: string | null };

/** An open database. `durableLedger` makes a ledger of it. */
export interface Store extends Pick<Ledger, "tally" | "erase" | "purge" | "close"> {
  /** The rows that exist, in any order, as they were at one moment. */
  read(keys: readonly string[]): Promise<Snapshot<Row>>;
  /** Applies each commit whole or not at all, in one durable transaction. No two of them share a key. */
  commit(commits: readonly (readonly RowChange[])[]): Promise<boolean[]>;
  scan(query: RecordQuery): Promise<Snapshot<Row>>;
}

/** What the database itself tells a process of an earlier format. It goes into SQL, so it holds no quote. */
export const UPGRADED = "a newer release has changed the format of this ledger. Upgrade toolc.";

/** Returns the number found in `toolc_format`, and throws unless this release can read that format. */
export function checkFormat(found: unknown): number {
  const format = Number(found);
  if (format >= 1 && format <= LEDGER_FORMAT) return format;
  throw new Error(
    format > LEDGER_FORMAT
      ? `this ledger has format ${format}, and this release of toolc reads only up to format ${LEDGER_FORMAT}. ` +
          "Upgrade toolc. Nothing was changed."
      : "the table toolc_format does not name a format. Restore the ledger from a backup.",
  );
}
