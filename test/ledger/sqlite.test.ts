import { spawn } from "node:child_process";
import { once } from "node:events";
import {
  copyFileSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  symlinkSync,
  truncateSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { sqliteLedger } from "toolc/runtime";
import { expect, onTestFinished, test } from "vitest";
import { openSqlite } from "../../runtime/ledger/open-sqlite.js";
import { openLedgerFile } from "../../runtime/ledger/sqlite/file.js";
import { run } from "../support/command.js";
import { change, newFile, open, readOne, times } from "./stores.js";

async function directly(file) {
  const database = await openSqlite(file);
  onTestFinished(() => database.close());
  return database;
}

test("uses a SQLite without the WAL race, in WAL mode, fully synchronous", async () => {
  const database = await openLedgerFile(newFile(), true);
  const one = (sql) => Object.values(database.query(sql)[0])[0];
  expect([one("PRAGMA ledger.journal_mode"), one("PRAGMA ledger.synchronous")]).toEqual(["wal", 2]);
  expect(one("SELECT sqlite_version()").localeCompare("3.51.3", "en", { numeric: true })).not.toBe(-1);
  database.close();
});

test.each([
  ["a new file", () => {}],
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
  (await directly(file)).exec("CREATE TABLE toolc_format (format); INSERT INTO toolc_format VALUES (3)");
  const before = readFileSync(file);
  await expect(open(file).commit([change("a")])).rejects.toThrow(/has format 3.*Upgrade toolc/);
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

const filesHolding = (file, text) =>
  [file, `${file}-wal`].filter((path) => readFileSync(path).includes(text));

test("after a purge, no copy of a changed, deleted or erased record is in the files", async () => {
  const file = newFile();
  const ledger = open(file);
  // Records that grow and shrink move between pages, which leaves copies that `secure_delete` misses.
  const body = (i) => ({ note: `private${"x".repeat((i * 7919) % 600)}` });
  await ledger.commit([change("long", 0, { owner: "bob", body: { note: "private ".repeat(2000) } })]);
  await ledger.commit(times(5000, (i) => change(`k${i}`, 0, { body: body(i) })));
  await ledger.commit(times(5000, (i) => change(`k${(i * 31) % 5000}`, 1, { body: body(i) })));
  await ledger.commit(times(5000, (i) => change(`k${(i * 7919) % 5000}`, 2, { body: i % 2 ? null : {} })));
  await ledger.erase("bob");
  expect(filesHolding(file, "private")).not.toEqual([]);
  await ledger.purge();
  expect(filesHolding(file, "private")).toEqual([]);
  expect(statSync(`${file}-wal`).size).toBe(0);
});

/** Runs `code` in another process, with `ledger` open on `file`. */
function inProcess(file, code) {
  const runtime = new URL("../../dist/runtime.js", import.meta.url);
  const script = `import { sqliteLedger } from "${runtime}";
    const ledger = sqliteLedger(process.argv[1]);
    const put = (key) => ledger.commit([{ key, kind: "call", owner: "", label: "", body: {}, expected: 0 }]);
    ${code}`;
  const child = spawn(process.execPath, ["--input-type=module", "-e", script, file], {
    stdio: ["ignore", "pipe", "inherit"],
  });
  onTestFinished(() => child.kill("SIGKILL"));
  return child;
}

test("purges while other processes are busy reading and writing", async () => {
  const file = newFile();
  const busy = `for (let i = 0; ; i++) {
    await put(process.pid + ":" + i);
    await ledger.read(["a"]);
    if (i === 0) console.log("started");
  }`;
  const others = times(2, () => inProcess(file, busy));
  await Promise.all(others.map((child) => once(child.stdout, "data")));
  const ledger = open(file);
  for (let round = 0; round < 5; round++) {
    await ledger.commit([change("a", 0, { body: { note: "private" } })]);
    await ledger.commit([change("a", 1, { body: null })]);
    await ledger.purge();
    // In another process, since closing a descriptor here would drop this one's locks.
    expect(run(".", "grep", ["-l", "private", file, `${file}-wal`])).toMatchObject({ status: 1, stdout: "" });
  }
  expect(others.map(({ exitCode }) => exitCode)).toEqual([null, null]);
});

test("a purge rejects while a reader keeps the log in use, and works afterwards", async () => {
  const file = newFile();
  const ledger = open(file);
  await ledger.commit([change("a")]);
  const reader = await directly(file);
  reader.exec("BEGIN; SELECT * FROM toolc_records");
  await expect(ledger.purge()).rejects.toThrow(/older copies of records may remain.*locked for 5 seconds/);
  reader.exec("COMMIT");
  await ledger.purge();
  expect(statSync(`${file}-wal`).size).toBe(0);
});

test("closing releases the file, and leaves everything in it and no log", async () => {
  const file = newFile();
  const descriptors = () => readdirSync("/dev/fd").length;
  const before = descriptors();
  for (let revision = 0; revision < 30; revision++) {
    const ledger = sqliteLedger(file);
    expect(await ledger.commit([change("a", revision)])).toBe(true);
    await ledger.scan({ kind: "call" });
    await ledger.close();
    expect(readdirSync(dirname(file))).toEqual(["ledger.db"]);
  }
  expect(descriptors()).toBeLessThanOrEqual(before);
});

test.each([0, 1])("refuses a file that was cut to %i bytes, and keeps its log", async (size) => {
  const file = newFile();
  await once(inProcess(file, 'await put("a"); process.kill(process.pid, "SIGKILL")'), "exit");
  truncateSync(file, size);
  const log = readFileSync(`${file}-wal`);
  await expect(open(file).commit([change("a")])).rejects.toThrow(/is empty.*from a backup.*delete the file/);
  expect([statSync(file).size, readFileSync(`${file}-wal`)]).toEqual([size, log]);
  rmSync(file);
  expect(await open(file).commit([change("a")])).toBe(true);
});

test("refuses a copy that was made without the log that held its tables", async () => {
  const [file, copy] = [newFile(), newFile()];
  await open(file).commit([change("a")]);
  copyFileSync(file, copy);
  await expect(open(copy).commit([change("a")])).rejects.toThrow("is empty");
});

test("adds its tables to a database that has others", async () => {
  const file = newFile();
  (await directly(file)).exec("CREATE TABLE orders (id)");
  expect(await open(file).commit([change("a")])).toBe(true);
});

test.each([
  ["before the file", () => {}],
  ["with the file empty", (file) => writeFileSync(file, "")],
  ["before the tables", async (file) => (await directly(file)).exec("PRAGMA journal_mode = WAL")],
  ["after the tables", (file) => open(file).read([])],
])("finishes a creation that crashed %s", async (_, prepare) => {
  const file = newFile();
  await prepare(file);
  writeFileSync(`${file}-creating`, "");
  expect(await open(file).commit([change("a")])).toBe(true);
  expect(readdirSync(dirname(file))).not.toContain("ledger.db-creating");
});

test("several processes create the same ledgers at once", async () => {
  const file = newFile();
  const code = `for (let i = 0; i < 30; i++) {
    const one = sqliteLedger(process.argv[1] + i);
    await one.commit([{ key: "k" + process.pid, kind: "call", owner: "", label: "", body: {}, expected: 0 }]);
    await one.close();
  }`;
  const exits = await Promise.all(times(4, () => once(inProcess(file, code), "exit")));
  expect(exits.map(([status]) => status)).toEqual([0, 0, 0, 0]);
  for (let i = 0; i < 30; i++) expect(await open(file + i).tally("call")).toMatchObject([{ count: 4 }]);
});
