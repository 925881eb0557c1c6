// The other commands as users call them, on few and on many real tools, and then on input that is past a limit.
import { spawn } from "node:child_process";
import { on } from "node:events";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout } from "node:timers/promises";
import { realTools } from "./support/corpus.js";
import { OVERSIZED } from "./support/oversized.js";
import { installed } from "./support/peers.js";
import { CLI, measureProcess, medianUsage, NODE, NODE_MAJOR, usageColumns } from "./support/process.js";
import {
  editOneContract,
  importTools,
  inProject,
  link,
  REPOSITORY,
  remove,
  write,
} from "./support/project.js";
import { median, printTable } from "./support/table.js";

const SIZES = (process.env.BENCH_SIZES ?? "10,1000").split(",").filter(Boolean).map(Number);
const RUNS = Number(process.env.BENCH_RUNS ?? 3);
const HEAP_CAP_MEGABYTES = 256;
const TIME_CAP_SECONDS = 10;

const TSCONFIG = {
  compilerOptions: {
    target: "es2023",
    module: "nodenext",
    types: ["node"],
    strict: true,
    skipLibCheck: true,
    noEmit: true,
  },
  include: ["generated", "executors"],
};

interface Timed {
  title: string;
  args: string[];
  before?(root: string): void;
}

const commandsFor = (tool: string): Timed[] => [
  { title: "node alone", args: ["--eval", "0"] },
  { title: "--help", args: [CLI, "--help"] },
  { title: "import", args: [CLI, "import", "tools.json"], before: (root) => remove(root, ["contracts"]) },
  { title: "generate, nothing changed", args: [CLI, "generate"] },
  { title: "generate --check", args: [CLI, "generate", "--check"] },
  { title: "generate, one tool added", args: [CLI, "generate"], before: addOneContract },
  { title: "schema, one tool", args: [CLI, "schema", "--provider", "openai", tool] },
  { title: "schema, all tools", args: [CLI, "schema", "--provider", "openai"] },
  { title: "tsc", args: [installed("typescript/bin/tsc")] },
];

let added = 0;

function addOneContract(root: string): void {
  const name = `with_stub_${++added}`;
  const contract = {
    name,
    version: 1,
    purpose: "Need a stub.",
    idempotency: "read_only",
    input: { type: "object" },
  };
  write(root, `contracts/${name}.yaml`, JSON.stringify(contract));
}

/** From saving a contract to the end of the build that follows. */
async function watchSeconds(root: string): Promise<number> {
  const child = spawn(NODE, [CLI, "generate", "--watch"], { cwd: root, stdio: ["ignore", "ignore", "pipe"] });
  const builds = on(createInterface(child.stderr), "line", { signal: AbortSignal.timeout(300_000) });
  try {
    await builds.next();
    const times: number[] = [];
    for (let run = 0; run < RUNS; run++) {
      await setTimeout(1000);
      const start = performance.now();
      editOneContract(root);
      await builds.next();
      times.push((performance.now() - start) / 1000);
    }
    return median(times);
  } finally {
    child.kill();
  }
}

for (const size of SIZES) {
  await inProject(async (root) => {
    const tools = realTools(size);
    importTools(root, tools);
    for (const name of ["@types/node", "vitest"]) link(root, name, join(REPOSITORY, "node_modules", name));
    write(root, "tsconfig.json", JSON.stringify(TSCONFIG));
    measureProcess(root, [CLI, "generate"]);
    const rows = commandsFor(tools[0]?.name as string).map(({ title, args, before }) => {
      const runs = Array.from({ length: RUNS }, () => {
        before?.(root);
        return measureProcess(root, args);
      });
      return { Command: title, ...usageColumns(medianUsage(runs)) };
    });
    const watched = {
      Command: "generate --watch, after one edit",
      Seconds: (await watchSeconds(root)).toFixed(2),
    };
    printTable(`${size} tools, Node ${NODE_MAJOR}, median of ${RUNS}`, [...rows, watched]);
  });
}

const refusals: Record<string, string | number>[] = [];
for (const { title, files, args = ["generate"], says } of OVERSIZED) {
  await inProject((root) => {
    for (const [path, text] of Object.entries(files())) write(root, path, text);
    const command = [`--max-old-space-size=${HEAP_CAP_MEGABYTES}`, CLI, ...args, "--format", "json"];
    try {
      const { stdout, stderr, ...usage } = measureProcess(
        root,
        command,
        [says ? 2 : 1],
        TIME_CAP_SECONDS * 1000,
      );
      if (says && !stderr.includes(says)) throw new Error(stderr);
      const codes = new Set(
        says ? ["a usage error"] : JSON.parse(stdout).map(({ code }: { code: string }) => code),
      );
      refusals.push({ Input: title, "Refused with": [...codes].join(", "), ...usageColumns(usage) });
    } catch (error) {
      console.error(`${title}: ${(error as Error).message.slice(0, 500)}`);
      refusals.push({
        Input: title,
        "Refused with": "NOT REFUSED",
        Seconds: "",
        "CPU seconds": "",
        "Peak MB": "",
      });
      process.exitCode = 1;
    }
  });
}
printTable(`Past a limit, with a heap of ${HEAP_CAP_MEGABYTES} MB and ${TIME_CAP_SECONDS} seconds`, refusals);
