import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { openSqlite } from "../../runtime/ledger/open-sqlite.js";
import { decideApproval, listCalls } from "../../runtime/ledger/operations.js";
import { readStats } from "../../runtime/ledger/stats.js";
import "../support/command.js";
import { describePostgres } from "../support/postgres.js";
import { sql } from "../support/postgres-server.js";
import { tempDirectory } from "../support/project.js";
import { buildDesk } from "./desk/build.js";
import { newFile, open } from "./stores.js";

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
  await decideApproval(ledger, waiting.id, "approved", "kim");
  await desk.call({ tool: "refund", invoice: "3" });
  await desk.close();
  expect(ran).toEqual(["3"]);
}

test("a SQLite ledger of format 1 still works", async () => {
  const file = newFile();
  const database = await openSqlite(file);
  database.exec(dump("sqlite"));
  database.close();
  await expectOldWritesToCount(file);
});

describePostgres("the format on PostgreSQL", (server) => {
  test("a ledger of format 1 still works", async () => {
    const url = await server.database();
    await sql(url, dump("postgres"));
    await expectOldWritesToCount(url);
  });
});
