import { beforeAll, expect, test } from "vitest";
import "../support/command.js";
import { describePostgres } from "../support/postgres.js";
import { tempDirectory } from "../support/project.js";
import { buildDesk } from "./desk/build.js";
import { storm } from "./faults/storm.js";
import { newFile } from "./stores.js";

// After dist/ has been brought up to date.
const { audit } = await import("./faults/audit.js");

const NONE = { doubled: [], lost: [], notHeld: [], untrue: [], unfinished: [] };
const root = tempDirectory();
beforeAll(() => void buildDesk(root, { timeout: "300ms" }));

async function race(options) {
  const run = { root, folder: tempDirectory(), kills: 20, ...options };
  await storm(run);
  return run;
}

test("four processes on SQLite, killed again and again, double and lose nothing", async () => {
  const run = await race({ place: newFile() });
  const { counts, faults } = await audit(run);
  expect(faults).toEqual(NONE);
  expect(counts.interrupted).toBeGreaterThan(0);

  // The audit can fail: a ledger that has lost its records lets the same writes run again.
  const forgetful = (await audit({ ...run, place: newFile() })).faults;
  expect(Math.min(forgetful.doubled.length, forgetful.lost.length)).toBeGreaterThan(0);
});

describePostgres("faults on PostgreSQL", (server) => {
  test("four processes, killed again and again while the server crashes, double and lose nothing", async () => {
    const restart = () => server.crash().then(server.start);
    const { counts, faults } = await audit(
      await race({ place: await server.schema(), restarts: 1, restart }),
    );
    expect(faults).toEqual(NONE);
    expect(counts.interrupted).toBeGreaterThan(0);
  });
});
