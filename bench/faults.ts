// Four processes race on one ledger while they are killed, and the PostgreSQL server crashes too.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { buildDesk } from "../test/ledger/desk/build.js";
import { audit } from "../test/ledger/faults/audit.js";
import { storm } from "../test/ledger/faults/storm.js";
import { startPostgres } from "../test/support/postgres-server.js";
import { printTable } from "./support/table.js";

const KILLS = 240;
const RESTARTS = 8;

const root = mkdtempSync(join(tmpdir(), "toolc-bench-"));
// With this default, the server loses any commit that did not insist on the disk.
const server = await startPostgres({ synchronous_commit: "off" });
try {
  buildDesk(root, { timeout: "300ms" });
  const restart = (): Promise<void> => server.crash().then(server.start);
  const rows = [];
  for (const [store, place, restarts] of [
    ["SQLite", join(root, "ledger.db"), 0],
    ["PostgreSQL", await server.database(), RESTARTS],
  ] as const) {
    const run = { root, place, folder: mkdtempSync(join(root, "run-")), kills: KILLS, restarts, restart };
    await storm(run);
    const { counts, faults } = await audit(run);
    rows.push({
      Store: store,
      SIGKILLs: KILLS,
      "Server crashes": restarts,
      Calls: counts.calls,
      Writes: counts.writes,
      Interrupted: counts.interrupted,
      "Held as unknown": `${counts.held - faults.notHeld.length} of ${counts.held}`,
      Doubled: faults.doubled.length,
      "Commits lost": faults.lost.length,
      "Untrue answers": faults.untrue.length,
      Unfinished: faults.unfinished.length,
    });
    if (Object.values(faults).flat().length === 0) continue;
    console.error(store, faults);
    process.exitCode = 1;
  }
  printTable(
    "Faults. Half of the writes cannot be reconciled until the end, and must be held as unknown.",
    rows,
  );
} finally {
  await server.remove();
  rmSync(root, { recursive: true });
}
