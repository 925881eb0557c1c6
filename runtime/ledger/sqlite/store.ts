import { COLUMNS, scanSql, tallySql } from "../durable/sql.js";
import {
  checkFormat,
  type DurableLedgerOptions,
  type Row,
  type RowChange,
  type Store,
} from "../durable/store.js";
import { type LabelCount, LEDGER_FORMAT, type Snapshot } from "../ledger.js";
import { whenFree } from "./connection.js";
import { openLedgerFile } from "./file.js";
import { readFormat, recordsTable, UPGRADE } from "./schema.js";

/** Rebuilding holds the write lock. For a larger file, that could outlast the patience of other writers. */
const MAX_REBUILD_BYTES = 256 * 2 ** 20;

/** The statements for one table. */
function statementsFor(table: string): Record<"table" | "read" | "revision" | "put" | "remove", string> {
  return {
    table,
    read: `SELECT format, ${COLUMNS} FROM toolc_format
      LEFT JOIN ${table} ON key IN (SELECT value FROM json_each(?))`,
    revision: `SELECT revision FROM ${table} WHERE key = ?`,
    put: `INSERT INTO ${table} VALUES (?, ?, ?, ?, ?, ?, ?) ON CONFLICT (key) DO UPDATE SET
      label = excluded.label, revision = excluded.revision, updated_at = excluded.updated_at, body = excluded.body`,
    remove: `DELETE FROM ${table} WHERE key = ?`,
  };
}

export async function openStore(path: string, options: DurableLedgerOptions): Promise<Store> {
  const connection = await openLedgerFile(path, options.create ?? true);
  const now = (): number => Math.floor(options.now?.() ?? Date.now());
  let format = 0;
  let sql: ReturnType<typeof statementsFor>;

  /** Every transaction starts with this, since another process may have upgraded the ledger. */
  function followFormat(): void {
    const found = readFormat(connection);
    if (found !== format) sql = statementsFor(recordsTable(connection));
    format = found;
  }

  function transaction<T>(mode: "DEFERRED" | "IMMEDIATE", work: () => T): Promise<T> {
    return connection.transaction(mode, () => {
      followFormat();
      return work();
    });
  }

  function apply(changes: readonly RowChange[], time: number): boolean {
    const revisionOf = (key: string): number => connection.query<Row>(sql.revision, key)[0]?.revision ?? 0;
    if (changes.some(({ key, expected }) => revisionOf(key) !== expected)) return false;
    for (const { key, kind, owner, label, expected, body } of changes) {
      if (body === null) connection.query(sql.remove, key);
      else connection.query(sql.put, key, kind, owner, label, expected + 1, time, body);
    }
    return true;
  }

  /** Each row has the ledger's format. Where nothing is found, one row has that alone. */
  function read(keys: readonly string[]): Snapshot<Row> {
    const rows = connection.query<Row & { format: number }>(sql.read, JSON.stringify(keys));
    checkFormat(rows[0]?.format);
    return { now: now(), records: rows[0]?.key === null ? [] : rows };
  }

  return {
    // One statement sees one moment. Only until the upgrade must the table be looked for in the same transaction.
    read: (keys) =>
      format < LEDGER_FORMAT ? transaction("DEFERRED", () => read(keys)) : whenFree(() => read(keys)),

    commit: (commits) =>
      transaction("IMMEDIATE", () => {
        if (format < LEDGER_FORMAT) {
          connection.exec(UPGRADE);
          followFormat();
        }
        const time = now();
        return commits.map((changes) => apply(changes, time));
      }),

    scan: (query) =>
      transaction("DEFERRED", () => {
        const { text, values } = scanSql(sql.table, query, () => "?");
        return { now: now(), records: connection.query<Row>(text, ...values) };
      }),

    tally: (kind) =>
      transaction("DEFERRED", () =>
        connection.query<LabelCount>(tallySql(sql.table, "?"), kind).map((row) => ({ ...row })),
      ),

    async erase(owner) {
      // The whole table is searched before taking the lock. Under it, only the rows after the last one are,
      // unless that row has gone or moved: then later rows may have lower ids.
      const { found, last } = await transaction("DEFERRED", () => ({
        found: connection.query<Row>(`SELECT key FROM ${sql.table} WHERE owner = ?`, owner),
        last: connection.query<{ id: number; key: string }>(
          `SELECT rowid AS id, key FROM ${sql.table} ORDER BY rowid DESC LIMIT 1`,
        )[0],
      }));
      const keys = JSON.stringify(found.map(({ key }) => key));
      const erased = await transaction("IMMEDIATE", () =>
        connection.query(
          `DELETE FROM ${sql.table} WHERE owner = ? AND key IN (
             SELECT value FROM json_each(?) UNION ALL SELECT key FROM ${sql.table}
             WHERE rowid > ifnull((SELECT rowid FROM ${sql.table} WHERE rowid = ? AND key = ?), 0))
           RETURNING 1`,
          owner,
          keys,
          last?.id ?? 0,
          last?.key ?? "",
        ),
      );
      return erased.length;
    },

    async purge() {
      try {
        // `secure_delete` clears freed space, but misses copies that SQLite leaves when it moves rows between pages.
        const pragma = (name: string): number =>
          Number(connection.query<Record<string, number>>(`PRAGMA ledger.${name}`)[0]?.[name]);
        const bytes = await transaction(
          "DEFERRED",
          () => (pragma("page_count") - pragma("freelist_count")) * pragma("page_size"),
        );
        if (bytes <= MAX_REBUILD_BYTES) await whenFree(() => connection.exec("VACUUM ledger"));
        await connection.truncateLog();
      } catch (error) {
        throw new Error(
          `older copies of records may remain, so try again later: ${(error as Error).message}`,
        );
      }
    },

    async close() {
      connection.close();
    },
  };
}
