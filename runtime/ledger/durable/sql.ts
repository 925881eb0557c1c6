import type { RecordKind, RecordQuery } from "../ledger.js";

/** The kinds that are scanned often. Indexing the others would slow every commit. */
const INDEXED_KINDS: readonly RecordKind[] = ["call", "counts", "switches"];
const IS_INDEXED = `kind IN (${INDEXED_KINDS.map((kind) => `'${kind}'`).join(", ")})`;

export const COLUMNS = 'key, kind, owner, label, revision, updated_at AS "updatedAt", body';

export const RECORDS = "toolc_records";

/** What follows `CREATE INDEX`. */
export const INDEX = `toolc_records_by_label ON ${RECORDS} (kind, label, updated_at, owner) WHERE ${IS_INDEXED}`;

export const tallySql = (table: string, kind: string): string =>
  `SELECT label, count(*) AS count, max(updated_at) AS "updatedAt"
   FROM ${table} WHERE kind = ${kind} GROUP BY label`;

/** One branch for each label, since each can then read just its newest rows from the index. */
export function scanSql(
  table: string,
  { kind, labels, owner, before, limit }: RecordQuery,
  placeholder: (position: number) => string,
): { text: string; values: (string | number)[] } {
  const values: (string | number)[] = [];
  const bind = (value: string | number): string => placeholder(values.push(value));
  const newest = (): string =>
    `ORDER BY "updatedAt" DESC${limit === undefined ? "" : ` LIMIT ${bind(limit)}`}`;
  const branches = (labels?.length ? [...new Set(labels)] : [undefined]).map((label) => {
    const conditions = [
      `kind = ${bind(kind)}`,
      INDEXED_KINDS.includes(kind) && IS_INDEXED,
      labels?.length === 0 && "FALSE",
      label !== undefined && `label = ${bind(label)}`,
      owner !== undefined && `owner = ${bind(owner)}`,
      before !== undefined && `updated_at < ${bind(Math.ceil(before))}`,
    ];
    const where = conditions.filter(Boolean).join(" AND ");
    return `SELECT * FROM (SELECT ${COLUMNS} FROM ${table} WHERE ${where} ${newest()}) AS branch`;
  });
  return { text: `${branches.join(" UNION ALL ")} ${newest()}`, values };
}
