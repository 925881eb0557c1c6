import type { DatabaseSync } from "node:sqlite";
import { setTimeout as sleep } from "node:timers/promises";
import { PATIENCE_MS } from "../durable/store.js";

const SQLITE_BUSY = 5;
const LONGEST_PAUSE_MS = 4;

/** Tries again while another process holds the lock. SQLite's own wait would stall the event loop. */
export async function whenFree<T>(work: () => T): Promise<T> {
  const deadline = performance.now() + PATIENCE_MS;
  for (;;) {
    try {
      return work();
    } catch (error) {
      if (((error as { errcode: number }).errcode & 0xff) !== SQLITE_BUSY) throw error;
      if (performance.now() > deadline) {
        throw new Error(`another process has kept the ledger locked for ${PATIENCE_MS / 1000} seconds.`);
      }
    }
    await sleep(Math.random() * LONGEST_PAUSE_MS);
  }
}

/** Runs `work` under the write lock, and commits it. */
export function writing<T>(database: DatabaseSync, work: () => T): Promise<T> {
  return whenFree(() => {
    database.exec("BEGIN IMMEDIATE");
    try {
      const result = work();
      database.exec("COMMIT");
      return result;
    } finally {
      if (database.isTransaction) database.exec("ROLLBACK");
    }
  });
}

/** Moves the write-ahead log into the database, and cuts it to nothing. */
export function truncateLog(database: DatabaseSync): Promise<void> {
  return whenFree(() => {
    // A checkpoint that was blocked says so in its result, and does not throw.
    if (database.prepare("PRAGMA wal_checkpoint(TRUNCATE)").get()?.busy) throw { errcode: SQLITE_BUSY };
  });
}
