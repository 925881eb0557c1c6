import type { DatabaseSync } from "node:sqlite";

/** In earlier versions, two processes that write and checkpoint at once can corrupt a database in WAL mode. */
const FIRST_SAFE_VERSION = "3.51.3";
/** A native addon, which no bundler can take in. Under a name that they cannot follow, they all leave it alone. */
const ADDON = ["@photostructure", "sqlite"].join("/");

/** Opens a database with the platform's own SQLite where that is new enough, and else with the optional package. */
export async function openSqlite(path: string): Promise<DatabaseSync> {
  const Database = await loadDriver();
  return new Database(path);
}

async function loadDriver(): Promise<typeof DatabaseSync> {
  const version = process.versions.sqlite ?? "0";
  if (version.localeCompare(FIRST_SAFE_VERSION, "en", { numeric: true }) >= 0) {
    const builtIn = process.getBuiltinModule("node:sqlite");
    if (builtIn) return builtIn.DatabaseSync;
  }
  try {
    return (await import(/* webpackIgnore: true */ /* @vite-ignore */ ADDON)).DatabaseSync;
  } catch (cause) {
    throw new Error(
      `Node ${process.version} has no SQLite ${FIRST_SAFE_VERSION} or later, and the package that stands in ` +
        "for it did not load. Run `npm install @photostructure/sqlite@1.2`, or use a newer Node.",
      { cause },
    );
  }
}
