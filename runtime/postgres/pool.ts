import { PATIENCE_MS } from "../ledger/durable/store.js";

interface ErrorSource {
  on(event: "error", listener: (error: Error) => void): unknown;
  off(event: "error", listener: (error: Error) => void): unknown;
}

export interface Statement {
  /** A statement with a name is prepared once on each connection that has no pooler in between. */
  name?: string;
  text: string;
  values?: unknown[];
}

export interface PostgresClient extends ErrorSource {
  /** The process id that the other end gave when it connected. */
  readonly processID?: number | null;
  query(statement: Statement): Promise<{ rows: unknown[] }>;
  release(destroy?: boolean): void;
}

/** What toolc uses of a `pg.Pool`, so that its types need no other package. */
export interface PostgresPool extends ErrorSource {
  readonly totalCount: number;
  connect(): Promise<PostgresClient>;
}

/** One for reads, one for commits, and two for an operator's searches. */
const MAX_CONNECTIONS = 4;

/** No message quotes the URL, which may hold a password. */
export function checkSource(source: string | PostgresPool): void {
  if (typeof source !== "string") {
    if (typeof source?.totalCount === "number") return;
    throw new TypeError("postgresLedger needs a postgres:// URL or a pg.Pool (not a single pg.Client).");
  }
  // An unescaped / ? or # in a password would make its parts the host, port and database of an error.
  const wellFormed = /^postgres(ql)?:\/\/[^/?#]*(\/[^@?#]*(\?[^#]*)?|\?[^@#]*)?$/i.test(source);
  if (wellFormed && URL.canParse(source.replace(/@(?=\/)/, "@socket"))) return;
  throw new TypeError(
    "The ledger's URL must look like postgres://user:password@host:5432/database, " +
      "with any / ? # or % in the password percent-encoded.",
  );
}

/** Returns the pool to use, and a function that releases it. */
export async function openPool(
  source: string | PostgresPool,
): Promise<{ pool: PostgresPool; close(): Promise<void> }> {
  const own = typeof source === "string" ? await createPool(source) : undefined;
  const pool = own ?? (source as PostgresPool);
  // A pool drops an idle connection that breaks, but with no listener its report would end the process.
  const ignore = (): void => {};
  pool.on("error", ignore);
  return { pool, close: async () => (own ? own.end() : void pool.off("error", ignore)) };
}

async function createPool(connectionString: string): Promise<PostgresPool & { end(): Promise<void> }> {
  const { default: pg } = await import("pg").catch((error: NodeJS.ErrnoException) => {
    if (error.code !== "ERR_MODULE_NOT_FOUND") throw error;
    throw new Error('the package "pg" is not installed. Run `npm install pg`.');
  });
  return new pg.Pool({
    connectionString,
    fallback_application_name: "toolc",
    max: MAX_CONNECTIONS,
    connectionTimeoutMillis: PATIENCE_MS,
    allowExitOnIdle: true,
  });
}
