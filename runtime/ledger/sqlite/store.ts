import { COLUMNS, scanSql, tallySql } from "../durable/sql.js";
import type { DurableLedgerOptions, Row, RowChange, Store } from "../durable/store.js";
import type { LabelCount } from "../ledger.js";
import { openLedgerFile } from "./file.js";
import { truncateLog, whenFree, writing } from "./locking.js";

export async function openStore(path: string, options: DurableLedgerOptions): Promise<Store> {
  const database = await openLedgerFile(path, options.create ?? true);
  const now = (): number => Math.floor(options.now?.() ?? Date.now());
  const all = <T>(sql: string, ...values: (string | number)[]): T[] =>
    database.prepare(sql).all(...values) as T[];

  const { select, revisionOf, insert, update, remove } = await whenFree(() => ({
    select: database.prepare(
      `SELECT ${COLUMNS} FROM (SELECT value FROM json_each(?)) CROSS JOIN toolc_records ON key = value`,
    ),
    revisionOf: database.prepare("SELECT revision FROM toolc_records WHERE key = ?"),
    insert: database.prepare("INSERT INTO toolc_records VALUES (?, ?, ?, ?, 1, ?, ?)"),
    update: database.prepare(
      "UPDATE toolc_records SET label = ?, revision = ?, updated_at = ?, body = ? WHERE key = ?",
    ),
    remove: database.prepare("DELETE FROM toolc_records WHERE key = ?"),
  }));

  function apply(changes: readonly RowChange[], time: number): boolean {
    const stale = changes.some(({ key, expected }) => (revisionOf.get(key)?.revision ?? 0) !== expected);
    if (stale) return false;
    for (const { key, kind, owner, label, expected, body } of changes) {
      if (body === null) remove.run(key);
      else if (expected === 0) insert.run(key, kind, owner, label, time, body);
      else update.run(label, expected + 1, time, body, key);
    }
    return true;
  }

  return {
    read: (keys) =>
      whenFree(() => ({ now: now(), records: select.all(JSON.stringify(keys)) as unknown as Row[] })),

    commit: (commits) =>
      writing(database, () => {
        const time = now();
        return commits.map((changes) => apply(changes, time));
      }),

    scan(query) {
      const { text, values } = scanSql(query, () => "?");
      return whenFree(() => ({ now: now(), records: all<Row>(text, ...values) }));
    },

    tally: (kind) => whenFree(() => all<LabelCount>(tallySql("?"), kind).map((row) => ({ ...row }))),

    async erase(owner) {
      // The search of the whole table is done before taking the lock; under it, only of the rows added since.
      const [{ found, last }] = (await whenFree(() =>
        all(
          `SELECT json_group_array(rowid) AS found, (SELECT ifnull(max(rowid), 0) FROM toolc_records) AS last
           FROM toolc_records WHERE owner = ?`,
          owner,
        ),
      )) as [{ found: string; last: number }];
      const erased = await writing(database, () =>
        all(
          `DELETE FROM toolc_records WHERE owner = ? AND rowid IN
             (SELECT value FROM json_each(?) UNION ALL SELECT rowid FROM toolc_records WHERE rowid > ?)
           RETURNING 1`,
          owner,
          found,
          last,
        ),
      );
      return erased.length;
    },

    purge: () => truncateLog(database),

    async close() {
      database.close();
    },
  };
}
