// Whole processes. Lint should take no longer than a cold `generate` of 1,000 tools, and for ten times the tools at
// most 15 times that, also when they are near copies of each other.
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { type ListedTool, realTools } from "./support/corpus.js";
import { CLI, measureProcess, medianUsage, type Usage } from "./support/process.js";
import { printTable } from "./support/table.js";

const SIZES = (process.env.BENCH_SIZES ?? "1000,10000").split(",").map(Number);
const RUNS = Number(process.env.BENCH_RUNS ?? 3);
const BUILD_OUTPUT = ["generated", "executors", "node_modules"];

function nearCopies(count: number): ListedTool[] {
  return Array.from({ length: count }, (_, index) => ({
    name: `get_order_${index}`,
    description: `Read one order with its items and payments from warehouse ${index}.`,
    inputSchema: {
      type: "object",
      properties: { order_id: { type: "string", description: "Id of the order." } },
    },
  }));
}

function measure(root: string, args: string[], allowed = [0]): Usage {
  const runs = Array.from({ length: RUNS }, () => {
    for (const folder of BUILD_OUTPUT) rmSync(join(root, folder), { recursive: true, force: true });
    return measureProcess(root, [CLI, ...args], allowed);
  });
  return medianUsage(runs);
}

const results: [job: string, tools: number, usage: Usage][] = [];
for (const size of SIZES) {
  const root = mkdtempSync(join(tmpdir(), "toolc-bench-"));
  try {
    writeFileSync(join(root, "tools.json"), JSON.stringify({ tools: realTools(size) }));
    writeFileSync(join(root, "copies.json"), JSON.stringify({ tools: nearCopies(size) }));
    writeFileSync(join(root, "toolc.yaml"), "lint: { rules: { write-marked-read-only: warning } }");
    // A few real tools are malformed, which is an error.
    measureProcess(root, [CLI, "import", "tools.json"], [0, 1]);
    if (results.length === 0) results.push(["generate, cold", size, measure(root, ["generate"])]);
    results.push(
      ["lint, contracts", size, measure(root, ["lint"])],
      ["lint, tool list", size, measure(root, ["lint", "tools.json"], [0, 1])],
      ["lint, near copies", size, measure(root, ["lint", "copies.json"])],
    );
  } finally {
    rmSync(root, { recursive: true, force: true });
  }
}

const baseline = results[0]?.[2].seconds ?? Number.NaN;
printTable(
  `Node 24, median of ${RUNS}`,
  results.map(([job, tools, { seconds, cpuSeconds, peakMegabytes }]) => ({
    Job: job,
    Tools: tools,
    Seconds: seconds.toFixed(2),
    "CPU seconds": cpuSeconds.toFixed(2),
    "Peak MB": Math.round(peakMegabytes),
    "Against generate": `${(seconds / baseline).toFixed(2)}x`,
  })),
);
