import type { DatabaseSync, StatementSync } from "node:sqlite";
import { setTimeout as sleep } from "node:timers/promises";
import { PATIENCE_MS } from "../durable/store.js";
import { openSqlite } from "../open-sqlite.js";

/** The message of SQLITE_BUSY. The driver for Node 20 leaves the code out of some errors. */
const BUSY = "database is locked";
const NO_ATTACHING = "too many attached databases - max 0";
const LONGEST_PAUSE_MS = 4;

type Value = string | number;

/** Retries while another process holds the lock. SQLite's own wait would stall the event loop. */
export async function whenFree<T>(work: () => T): Promise<T> {
  const deadline = performance.now() + PATIENCE_MS;
  for (;;) {
    try {
      return work();
    } catch (error) {
      if ((error as Error).message !== BUSY) throw error;
      if (performance.now() > deadline) {
        throw new Error(`another process has kept the ledger locked for ${PATIENCE_MS / 1000} seconds.`);
      }
    }
    await sleep(Math.random() * LONGEST_PAUSE_MS);
  }
}

/**
 * A connection to one file, attached as the schema `ledger`. The driver for Node 20 keeps its main database
 * open until every prepared statement has been garbage-collected, but an attached one closes when detached.
 */
export class Connection {
  readonly #database: DatabaseSync;
  readonly #statements = new Map<string, StatementSync>();

  private constructor(database: DatabaseSync) {
    this.#database = database;
  }

  static async open(path: string): Promise<Connection> {
    const database = await openSqlite(":memory:");
    try {
      database.exec("PRAGMA busy_timeout = 0");
      await whenFree(() => database.prepare("ATTACH ? AS ledger").run(path));
      return new Connection(database);
    } catch (error) {
      database.close();
      if ((error as Error).message !== NO_ATTACHING) throw error;
      throw new Error("Deno attaches a database only with all permissions. Run it with --allow-all.");
    }
  }

  exec(sql: string): void {
    this.#database.exec(sql);
  }

  /** Runs one statement, which is prepared only once, and returns its rows. */
  query<Row>(sql: string, ...values: Value[]): Row[] {
    const statement = this.#statements.get(sql) ?? this.#database.prepare(sql);
    this.#statements.set(sql, statement);
    return statement.all(...values) as Row[];
  }

  /** Runs `work` on one snapshot, and commits it. `IMMEDIATE` takes the write lock first. */
  transaction<T>(mode: "DEFERRED" | "IMMEDIATE", work: () => T): Promise<T> {
    return whenFree(() => {
      try {
        this.exec(`BEGIN ${mode}`);
        const result = work();
        this.exec("COMMIT");
        return result;
      } finally {
        if (this.#database.isTransaction) this.exec("ROLLBACK");
      }
    });
  }

  /** Moves the write-ahead log into the file, and cuts it to nothing. */
  truncateLog(): Promise<void> {
    return whenFree(() => {
      // A checkpoint that is blocked says so in its result, and does not throw.
      const [result] = this.query<{ busy: number }>("PRAGMA ledger.wal_checkpoint(TRUNCATE)");
      if (result?.busy) throw new Error(BUSY);
    });
  }

  /** The last connection to a file checkpoints its log and deletes it. */
  close(): void {
    try {
      this.exec("DETACH ledger");
    } finally {
      this.#database.close();
    }
  }
}
