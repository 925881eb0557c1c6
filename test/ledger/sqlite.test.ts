import { mkdirSync, readdirSync, readFileSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { sqliteLedger } from "toolc/runtime";
import { expect, onTestFinished, test } from "vitest";
import { openSqlite } from "../../runtime/ledger/open-sqlite.js";
import { openLedgerFile } from "../../runtime/ledger/sqlite/file.js";
import { change, newFile, open, readOne } from "./stores.js";

async function directly(file) {
  const database = await openSqlite(file);
  onTestFinished(() => database.close());
  return database;
}

test("uses a SQLite without the WAL race, in WAL mode, fully synchronous", async () => {
  const database = await openLedgerFile(newFile(), true);
  const one = (sql) => Object.values(database.prepare(sql).get())[0];
  expect([one("PRAGMA journal_mode"), one("PRAGMA synchronous")]).toEqual(["wal", 2]);
  expect(one("SELECT sqlite_version()").localeCompare("3.51.3", "en", { numeric: true })).not.toBe(-1);
  database.close();
});

test.each([
  ["a new file", () => {}],
  ["an empty file that others could read", (file) => writeFileSync(file, "", { mode: 0o666 })],
  ["a link to a file that is not there yet", (file) => symlinkSync(`${file}.real`, file)],
])("its three files are private, given %s", async (_, prepare) => {
  const file = newFile();
  prepare(file);
  await open(file).commit([change("a")]);
  const files = readdirSync(dirname(file), { withFileTypes: true }).filter((entry) => entry.isFile());
  expect(files.map(({ name }) => statSync(join(dirname(file), name)).mode & 0o777)).toEqual([
    0o600, 0o600, 0o600,
  ]);
});

test("touches nothing until it is used", async () => {
  const file = newFile();
  await sqliteLedger(file).close();
  expect(readdirSync(dirname(file))).toEqual([]);
});

test("refuses a newer format, and leaves the file as it was", async () => {
  const file = newFile();
  (await directly(file)).exec("CREATE TABLE toolc_format (format); INSERT INTO toolc_format VALUES (2)");
  const before = readFileSync(file);
  await expect(open(file).commit([change("a")])).rejects.toThrow(/has format 2.*Upgrade toolc/);
  expect(readFileSync(file)).toEqual(before);
});

test("says what is wrong with a path, and recovers once it is right", async () => {
  const file = newFile();
  await expect(open(dirname(file)).read(["a"])).rejects.toThrow("not a file");
  writeFileSync(file, "notes, and no database at all");
  await expect(open(file).read(["a"])).rejects.toThrow(`${file}: file is not a database`);
  const ledger = open(`${file}.d/ledger.db`);
  await expect(ledger.read(["a"])).rejects.toThrow("folder does not exist");
  mkdirSync(`${file}.d`);
  expect(await ledger.commit([change("a")])).toBe(true);
});

test.each([
  undefined,
  "",
  ":memory:",
  "postgres://u:secret@h/d",
  "postgres:/u:secret@h/d",
  "host=h password=secret",
])("takes no file name from %s", (path) =>
  expect(() => sqliteLedger(path)).toThrow(/^(?!.*secret).*needs the path of a file/),
);

test("waits for another writer without stalling, but not for ever", async () => {
  const file = newFile();
  const ledger = open(file);
  await ledger.commit([change("a")]);
  const other = await directly(file);
  other.exec("BEGIN IMMEDIATE");
  await expect(ledger.commit([change("a", 1)])).rejects.toThrow("locked for 5 seconds");
  const commit = ledger.commit([change("a", 1)]);
  await sleep(20);
  expect((await readOne(ledger, "a")).revision).toBe(1);
  other.exec("COMMIT");
  expect(await commit).toBe(true);
});

test("what is erased is gone from the files", async () => {
  const file = newFile();
  const ledger = open(file);
  await ledger.commit([change("a", 0, { body: { note: "private ".repeat(2000) } })]);
  await ledger.erase("ann");
  await ledger.purge();
  expect([file, `${file}-wal`].filter((path) => readFileSync(path).includes("private"))).toEqual([]);
});
