// The operator's commands on a large ledger, filled through the gateway. BENCH_SIZES gives the numbers of records.
import { join } from "node:path";
import { buildDesk } from "../test/ledger/desk/build.js";
import { ledgerAt, openDesk } from "../test/ledger/desk/open.js";
import { startPostgres } from "../test/support/postgres-server.js";
import { CLI, measureProcess, usageColumns } from "./support/process.js";
import { inProject } from "./support/project.js";
import { printTable } from "./support/table.js";

const SIZES = (process.env.BENCH_SIZES ?? "100000,1000000").split(",").map(Number);
/** Its conversation, task, call and action. */
const RECORDS_PER_WRITE = 4;
const AT_ONCE = 256;

/** `often` made every tenth write, and `once` the first. */
const principalOf = (index: number): string =>
  index === 0 ? "once" : index % 10 === 0 ? "often" : `u${index % 997}`;

const COMMANDS = [
  "list",
  "list --principal once",
  "stats",
  "prune",
  "prune --older-than 0s",
  "prune --older-than 0s",
  "forget once",
  "forget often",
];

async function fill(root: string, place: string, writes: number): Promise<void> {
  const desk = await openDesk(root, ledgerAt(place), { run: () => ({ receipt: "r" }) });
  let next = 0;
  const loop = async (): Promise<void> => {
    while (next < writes) {
      const index = next++;
      const { state, result } = await desk.call({ invoice: `i${index}`, principal: principalOf(index) });
      if (state !== "succeeded") throw new Error(result);
    }
  };
  await Promise.all(Array.from({ length: AT_ONCE }, loop));
  await desk.close();
}

const server = await startPostgres();
try {
  for (const size of SIZES) {
    await inProject(async (root) => {
      buildDesk(root);
      for (const [store, place] of [
        ["SQLite", join(root, "ledger.db")],
        ["PostgreSQL", await server.database()],
      ]) {
        await fill(root, place, size / RECORDS_PER_WRITE);
        const rows = COMMANDS.map((command) => {
          const args = [CLI, "ledger", ...command.split(" "), "--ledger", place, "--format", "json"];
          const { stdout, ...usage } = measureProcess(root, args);
          const { pruned, erased } = JSON.parse(stdout);
          return { Command: command, Changed: pruned ?? erased ?? "", ...usageColumns(usage) };
        });
        printTable(`toolc ledger: ${store}, ${size} records`, rows);
      }
    });
  }
} finally {
  await server.remove();
}
