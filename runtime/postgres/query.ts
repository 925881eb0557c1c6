import { PATIENCE_MS } from "../ledger/durable/store.js";
import type { PostgresClient, PostgresPool, Statement } from "./pool.js";

/** Values come back as text, whatever parsers the application has set on its pool or on `pg`. */
const AS_TEXT = { getTypeParser: () => String };

/** A serialization failure and a deadlock: the server has said that it rolled the statement back. */
const ROLLED_BACK = ["40001", "40P01"];

export type TextRow<Shape> = Record<keyof Shape, string>;

class NoAnswer extends Error {}

/** Runs a statement as a transaction of its own. It is sent again only if it is known to have had no effect. */
export async function query<Shape>(
  pool: PostgresPool,
  statement: Statement,
  timeoutMs: number = PATIENCE_MS,
): Promise<TextRow<Shape>[]> {
  const deadline = performance.now() + timeoutMs;
  for (;;) {
    try {
      return (await send(pool, statement, timeoutMs)) as TextRow<Shape>[];
    } catch (error) {
      if (!wasRolledBack(error) || performance.now() > deadline) throw error;
    }
  }
}

/** For a statement that changes nothing: an idle connection may have died unnoticed, so it is tried twice. */
export function queryTwice<Shape>(pool: PostgresPool, statement: Statement): Promise<TextRow<Shape>[]> {
  const started = performance.now();
  return query<Shape>(pool, statement).catch((error) => {
    if (performance.now() - started > PATIENCE_MS / 2) throw error;
    return query<Shape>(pool, statement);
  });
}

async function send(pool: PostgresPool, statement: Statement, timeoutMs: number): Promise<unknown[]> {
  const connecting = pool.connect();
  const client = await within(PATIENCE_MS, "connection", connecting).catch((error) => {
    if (error instanceof NoAnswer) connecting.then((late) => late.release(), ignore);
    throw error;
  });
  // A connection that breaks rejects its query, and also emits an error that nobody else is listening for.
  client.on("error", ignore);
  let broken = false;
  try {
    return await within(timeoutMs, "answer", run(client, statement));
  } catch (error) {
    broken = !wasRolledBack(error);
    throw error;
  } finally {
    client.release(broken);
    client.off("error", ignore);
  }
}

async function run(client: PostgresClient, statement: Statement): Promise<unknown[]> {
  const name = statement.name && (await isDirect(client)) ? statement.name : undefined;
  const config = { ...statement, name, types: AS_TEXT };
  return (await client.query(config)).rows;
}

const direct = new WeakMap<PostgresClient, boolean>();

/**
 * A pooler may run each transaction on a different server connection, where a prepared statement is missing.
 * It cannot give its clients the id of one server process, so it makes one up.
 */
async function isDirect(client: PostgresClient): Promise<boolean> {
  if (!direct.has(client)) {
    const [row] = (await run(client, { text: "SELECT pg_backend_pid() AS pid" })) as { pid: string }[];
    direct.set(client, Number(row?.pid) === client.processID);
  }
  return direct.get(client) === true;
}

function within<T>(ms: number, what: string, promise: Promise<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    const giveUp = (): void => reject(new NoAnswer(`no ${what} within ${ms / 1000} seconds.`));
    // If it was this process that stalled, the response has arrived, and is read before the immediate runs.
    const timer = setTimeout(() => setImmediate(giveUp), ms);
    promise.then(resolve, reject).then(() => clearTimeout(timer));
  });
}

function wasRolledBack(error: unknown): boolean {
  return ROLLED_BACK.includes((error as { code: string }).code);
}

function ignore(): void {}
