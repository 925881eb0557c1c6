import { durableLedger } from "../ledger/durable/durable-ledger.js";
import type { DurableLedgerOptions } from "../ledger/durable/store.js";
import type { Ledger } from "../ledger/ledger.js";
import { checkSource, type PostgresPool } from "./pool.js";
import { openStore } from "./store.js";

export type { PostgresPool };

/**
 * A ledger that many machines may share. It connects at first use. Closing it closes the connections that
 * it made from a URL, and leaves a pool that it was given open.
 */
export function postgresLedger(urlOrPool: string | PostgresPool, options: DurableLedgerOptions = {}): Ledger {
  checkSource(urlOrPool);
  return durableLedger("PostgreSQL", () => openStore(urlOrPool, options));
}
