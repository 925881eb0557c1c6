// A new conversation and task with one write that does nothing, beside a DBOS workflow of one such step.
// TOOLC_BENCH_CALLS shortens the long run, and 0 leaves it out.
import { randomUUID } from "node:crypto";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { DBOS } from "@dbos-inc/dbos-sdk";
import { buildDesk } from "../test/ledger/desk/build.js";
import { ledgerAt, openDesk } from "../test/ledger/desk/open.js";
import { startPostgres } from "../test/support/postgres-server.js";
import { median, printTable } from "./support/table.js";

const LONG_RUN = Number(process.env.TOOLC_BENCH_CALLS ?? 1_000_000);
/** Its conversation, task, call and action. */
const RECORDS_PER_WRITE = 4;
const WIDTHS = [1, 64];
const ROUNDS = 5;
const ROUND_MS = 1000;

interface Subject {
  write(): Promise<void>;
  close(): Promise<void>;
}
type Row = Record<string, string | number>;

const root = buildDesk(mkdtempSync(join(tmpdir(), "toolc-bench-")));
const server = await startPostgres();
const STORES: Record<string, () => Promise<string>> = {
  PostgreSQL: () => server.database(),
  SQLite: async () => join(root, `${randomUUID()}.db`),
};

async function toolc(store: string): Promise<Subject> {
  const desk = await openDesk(root, ledgerAt(await STORES[store]()), { run: () => ({ receipt: "r" }) });
  return {
    async write() {
      const { state, replayed, result } = await desk.call({ invoice: randomUUID() });
      if (state !== "succeeded" || replayed) throw new Error(result);
    },
    close: desk.close,
  };
}

async function dbos(): Promise<Subject> {
  const pay = DBOS.registerWorkflow(
    (_: object) => DBOS.runStep(async () => ({ receipt: "r" }), { name: "pay" }),
    { name: "task" },
  );
  DBOS.setConfig({ name: "bench", systemDatabaseUrl: await server.database(), logLevel: "error" });
  await DBOS.launch();
  return {
    write: async () => void (await pay({ invoice: randomUUID(), memo: "" })),
    close: () => DBOS.shutdown(),
  };
}

/** Writes a second, with `width` at once, for as long as `more` says. */
async function drive({ write }: Subject, width: number, more: (started: number) => boolean): Promise<number> {
  const start = performance.now();
  let count = 0;
  const loop = async (): Promise<void> => {
    while (more(count)) {
      count++;
      await write();
    }
  };
  await Promise.all(Array.from({ length: width }, loop));
  return (1000 * count) / (performance.now() - start);
}

/** The subjects take turns, so that a noisy machine hurts them alike. The first round warms up. */
async function compare(subjects: Subject[], width: number): Promise<number[]> {
  const rates: number[][] = subjects.map(() => []);
  for (let round = 0; round <= ROUNDS; round++) {
    for (const [index, subject] of subjects.entries()) {
      const end = performance.now() + ROUND_MS;
      rates[index].push(await drive(subject, width, () => performance.now() < end));
    }
  }
  return rates.map((list) => Math.round(median(list.slice(1))));
}

async function besideDbos(): Promise<void> {
  const subjects = [await dbos(), await toolc("PostgreSQL"), await toolc("SQLite")];
  const rows: Row[] = [];
  for (const width of WIDTHS) {
    const [peer, postgres, sqlite] = await compare(subjects, width);
    const ratio = `${(postgres / peer).toFixed(1)}x`;
    rows.push({
      "At once": width,
      DBOS: peer,
      "toolc, PostgreSQL": postgres,
      Ratio: ratio,
      "toolc, SQLite": sqlite,
    });
  }
  for (const subject of subjects) await subject.close();
  printTable("Durable writes a second", rows);
}

async function longRun(store: string): Promise<void> {
  const full = await toolc(store);
  const quarter = Math.ceil(LONG_RUN / RECORDS_PER_WRITE);
  const speed: Row[] = [];
  const memory: Row[] = [];
  for (let done = quarter; done <= quarter * RECORDS_PER_WRITE; done += quarter) {
    await drive(full, 64, (started) => started < quarter);
    globalThis.gc?.();
    const { heapUsed, rss } = process.memoryUsage();
    memory.push({
      Calls: done,
      "Heap, MB": (heapUsed / 2 ** 20).toFixed(1),
      "Resident, MB": Math.round(rss / 2 ** 20),
    });
    if (done > quarter) continue;
    for (const width of WIDTHS) {
      const fresh = await toolc(store);
      const [small, large] = await compare([fresh, full], width);
      speed.push({
        "At once": width,
        "New ledger": small,
        Filled: large,
        Kept: `${Math.round((100 * large) / small)}%`,
      });
      await fresh.close();
    }
    printTable(`${store}: writes a second with ${quarter * RECORDS_PER_WRITE} records stored`, speed);
  }
  await full.close();
  printTable(`${store}: memory`, memory);
}

try {
  await besideDbos();
  if (LONG_RUN > 0) for (const store of Object.keys(STORES)) await longRun(store);
} finally {
  await server.remove();
  rmSync(root, { recursive: true });
}
