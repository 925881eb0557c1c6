import { hash } from "node:crypto";
import { readFileSync } from "node:fs";
import pg from "pg";
import { describe, expect, onTestFinished, test } from "vitest";
import { openSqlite } from "../../runtime/ledger/open-sqlite.js";
import { decideApproval, listCalls } from "../../runtime/ledger/operations.js";
import { readStats } from "../../runtime/ledger/stats.js";
import { toolc } from "../support/command.js";
import { describePostgres } from "../support/postgres.js";
import { sql } from "../support/postgres-server.js";
import { tempDirectory } from "../support/project.js";
import { buildDesk } from "./desk/build.js";
import { oldConversationTests } from "./format-1-calls.js";
import { operator } from "./operator.js";
import { change, newFile, open, readOne, times } from "./stores.js";

// After dist/ has been brought up to date.
const { openDesk } = await import("./desk/open.js");

const DUMPED_AT = Date.UTC(2027, 0, 1);
const dump = (store) => readFileSync(new URL(`fixtures/format-1.${store}.sql`, import.meta.url), "utf8");

/** It is not enough to read the records: today's keys and digests must find them. */
async function expectOldWritesToCount(place) {
  const ledger = open(place, { create: false, now: () => DUMPED_AT + 60_000 });
  const ran = [];
  const desk = await openDesk(buildDesk(tempDirectory()), ledger, {
    run: ({ invoice }) => ran.push(invoice) && { receipt: "new" },
  });
  expect((await readStats(ledger)).tools).toContainEqual(
    expect.objectContaining({ tool: "pay", unknown: 1 }),
  );
  for (const task of ["t1", "later"]) {
    const paid = await desk.call({ invoice: "1", memo: "é\0", task });
    expect(paid).toMatchObject({ replayed: true, output: { receipt: "r-1" } });
    expect((await desk.call({ invoice: "2", task })).error.code).toBe("OUTCOME_UNKNOWN");
  }
  expect((await desk.call({ tool: "mail", invoice: "4" })).state).toBe("rejected");
  const [waiting] = await listCalls(ledger, { states: ["pending_approval"] });
  await decideApproval(ledger, waiting.id, "approved", { by: "kim" });
  await desk.call({ tool: "refund", invoice: "3" });
  await desk.close();
  expect(ran).toEqual(["3"]);
}

const FORMAT = "SELECT format FROM toolc_format";
const UPGRADE_TOOLC = /format.*Upgrade toolc/;

/**
 * `restore()` returns the place of a ledger of format 1, and `connect(place)` a function that runs SQL there.
 * `oldStatements` are what a process of format 1 sends once it has opened the ledger.
 */
function formatTests({ restore, connect, oldStatements }) {
  oldConversationTests({ restore, connect });

  test("a ledger of format 1 still works", async () => {
    await expectOldWritesToCount(await restore());
  });

  test("every command works on a ledger of format 1", async () => {
    const place = await restore();
    const run = await connect(place);
    await run("UPDATE toolc_records SET body = replace(body, '1798848000000', '9798848000000')");
    const { text, json } = operator(place);
    const [unknown, waiting] = json("ledger", "list");
    expect(text("ledger", "list")).toMatch(/input: not recorded in masked form.*Disabled: mail\n/s);
    expect(text("ledger", "show", unknown.id)).toMatch(/cause: +not recorded/);
    expect(json("ledger", "stats")).toMatchObject({
      tools: [{ tool: "pay", calls: 2, undeployed: 0, hashes: [{ hash: null, calls: 2 }] }],
      approvals: { count: 1 },
      unknownOutcomes: { count: 1 },
    });
    expect(json("ledger", "stats", "--since", "2020-01-01").tools).toEqual([]);
    expect(text("ledger", "approve", "--tool", "refund")).toContain("Left out: 1 call");
    text("ledger", "approve", waiting.id, "--by", "kim");
    text("ledger", "settle", unknown.id, "failed", "--by", "lee");
    text("enable", "mail", "--by", "kim");
    expect(text("ledger", "audit")).toMatch(/failed by lee.*approved by kim.*mail enabled by kim/s);
    expect(text("ledger", "audit", "--format", "json")).not.toContain("invoice");
    expect(json("ledger", "repin", "pay", "--to", "1")).toEqual({ moved: 0 });
    expect(json("ledger", "forget", "ann", "--conversation", "pay 1")).toMatchObject({ erased: 4 });
  });

  test("reading leaves it at format 1, and the first commit upgrades it and rewrites no record", async () => {
    const place = await restore();
    const [run, reader] = [await connect(place), open(place)];
    const read = async () => [
      (await reader.read(["switches"])).records,
      (await reader.scan({ kind: "call" })).records,
      await reader.tally("task"),
    ];
    const before = await read();
    expect(toolc(".", ["ledger", "list", "--ledger", place]).stdout).toContain("pay");
    expect(await run(FORMAT)).toMatchObject([{ format: 1 }]);
    expect(await open(place).commit([change("a", 0, { body: null })])).toBe(true);
    expect(await run(FORMAT)).toMatchObject([{ format: 2 }]);
    expect(await read()).toEqual(before);
    expect(await reader.commit([change("switches", 1, { body: null })])).toBe(true);
    await reader.purge();
    expect(await readOne(reader, "switches")).toBeUndefined();
  });

  test("several connections upgrade it at once", async () => {
    const place = await restore();
    const ledgers = times(6, () => open(place));
    await Promise.all(ledgers.map((ledger) => ledger.read([])));
    const won = await Promise.all(ledgers.map((ledger) => ledger.commit([change("a")])));
    expect(won.filter(Boolean)).toEqual([true]);
  });

  test.each(Object.keys(oldStatements))("a running process of format 1 can no longer %s", async (name) => {
    const place = await restore();
    const run = await connect(place);
    await run(oldStatements[name]);
    await open(place).commit([change("a")]);
    await expect(run(oldStatements[name])).rejects.toThrow(UPGRADE_TOOLC);
  });

  test("a running process refuses everything once the format is later than its own", async () => {
    const place = await restore();
    const ledger = open(place);
    await ledger.commit([change("a")]);
    const run = await connect(place);
    await run("UPDATE toolc_format SET format = 3");
    await expect(ledger.commit([change("a", 1)])).rejects.toThrow(UPGRADE_TOOLC);
    await expect(ledger.erase("ann")).rejects.toThrow(UPGRADE_TOOLC);
    await expect(ledger.read(["a"])).rejects.toThrow(UPGRADE_TOOLC);
    await expect(ledger.scan({ kind: "call" })).rejects.toThrow(UPGRADE_TOOLC);
    await expect(ledger.tally("call")).rejects.toThrow(UPGRADE_TOOLC);
    await run("UPDATE toolc_format SET format = 2");
    expect((await readOne(ledger, "a")).revision).toBe(1);
  });
}

