// Whole processes, with no cache on the disk, as in CI: `breaking` against git, beside a cold `generate`.
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { type ListedTool, realTools } from "./support/corpus.js";
import { CLI, measureProcess, medianUsage, type Usage } from "./support/process.js";
import { printTable } from "./support/table.js";

const SIZES = (process.env.BENCH_SIZES ?? "10,1000").split(",").map(Number);
const RUNS = Number(process.env.BENCH_RUNS ?? 5);

type Edit = (tool: ListedTool, index: number) => ListedTool;

function withField(tool: ListedTool, isRequired: boolean): ListedTool {
  const { properties, required } = tool.inputSchema as { properties?: object; required?: string[] };
  const inputSchema = {
    ...tool.inputSchema,
    properties: { ...properties, added_field: { type: "string" } },
    required: [...(required ?? []), ...(isRequired ? ["added_field"] : [])],
  };
  return { ...tool, inputSchema };
}

const EDITS: [name: string, edit: Edit][] = [
  ["one tool in a hundred broken", (tool, index) => (index % 100 === 0 ? withField(tool, true) : tool)],
  ["every tool edited, none broken", (tool) => withField(tool, false)],
  ["every tool broken", (tool) => withField(tool, true)],
];

function importTools(root: string, tools: ListedTool[]): void {
  rmSync(join(root, "contracts"), { recursive: true, force: true });
  writeFileSync(join(root, "tools.json"), JSON.stringify({ tools }));
  measureProcess(root, [CLI, "import", "tools.json"], [0, 1]);
}

function release(root: string, tools: ListedTool[]): void {
  importTools(root, tools);
  const settings = [
    "-c",
    "user.name=Bench",
    "-c",
    "user.email=bench@example.com",
    "-c",
    "commit.gpgsign=false",
  ];
  for (const args of [["init"], ["add", "contracts"], ["commit", "-m", "Release"], ["gc"]])
    execFileSync("git", [...settings, ...args], { cwd: root, stdio: "pipe" });
}

for (const size of SIZES) {
  const root = mkdtempSync(join(tmpdir(), "toolc-bench-"));
  const cold = (args: string[]): Usage => {
    for (const folder of ["generated", "executors", ".toolc-cache"])
      rmSync(join(root, folder), { recursive: true, force: true });
    return measureProcess(root, [CLI, ...args], args[0] === "generate" ? [0] : [0, 1]);
  };
  try {
    const tools = realTools(size);
    release(root, tools);
    const rows = EDITS.map(([name, edit]) => {
      importTools(root, tools.map(edit));
      // In turns, so that a noisy moment falls on both alike.
      const rounds = Array.from({ length: RUNS }, () => [
        cold(["generate"]),
        cold(["breaking", "--against", "HEAD"]),
      ]);
      const [generate, breaking] = [0, 1].map((index) =>
        medianUsage(rounds.map((round) => round[index] as Usage)),
      ) as [Usage, Usage];
      return {
        Edit: name,
        "breaking, seconds": breaking.seconds.toFixed(2),
        "generate, seconds": generate.seconds.toFixed(2),
        "breaking, CPU seconds": breaking.cpuSeconds.toFixed(2),
        "generate, CPU seconds": generate.cpuSeconds.toFixed(2),
        "Time against generate": `${(breaking.seconds / generate.seconds).toFixed(2)}x`,
      };
    });
    printTable(`${size} tools, median of ${RUNS}`, rows);
  } finally {
    rmSync(root, { recursive: true, force: true });
  }
}
