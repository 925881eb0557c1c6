import { join } from "node:path";
import { postgresLedger } from "toolc/postgres";
import { sqliteLedger } from "toolc/runtime";
import { describe, onTestFinished } from "vitest";
import { describePostgres } from "../support/postgres.js";
import { tempDirectory } from "../support/project.js";

export const newFile = () => join(tempDirectory(), "ledger.db");

/** The ledger at a path or URL, or on a pool. It is closed when the test ends. */
export function open(place, options = {}) {
  const isFile = typeof place === "string" && !place.startsWith("postgres");
  const ledger = isFile ? sqliteLedger(place, options) : postgresLedger(place, options);
  onTestFinished(() => ledger.close());
  return ledger;
}

/** Defines the same tests for both stores. `newPlace()` returns a path or URL that holds no ledger yet. */
export function onEachStore(name, define) {
  describe(`${name} on SQLite`, () => define(async () => newFile()));
  describePostgres(`${name} on PostgreSQL`, (server) => define(() => server.schema()));
}

export const change = (key, expected = 0, fields = {}) => ({
  key,
  kind: "call",
  owner: "ann",
  label: "",
  body: {},
  expected,
  ...fields,
});

export const readOne = async (ledger, key) => (await ledger.read([key])).records[0];

export const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));
