import { checkKeepsFiles, fileModules } from "../core/platform.js";
import { durableLedger } from "./durable/durable-ledger.js";
import type { DurableLedgerOptions } from "./durable/store.js";
import type { Ledger } from "./ledger.js";

/** A ledger in one file, which the processes of one machine may share. It is opened at first use. */
export function sqliteLedger(path: string, options: DurableLedgerOptions = {}): Ledger {
  // The value is not quoted: a connection string given by mistake may hold a password.
  if (typeof path !== "string" || /^$|^:memory:$|:\/\/|^\w{2,}:.*@|password\s*=/.test(path)) {
    throw new TypeError(
      "A SQLite ledger needs the path of a file. A PostgreSQL ledger's URL starts with postgres://, " +
        "and memoryLedger() keeps nothing on disk.",
    );
  }
  checkKeepsFiles("In place of sqliteLedger, use postgresLedger from toolc/postgres.");
  const file = fileModules().path.resolve(path);
  return durableLedger(file, async () => (await import("./sqlite/store.js")).openStore(file, options));
}
