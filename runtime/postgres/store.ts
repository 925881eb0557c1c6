import { COLUMNS, RECORDS, scanSql, tallySql } from "../ledger/durable/sql.js";
import { checkFormat, type DurableLedgerOptions, type Row, type Store } from "../ledger/durable/store.js";
import { type LabelCount, LEDGER_FORMAT, type RecordKind, type Snapshot } from "../ledger/ledger.js";
import { openPool, type PostgresPool } from "./pool.js";
import { query, queryTwice, type TextRow } from "./query.js";
import { BE_SYNCHRONOUS, DECLARE_FORMAT, prepareSchema, upgradeSchema } from "./schema.js";

/** For an operator's requests, which may read the whole table. */
const SEARCH_TIMEOUT_MS = 120_000;

const NOW = "(date_part('epoch', statement_timestamp()) * 1000)::bigint";

/** Adds the time and the ledger's format to each row. Where nothing is found, one row has those alone. */
const withHeader = (rows: string): string =>
  `SELECT * FROM (SELECT ${NOW} AS now, (SELECT format FROM toolc_format)) AS header
   LEFT JOIN (${rows}) AS found ON true`;
type Header = { now: number; format: number };

const READ = withHeader(`SELECT ${COLUMNS} FROM toolc_read((SELECT $1::text[] FROM ${DECLARE_FORMAT}))`);

// Bodies travel one to a line, which spares escaping them for an array. The line `null` is a deletion.
const COMMIT = `SELECT to_json(
  toolc_commit($1, $2, $3, $4, $5, $6, string_to_array($7, chr(10)), coalesce($8, ${NOW}))) AS lost
  FROM ${DECLARE_FORMAT}`;

// Takes its locks in the order that commits do.
const ERASE = `
  WITH erased AS (
    DELETE FROM toolc_records
    WHERE key = ANY (ARRAY(SELECT key FROM toolc_records WHERE owner = $1 ORDER BY key FOR UPDATE))
    RETURNING 1
  ) SELECT (SELECT count(*) FROM erased), ${BE_SYNCHRONOUS} FROM ${DECLARE_FORMAT}`;

export async function openStore(
  source: string | PostgresPool,
  options: DurableLedgerOptions,
): Promise<Store> {
  const { pool, close } = await openPool(source);
  let format: number;
  try {
    format = await prepareSchema(pool, options.create ?? true);
  } catch (error) {
    await close();
    throw error;
  }
  const testTime = (): number | undefined => options.now && Math.floor(options.now());

  function snapshot(rows: TextRow<Header & Row>[]): Snapshot<Row> {
    format = checkFormat(rows[0]?.format);
    return { now: testTime() ?? Number(rows[0]?.now), records: rows[0]?.key === null ? [] : rows.map(toRow) };
  }

  return {
    read: async (keys) =>
      snapshot(await queryTwice(pool, { name: "toolc_read_2", text: READ, values: [textArray(keys)] })),

    async commit(commits) {
      if (format < LEDGER_FORMAT) await upgradeSchema(pool);
      format = LEDGER_FORMAT;
      const changes = commits
        .flatMap((commit, number) => commit.map((change) => ({ number, change })))
        .sort((a, b) => (a.change.key < b.change.key ? -1 : 1));
      const values = [
        `{${changes.map(({ number }) => number)}}`,
        textArray(changes.map(({ change }) => change.key)),
        `{${changes.map(({ change }) => change.kind)}}`,
        textArray(changes.map(({ change }) => change.owner)),
        textArray(changes.map(({ change }) => change.label)),
        `{${changes.map(({ change }) => change.expected + 1)}}`,
        changes.map(({ change }) => String(change.body)).join("\n"),
        testTime(),
      ];
      const [row] = await query<{ lost: string }>(pool, { name: "toolc_commit_2", text: COMMIT, values });
      const lost = new Set<number>(JSON.parse(row?.lost as string));
      return commits.map((_, number) => !lost.has(number));
    },

    async scan(search) {
      const { text, values } = scanSql(RECORDS, search, (position) => `$${position}`);
      const ordered = `${withHeader(text)} ORDER BY "updatedAt" DESC`;
      return snapshot(await query(pool, { text: ordered, values }, SEARCH_TIMEOUT_MS));
    },

    async tally(kind) {
      const text = withHeader(tallySql(RECORDS, "$1"));
      const rows = await query<Header & LabelCount>(pool, { text, values: [kind] }, SEARCH_TIMEOUT_MS);
      checkFormat(rows[0]?.format);
      return (rows[0]?.label === null ? [] : rows).map(({ label, count, updatedAt }) => ({
        label,
        count: Number(count),
        updatedAt: Number(updatedAt),
      }));
    },

    async erase(owner) {
      const [row] = await query<{ count: number }>(pool, { text: ERASE, values: [owner] }, SEARCH_TIMEOUT_MS);
      return Number(row?.count);
    },

    // Only the server can drop old row versions and its log.
    async purge() {},

    close,
  };
}

/** JSON escapes printable ASCII as an array's literal does, and far more quickly than the driver. */
function textArray(names: readonly string[]): string {
  return `{${JSON.stringify(names).slice(1, -1)}}`;
}

function toRow({ key, kind, owner, label, revision, updatedAt, body }: TextRow<Row>): Row {
  return {
    key,
    kind: kind as RecordKind,
    owner,
    label,
    revision: Number(revision),
    updatedAt: Number(updatedAt),
    body,
  };
}
