import { inspect } from "node:util";
import pg from "pg";
import { postgresLedger } from "toolc/postgres";
import { ledgerSuite } from "toolc/testing";
import { expect, onTestFinished, test, vi } from "vitest";
import { describeNeeding } from "../support/needs.js";
import { describePostgres } from "../support/postgres.js";
import { pgbouncer, startPgbouncer } from "../support/postgres-pooler.js";
import { sql } from "../support/postgres-server.js";
import { startRelay } from "./relay.js";
import { change, open, readOne, times } from "./stores.js";

function poolOf(connectionString, options = {}) {
  const pool = new pg.Pool({ connectionString, ...options });
  onTestFinished(() => pool.end());
  return pool;
}

test.each([
  undefined,
  "ledger.db",
  "postgres://ann:12/secret@127.0.0.1/shop",
  "postgres://ann:12?secret@127.0.0.1/shop",
  "postgres://ann:12#secret@127.0.0.1/shop",
  "postgres://ann:secret@127.0.0.1:port/shop",
  new pg.Client({ password: "secret" }),
])("refuses what is no URL or pool, without quoting it (%#)", (source) => {
  expect(() => postgresLedger(source)).toThrow(/^(?!.*secret).*postgres:\/\//);
});

// The server would lose the last ten seconds of commits that did not ask to be synchronous.
const CARELESS = { synchronous_commit: "off", wal_writer_delay: "10s", deadlock_timeout: "50ms" };

describePostgres(
  "the PostgreSQL store",
  (server) => {
    test("loses no commit in a crash, refuses while the server is down, and then recovers", async () => {
      const url = await server.schema();
      const ledgers = [open(url), open(poolOf(url))];
      for (const [i, ledger] of ledgers.entries()) await ledger.commit([change(`k${i}`)]);
      await server.crash();
      for (const ledger of ledgers)
        await expect(ledger.commit([change("b")])).rejects.toThrow("PostgreSQL: ");
      await server.start();
      for (const [i, ledger] of ledgers.entries())
        expect(await ledger.commit([change(`k${i}`, 1)])).toBe(true);
    });

    test("a commit whose answer is lost rejects, and a read is tried again", async () => {
      const relay = await startRelay(await server.schema());
      const ledger = open(relay.url);
      await ledger.commit([change("a")]);
      relay.mode = "cut";
      const results = await Promise.allSettled(times(2, () => ledger.commit([change("a", 1)])));
      expect(results.map(({ status }) => status)).toEqual(["rejected", "rejected"]);
      await vi.waitFor(async () => expect((await readOne(ledger, "a")).revision).toBe(2), 10_000);
      relay.mode = "cut";
      expect((await readOne(ledger, "a")).revision).toBe(2);
    });

    test("gives up on a silent server or a full pool, however long the queue", async () => {
      const url = await server.schema();
      const relay = await startRelay(url);
      const full = poolOf(url, { max: 1 });
      const held = await full.connect();
      const connected = open(relay.url);
      await connected.read(["a"]);
      relay.mode = "swallow";
      const ledgers = [connected, open(relay.url), open(full)];
      const results = await Promise.allSettled(
        ledgers.flatMap((ledger) => times(10_000, (i) => ledger.commit([change(`k${i}`)]))),
      );
      expect(new Set(results.map(({ status }) => status))).toEqual(new Set(["rejected"]));
      relay.mode = "pass";
      held.release();
      for (const [i, ledger] of ledgers.entries())
        expect(await ledger.commit([change(`after${i}`)])).toBe(true);
    });

    test.each(["read\\ committed", "serializable"])(
      "batches that overlap never deadlock, under %s",
      async (level) => {
        const url = `${await server.schema()}${encodeURIComponent(` -cdefault_transaction_isolation=${level}`)}`;
        const race = async (ledger, n) => {
          for (let round = 0; round < 10; round++) {
            const keys = times(40, (i) => `k${(i * [1, 39, 7, 11][n]) % 40}`);
            const { records } = await ledger.read(keys);
            await Promise.all([
              ...times(20, (i) =>
                ledger.commit([i, 39 - i].map((at) => change(keys[at], records[at]?.revision))),
              ),
              ledger
                .commit([change(`own${n}`, round, { owner: "bob" })])
                .then((won) => expect(won).toBe(true)),
              round % 4 === n && ledger.erase("ann"),
            ]);
          }
        };
        await Promise.all(times(4, (n) => race(open(url), n)));
        expect(server.log()).not.toContain("deadlock detected");
      },
    );

    test("prepares its statements on a user's pool, and leaves the pool open and as it was", async () => {
      const pool = poolOf(await server.schema(), {
        max: 1,
        types: { getTypeParser: () => (text) => `<${text}>` },
      });
      const ledger = open(pool);
      await ledger.commit([change("a")]);
      expect((await readOne(ledger, "a")).revision).toBe(1);
      await ledger.close();
      const { rows } = await pool.query(
        "SELECT current_setting('synchronous_commit') AS sync, name FROM pg_prepared_statements ORDER BY name",
      );
      expect(rows).toEqual(["<toolc_commit_2>", "<toolc_read_2>"].map((name) => ({ sync: "<off>", name })));
      expect(pool.listenerCount("error")).toBe(0);
    });

    test("needs no right to create once the tables are there", async () => {
      const url = await server.database();
      await open(url).read(["a"]);
      await sql(
        url,
        `CREATE ROLE app LOGIN PASSWORD '${server.password}'; GRANT SELECT ON toolc_format TO app;
         GRANT SELECT, INSERT, UPDATE, DELETE ON toolc_records TO app`,
      );
      const ledger = open(url.replace("toolc:", "app:"));
      expect([await ledger.commit([change("a")]), await ledger.erase("ann")]).toEqual([true, 1]);
    });

    test("refuses a newer format, and a database that cannot hold all text", async () => {
      const url = await server.schema();
      await sql(url, "CREATE TABLE toolc_format AS SELECT 3 AS format");
      await expect(open(url).read(["a"])).rejects.toThrow(/has format 3.*Upgrade toolc/);
      const latin = await server.database("ENCODING 'LATIN1' TEMPLATE template0");
      await expect(open(latin).read(["a"])).rejects.toThrow("ENCODING 'UTF8'");
    });

    describeNeeding(pgbouncer, "pgbouncer is not installed", "behind pgbouncer in transaction mode", () => {
      const create = async () => startPgbouncer(await server.database());
      for (const { name, check } of ledgerSuite({ create, open })) test(name, check);
    });

    test("no error holds the password", async () => {
      const url = await server.schema();
      for (const wrong of [url.replace("@", "x@"), url.replace("/postgres?", "/missing?")]) {
        const error = await open(wrong)
          .read(["a"])
          .catch((thrown) => thrown);
        expect(error.message).toMatch(/authentication failed|"missing" does not exist/);
        expect(inspect(error, { depth: null, showHidden: true })).not.toContain(server.password);
      }
    });
  },
  CARELESS,
);
