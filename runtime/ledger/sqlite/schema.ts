import { INDEX, RECORDS } from "../durable/sql.js";
import { checkFormat, UPGRADED } from "../durable/store.js";
import { LEDGER_FORMAT } from "../ledger.js";
import type { Connection } from "./connection.js";

export const TABLES = `
  CREATE TABLE ledger.toolc_format (format INTEGER NOT NULL) STRICT;
  INSERT INTO toolc_format VALUES (${LEDGER_FORMAT});
  CREATE TABLE ledger.toolc_records (
    key TEXT NOT NULL PRIMARY KEY,
    kind TEXT NOT NULL,
    owner TEXT NOT NULL,
    label TEXT NOT NULL,
    revision INTEGER NOT NULL,
    updated_at INTEGER NOT NULL,
    body TEXT NOT NULL
  ) STRICT;
  CREATE INDEX ledger.${INDEX};`;

const RENAMED = "toolc_records_2";

// A process of format 1 checks the format only when it opens the file, and SQLite has no trigger for reads.
// So the table moves, and its old name becomes a view of a missing table, whose name is the error message.
export const UPGRADE = `
  ALTER TABLE ledger.toolc_records RENAME TO ${RENAMED};
  CREATE VIEW ledger.toolc_records AS SELECT * FROM "toolc_records: ${UPGRADED}";
  UPDATE toolc_format SET format = ${LEDGER_FORMAT};`;

export function hasTable(connection: Connection, name: string): boolean {
  return connection.query("SELECT 1 FROM ledger.sqlite_schema WHERE name = ?", name).length > 0;
}

/** Throws unless this release can read the format. */
export function readFormat(connection: Connection): number {
  return checkFormat(connection.query<{ format: number }>("SELECT format FROM toolc_format")[0]?.format);
}

/** The name of the table that holds the records. */
export function recordsTable(connection: Connection): string {
  return hasTable(connection, RENAMED) ? RENAMED : RECORDS;
}
