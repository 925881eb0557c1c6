import { chmodSync, closeSync, existsSync, openSync, statSync } from "node:fs";
import { dirname } from "node:path";
import type { DatabaseSync } from "node:sqlite";
import { CREATE_INDEX } from "../durable/sql.js";
import { checkFormat } from "../durable/store.js";
import { LEDGER_FORMAT } from "../ledger.js";
import { openSqlite } from "../open-sqlite.js";
import { whenFree, writing } from "./locking.js";

const OWNER_ONLY = 0o600;

// `fullfsync` is for macOS, whose plain fsync stops at the drive's cache. `secure_delete` overwrites the
// arguments and results that are dropped.
const SETTINGS = `
  PRAGMA journal_mode = WAL;
  PRAGMA synchronous = FULL;
  PRAGMA fullfsync = ON;
  PRAGMA secure_delete = ON;`;

const TABLES = `
  CREATE TABLE toolc_format (format INTEGER NOT NULL) STRICT;
  INSERT INTO toolc_format VALUES (${LEDGER_FORMAT});
  CREATE TABLE toolc_records (
    key TEXT NOT NULL PRIMARY KEY,
    kind TEXT NOT NULL,
    owner TEXT NOT NULL,
    label TEXT NOT NULL,
    revision INTEGER NOT NULL,
    updated_at INTEGER NOT NULL,
    body TEXT NOT NULL
  ) STRICT;
  ${CREATE_INDEX};`;

/** Opens a ledger's file. One that is refused is left as it was. */
export async function openLedgerFile(path: string, create: boolean): Promise<DatabaseSync> {
  prepareFile(path, create);
  const database = await openSqlite(path);
  try {
    database.exec("PRAGMA busy_timeout = 0");
    const exists = await whenFree(() => hasLedger(database));
    if (!exists && !create) throw new Error("this file holds no toolc ledger. Check the path.");
    await whenFree(() => database.exec(SETTINGS));
    if (!exists) await writing(database, () => hasLedger(database) || database.exec(TABLES));
    return database;
  } catch (error) {
    database.close();
    throw error;
  }
}

/** SQLite would create the file for all to read. It gives its -wal and -shm files the mode of this one. */
function prepareFile(path: string, create: boolean): void {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (stats) {
    if (!stats.isFile()) throw new Error("this is not a file. Give the path of the ledger's own file.");
    if (create && stats.size === 0) chmodSync(path, OWNER_ONLY);
    return;
  }
  if (!create) throw new Error("there is no such file. Check the path.");
  if (!existsSync(dirname(path))) throw new Error("its folder does not exist. Create it, or check the path.");
  // Only for a new file: closing a descriptor drops every lock that this process holds on the file.
  closeSync(openSync(path, "a", OWNER_ONLY));
}

function hasLedger(database: DatabaseSync): boolean {
  if (!database.prepare("SELECT 1 FROM sqlite_schema WHERE name = 'toolc_format'").get()) return false;
  checkFormat(Number(database.prepare("SELECT format FROM toolc_format").get()?.format));
  return true;
}
