import { afterAll, beforeAll, describe, test } from "vitest";
import { postgresPrograms, startPostgres } from "./postgres-server.js";

/** Tests that need a real server, which `define` can reach once they run. Without one they are left out, aloud. */
export function describePostgres(name, define, settings = {}) {
  const missing = `PostgreSQL's initdb and postgres are not installed`;
  if (!postgresPrograms && process.env.CI) {
    test(name, () => {
      throw new Error(`${missing}, and CI must run these tests.`);
    });
    return;
  }
  if (!postgresPrograms) process.stderr.write(`Left out, since ${missing}: ${name}\n`);
  describe.runIf(postgresPrograms)(name, () => {
    const server = {};
    beforeAll(async () => void Object.assign(server, await startPostgres(settings)));
    afterAll(() => server.remove?.());
    define(server);
  });
}
