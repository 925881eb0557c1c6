import { CREATE_INDEX } from "../ledger/durable/sql.js";
import { checkFormat, PATIENCE_MS } from "../ledger/durable/store.js";
import { LEDGER_FORMAT } from "../ledger/ledger.js";
import type { PostgresPool } from "./pool.js";
import { query } from "./query.js";

/** For this transaction only. Every other value already waits for the disk, and some for standbys too. */
export const BE_SYNCHRONOUS = `set_config('synchronous_commit',
  replace(current_setting('synchronous_commit'), 'off', 'on'), true)`;

const TABLES = `
  CREATE TABLE toolc_format (format integer NOT NULL);
  INSERT INTO toolc_format VALUES (${LEDGER_FORMAT});
  CREATE TABLE toolc_records (
    key text COLLATE "C" PRIMARY KEY,
    kind text COLLATE "C" NOT NULL,
    owner text COLLATE "C" NOT NULL,
    label text COLLATE "C" NOT NULL,
    revision bigint NOT NULL,
    updated_at bigint NOT NULL,
    body text NOT NULL
  ) WITH (fillfactor = 90);
  ${CREATE_INDEX};`;

// The settings keep a plan that was made while the table was small from scanning it once it is large.
const READ = `
  CREATE FUNCTION toolc_read(keys text[]) RETURNS SETOF toolc_records LANGUAGE plpgsql STABLE
  SET enable_seqscan = off SET plan_cache_mode = force_generic_plan AS $read$
  BEGIN
    RETURN QUERY SELECT * FROM toolc_records WHERE key = ANY (keys);
  END $read$;`;

// Applies a batch of commits, and returns the numbers of those that lost. One statement takes every lock, and
// the rows come in order of key, so batches cannot deadlock. If a row is not as expected, the statement is
// undone, which frees its locks, and is run again without that row's commit. `xmax` is 0 in an inserted row.
// A deletion is first written like any change, so that it locks its key even where there is no row.
const COMMIT = `
  CREATE FUNCTION toolc_commit(
    commits integer[], keys text[], kinds text[], owners text[], labels text[], revisions bigint[],
    bodies text[], written_at bigint
  ) RETURNS integer[] LANGUAGE plpgsql
  SET lock_timeout = ${PATIENCE_MS} SET enable_seqscan = off SET plan_cache_mode = force_generic_plan AS $commit$
  DECLARE
    lost integer[] := '{}';
    stale integer[];
    written text[];
    synchronous text := ${BE_SYNCHRONOUS};
  BEGIN
    LOOP
      BEGIN
        WITH upsert AS (
          INSERT INTO toolc_records AS stored
          SELECT key, kind, owner, label, revision, written_at, body FROM (
            SELECT unnest(commits), unnest(keys), unnest(kinds), unnest(owners), unnest(labels),
              unnest(revisions), unnest(bodies)
          ) AS change (number, key, kind, owner, label, revision, body)
          WHERE number <> ALL (lost)
          ON CONFLICT (key) DO UPDATE SET
            label = excluded.label, revision = excluded.revision,
            updated_at = excluded.updated_at, body = excluded.body
          WHERE stored.revision = excluded.revision - 1
          RETURNING key, (xmax = 0) = (revision = 1) AS as_expected
        )
        SELECT ARRAY(SELECT key FROM upsert WHERE as_expected) INTO written;
        EXIT WHEN cardinality(written) = cardinality(keys);
        SELECT array_agg(number) INTO stale FROM unnest(commits, keys) AS change (number, key)
        WHERE number <> ALL (lost) AND key NOT IN (SELECT unnest(written));
        EXIT WHEN stale IS NULL;
        RAISE SQLSTATE 'TC001';
      EXCEPTION WHEN SQLSTATE 'TC001' THEN
        lost := lost || stale;
      END;
    END LOOP;
    IF 'null' = ANY (bodies) THEN
      DELETE FROM toolc_records WHERE key = ANY (written) AND body = 'null';
    END IF;
    RETURN lost;
  END $commit$;`;

const EXISTS = `EXISTS (
  SELECT FROM pg_class JOIN pg_namespace ON pg_namespace.oid = relnamespace
  WHERE relname = 'toolc_format' AND nspname = ANY (current_schemas(false)))`;

// One message, so that a client that dies cannot keep the lock. Whoever waited for it then sees the tables.
const CREATE = `
  SET TRANSACTION ISOLATION LEVEL READ COMMITTED;
  DO $create$ BEGIN
    PERFORM pg_advisory_xact_lock(hashtext('toolc_format'));
    IF NOT ${EXISTS} THEN ${TABLES} ${READ} ${COMMIT} END IF;
  END $create$`;

/** Creates the ledger in the connection's current schema, unless its search path already has one. */
export async function prepareSchema(pool: PostgresPool, create: boolean): Promise<void> {
  const [found] = await query<{ present: string; encoding: string }>(pool, {
    text: `SELECT ${EXISTS} AS present, current_setting('server_encoding') AS encoding`,
  });
  if (found?.present !== "t") {
    if (!create) throw new Error("this database holds no toolc ledger. Check the URL and its search_path.");
    if (found?.encoding !== "UTF8" && found?.encoding !== "SQL_ASCII") {
      throw new Error(
        `a database in ${found?.encoding} cannot hold all text. Create one with ENCODING 'UTF8'.`,
      );
    }
    await query(pool, { text: CREATE });
  }
  const [row] = await query<{ format: string }>(pool, { text: "SELECT format FROM toolc_format" });
  checkFormat(Number(row?.format));
}
