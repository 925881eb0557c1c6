import { afterAll, beforeAll } from "vitest";
import { describeNeeding } from "./needs.js";
import { postgresPrograms, startPostgres } from "./postgres-server.js";

/** Tests that need a real server, which `define` can reach once they run. */
export function describePostgres(name, define, settings = {}) {
  const missing = `PostgreSQL's initdb and postgres are not installed`;
  describeNeeding(postgresPrograms, missing, name, () => {
    const server = {};
    beforeAll(async () => void Object.assign(server, await startPostgres(settings)));
    afterAll(() => server.remove?.());
    define(server);
  });
}
