import type { DatabaseSync, SQLInputValue } from "node:sqlite";
import { openSqlite } from "../../runtime/ledger/open-sqlite.js";
import { ROWS, SCHEMA } from "./seed.js";

/** The system that the example's tools act on: a small shop in SQLite. */
export class Shop {
  readonly #database: DatabaseSync;
  #losesNextResponse = false;

  /** A new database is filled with the sample data. */
  static async open(path: string): Promise<Shop> {
    return new Shop(await openSqlite(path));
  }

  private constructor(database: DatabaseSync) {
    this.#database = database;
    if (!this.row("SELECT 1 FROM sqlite_schema")) database.exec(`BEGIN; ${SCHEMA} ${ROWS} COMMIT;`);
  }

  row<Row>(sql: string, ...values: SQLInputValue[]): Row | undefined {
    return this.rows<Row>(sql, ...values)[0];
  }

  rows<Row>(sql: string, ...values: SQLInputValue[]): Row[] {
    return this.#database.prepare(sql).all(...values) as Row[];
  }

  change(sql: string, ...values: SQLInputValue[]): void {
    this.#database.prepare(sql).run(...values);
  }

  /**
   * Runs `work` alone, and keeps all of its changes or, if it throws, none. That is what makes `ctx.fail` true
   * inside it. It cannot be left half done, since it never waits.
   */
  transaction<Result>(work: () => Result): Result {
    this.#database.exec("BEGIN IMMEDIATE");
    let result: Result;
    try {
      result = work();
    } catch (error) {
      this.#database.exec("ROLLBACK");
      throw error;
    }
    this.#database.exec("COMMIT");
    if (!this.#losesNextResponse) return result;
    this.#losesNextResponse = false;
    throw new Error("The connection to the shop was reset.");
  }

  /** The next transaction commits, but its caller gets an error, as when a network drops the response. */
  loseNextResponse(): void {
    this.#losesNextResponse = true;
  }

  close(): void {
    this.#database.close();
  }
}
