import { INDEX } from "../ledger/durable/sql.js";
import { checkFormat, PATIENCE_MS, UPGRADED } from "../ledger/durable/store.js";
import { LEDGER_FORMAT } from "../ledger/ledger.js";
import type { PostgresPool } from "./pool.js";
import { query } from "./query.js";

/** Makes this transaction wait for the disk. Every value but `off` already does, so those are kept. */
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
  CREATE INDEX ${INDEX};`;

// Applies a batch of commits, and returns the numbers of those that lost. One statement takes every lock, and
// the rows come in order of key, so batches cannot deadlock. If a row is not as expected, the statement is
// undone, which frees its locks, and is run again without that row's commit. `xmax` is 0 in an inserted row.
// A deletion is first written like any change, so that it locks its key even where there is no row.
const COMMIT = `
  CREATE OR REPLACE FUNCTION toolc_commit(
    commits integer[], keys text[], kinds text[], owners text[], labels text[], revisions bigint[],
    bodies text[], written_at bigint
  ) RETURNS integer[] LANGUAGE plpgsql
  SET lock_timeout = ${PATIENCE_MS} SET plan_cache_mode = force_generic_plan AS $commit$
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
      -- Planned each time: a plan made while the table was small would scan all of it.
      EXECUTE 'DELETE FROM toolc_records WHERE key = ANY ($1) AND body = $2' USING written, 'null';
    END IF;
    RETURN lost;
  END $commit$;`;

/** A statement selects from this to tell the trigger and `toolc_read` this release's format. */
export const DECLARE_FORMAT = `set_config('toolc.format', '${LEDGER_FORMAT}', true)`;

// A trigger, unlike a check in `toolc_commit`, also stops a commit that was waiting while the format changed.
const GUARD = `
  CREATE FUNCTION toolc_check_format() RETURNS trigger LANGUAGE plpgsql AS $check$
  BEGIN
    IF current_setting('toolc.format', true) = (SELECT format::text FROM toolc_format) THEN RETURN NULL; END IF;
    RAISE '${UPGRADED}';
  END $check$;
  CREATE TRIGGER toolc_check_format BEFORE INSERT OR DELETE ON toolc_records
  FOR EACH STATEMENT EXECUTE FUNCTION toolc_check_format();`;

// A process of format 1 declares no format, and checks the ledger's only when it starts. The settings keep a
// plan that was made while the table was small from scanning it once it is large.
const READ = `
  CREATE OR REPLACE FUNCTION toolc_read(keys text[]) RETURNS SETOF toolc_records LANGUAGE plpgsql STABLE
  SET enable_seqscan = off SET plan_cache_mode = force_generic_plan AS $read$
  BEGIN
    IF coalesce(current_setting('toolc.format', true), '') = '' THEN RAISE '${UPGRADED}'; END IF;
    RETURN QUERY SELECT * FROM toolc_records WHERE key = ANY (keys);
  END $read$;`;

const EXISTS = `EXISTS (
  SELECT FROM pg_class JOIN pg_namespace ON pg_namespace.oid = relnamespace
  WHERE relname = 'toolc_format' AND nspname = ANY (current_schemas(false)))`;

/** One message, so that a client that dies cannot keep the lock. Whoever waited for it sees what was done. */
const exclusively = (statements: string): string => `
  SET TRANSACTION ISOLATION LEVEL READ COMMITTED;
  SET LOCAL lock_timeout = ${PATIENCE_MS};
  DO $schema$ BEGIN
    PERFORM pg_advisory_xact_lock(hashtext('toolc_format')), ${BE_SYNCHRONOUS};
    ${statements}
  END $schema$`;

const CREATE = exclusively(`IF NOT ${EXISTS} THEN ${TABLES} ${GUARD} ${READ} ${COMMIT} END IF;`);

// The functions belong beside the tables, which need not be in the first schema of the search path.
const UPGRADE = exclusively(`
  IF (SELECT format FROM toolc_format) = 1 THEN
    PERFORM set_config('search_path', relnamespace::regnamespace::text, true)
    FROM pg_class WHERE oid = 'toolc_format'::regclass;
    ${GUARD} ${READ} ${COMMIT}
    UPDATE toolc_format SET format = ${LEDGER_FORMAT};
  END IF;`);

const INSUFFICIENT_PRIVILEGE = "42501";

/** Creates the ledger in the connection's current schema, unless its search path already has one. Returns its format. */
export async function prepareSchema(pool: PostgresPool, create: boolean): Promise<number> {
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
  return checkFormat(row?.format);
}

/** Brings a ledger of format 1 up to date, unless another process has. */
export async function upgradeSchema(pool: PostgresPool): Promise<void> {
  await query(pool, { text: UPGRADE }).catch((error: NodeJS.ErrnoException) => {
    if (error.code !== INSUFFICIENT_PRIVILEGE) throw error;
    throw new Error(
      `this ledger must be upgraded to format ${LEDGER_FORMAT}, which this role may not do (${error.message}). ` +
        "Run `toolc ledger upgrade` with the URL of the role that owns its tables and may create in their schema.",
    );
  });
}