describe("the format on SQLite", () => {
  formatTests({
    async restore() {
      const file = newFile();
      const database = await openSqlite(file);
      database.exec(`PRAGMA journal_mode = WAL; ${dump("sqlite")}`);
      database.close();
      return file;
    },
    async connect(file) {
      const database = await openSqlite(file);
      onTestFinished(() => database.close());
      const prepared = {};
      return async (text) => {
        prepared[text] ??= database.prepare(text);
        return prepared[text].all();
      };
    },
    oldStatements: {
      read: `SELECT body FROM (SELECT value FROM json_each('["k"]')) CROSS JOIN toolc_records ON key = value`,
      commit: "INSERT INTO toolc_records VALUES (hex(randomblob(8)), 'call', '', '', 1, 0, '{}')",
      erase: "DELETE FROM toolc_records WHERE owner = 'bob'",
    },
  });
});

describePostgres("the format on PostgreSQL", (server) => {
  async function restore() {
    const url = await server.database();
    await sql(url, dump("postgres"));
    return url;
  }

  formatTests({
    restore,
    async connect(url) {
      const client = new pg.Client(url);
      await client.connect();
      onTestFinished(() => client.end());
      return async (text) => (await client.query({ name: hash("md5", text), text })).rows;
    },
    oldStatements: {
      read: "SELECT * FROM toolc_read('{k}')",
      commit: `SELECT toolc_commit('{0}', '{k}', '{call}', '{""}', '{""}', '{1}', '{"{}"}', 0)`,
      erase: "DELETE FROM toolc_records WHERE owner = 'bob'",
    },
  });

  test("a role that may not upgrade can read, and is told a remedy that works", async () => {
    const url = await restore();
    await sql(
      url,
      `CREATE ROLE app LOGIN PASSWORD '${server.password}'; GRANT SELECT ON toolc_format TO app;
       GRANT SELECT, INSERT, UPDATE, DELETE ON toolc_records TO app`,
    );
    const ledger = open(url.replace("toolc:", "app:"));
    expect((await readOne(ledger, "switches")).revision).toBe(1);
    const { message } = await ledger.commit([change("a")]).catch((error) => error);
    expect(message).toMatch(/must be upgraded to format 2.*role that owns its tables/);
    for (const [, command] of message.matchAll(/`toolc (.*?)`/g))
      expect(toolc(".", command.split(" "), { TOOLC_LEDGER: url }).status).toBe(0);
    expect(await ledger.commit([change("a")])).toBe(true);
  });

  test("upgrades a ledger that is not in the first schema of the search path", async () => {
    const url = await restore();
    await sql(url, "CREATE SCHEMA first");
    await open(`${url}?options=-csearch_path%3Dfirst,public`).commit([change("a")]);
    await expect(sql(url, "SELECT toolc_read('{a}')")).rejects.toThrow(UPGRADE_TOOLC);
  });
});
