import { fileModules } from "../../core/platform.js";
import { Connection, whenFree } from "./connection.js";
import { hasTable, readFormat, TABLES } from "./schema.js";

const OWNER_ONLY = 0o600;

// `fullfsync` is for macOS, whose plain fsync stops at the drive's cache. `secure_delete` overwrites the
// arguments and results that are dropped.
const SETTINGS = `
  PRAGMA ledger.journal_mode = WAL;
  PRAGMA ledger.synchronous = FULL;
  PRAGMA fullfsync = ON;
  PRAGMA ledger.secure_delete = ON;`;

const EMPTIED =
  "this file is empty, so it holds no toolc ledger. If it held one, restore it from a backup, " +
  "or past writes could run again. To start a new ledger, delete the file.";

/** Opens a ledger's file. One that is refused is left as it was. */
export async function openLedgerFile(path: string, create: boolean): Promise<Connection> {
  const { existsSync, rmSync, statSync } = fileModules().fs;
  // The marker exists from before the file does until its tables do. Without it, an empty file has lost its data.
  const marker = `${path}-creating`;
  prepareFile(path, marker, create);
  const creating = existsSync(marker);
  // Checked before opening, since SQLite deletes the log of an empty file. It takes one byte for empty too.
  if (!creating && statSync(path).size <= 1) throw new Error(EMPTIED);

  const connection = await Connection.open(path);
  const hasLedger = (): boolean => hasTable(connection, "toolc_format") && readFormat(connection) > 0;
  try {
    const exists = await connection.transaction("DEFERRED", () => {
      if (creating || connection.query("SELECT 1 FROM ledger.sqlite_schema").length > 0) return hasLedger();
      throw new Error(EMPTIED);
    });
    if (!exists && !create) throw new Error("this file holds no toolc ledger. Check the path.");
    await whenFree(() => connection.exec(SETTINGS));
    if (!exists) await connection.transaction("IMMEDIATE", () => hasLedger() || connection.exec(TABLES));
    if (creating) rmSync(marker, { force: true });
    return connection;
  } catch (error) {
    connection.close();
    throw error;
  }
}

/** SQLite would create the file for all to read. It gives its -wal and -shm files the mode of this one. */
function prepareFile(path: string, marker: string, create: boolean): void {
  const { closeSync, existsSync, openSync, statSync } = fileModules().fs;
  const { dirname } = fileModules().path;
  const stats = statSync(path, { throwIfNoEntry: false });
  if (stats?.isFile()) return;
  if (stats) throw new Error("this is not a file. Give the path of the ledger's own file.");
  if (!create) throw new Error("there is no such file. Check the path.");
  if (!existsSync(dirname(path))) throw new Error("its folder does not exist. Create it, or check the path.");
  // Only for a new file: closing a descriptor drops every lock that this process holds on the file.
  for (const file of [marker, path]) closeSync(openSync(file, "a", OWNER_ONLY));
}
