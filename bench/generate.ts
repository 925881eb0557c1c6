// Whole processes, from no output on the disk. The peers write types and zod validators from the same
// schemas as one OpenAPI document; toolc also writes seven providers' schemas and the executor stubs.
import { mkdtempSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { type ListedTool, realTools } from "./support/corpus.js";
import { CLI, measureProcess, medianUsage, type Usage } from "./support/process.js";
import { printTable } from "./support/table.js";

const SIZES = (process.env.BENCH_SIZES ?? "10,100,1000").split(",").map(Number);
const RUNS = Number(process.env.BENCH_RUNS ?? 5);

const installed = (path: string): string => fileURLToPath(new URL(`node_modules/${path}`, import.meta.url));

interface Contender {
  name: string;
  args: string[];
  /** The folders that it writes. */
  output: string[];
  before?(root: string, run: number): void;
}

const CONTENDERS: Contender[] = [
  {
    name: "orval",
    args: [installed("orval/dist/bin/orval.mjs"), "--config", "orval.config.mjs"],
    output: ["orval"],
  },
  {
    name: "hey-api",
    args: [installed("@hey-api/openapi-ts/dist/run.mjs"), "--file", "hey.config.mjs", "--no-log-file"],
    output: ["hey"],
  },
  { name: "toolc", args: [CLI, "generate"], output: ["generated", "executors"] },
  { name: "toolc, after one edit", args: [CLI, "generate"], output: [], before: editOneContract },
];
const PEERS = 2;

function editOneContract(root: string, run: number): void {
  const file = join(
    root,
    "contracts",
    readdirSync(join(root, "contracts")).find((name) => name.startsWith("t0_")) ?? "",
    "v1.yaml",
  );
  writeFileSync(file, `${readFileSync(file, "utf8").replace(/^timeout:.*\n/m, "")}timeout: ${run + 1}s\n`);
}

function openApi(tools: ListedTool[]): object {
  const schemas: Record<string, unknown> = {};
  const content = (name: string, schema: object): object => {
    schemas[name] = schema;
    return { "application/json": { schema: { $ref: `#/components/schemas/${name}` } } };
  };
  const paths = tools.map(({ name, description, inputSchema, outputSchema }) => {
    const requestBody = { required: true, content: content(`${name}_input`, inputSchema) };
    const responses = {
      200: { description: "OK", content: outputSchema && content(`${name}_output`, outputSchema) },
    };
    return [`/${name}`, { post: { operationId: name, description, requestBody, responses } }];
  });
  return {
    openapi: "3.1.0",
    info: { title: "Tools", version: "1" },
    paths: Object.fromEntries(paths),
    components: { schemas },
  };
}

function prepare(root: string, size: number): void {
  // References inside a schema mean something else in an OpenAPI document, so those tools are left out.
  const tools = realTools(size, (tool) => !JSON.stringify(tool).includes('"$ref"'));
  const write = (file: string, value: object, prefix = ""): void =>
    writeFileSync(join(root, file), prefix + JSON.stringify(value));
  write("tools.json", { tools });
  write("openapi.json", openApi(tools));
  const orval = {
    input: { target: "./openapi.json", unsafeDisableValidation: true },
    output: { target: "./orval/zod.ts", schemas: "./orval/types", client: "zod" },
  };
  write("orval.config.mjs", { tools: orval }, "export default ");
  write(
    "hey.config.mjs",
    { input: "./openapi.json", output: "./hey", plugins: ["@hey-api/typescript", "zod"] },
    "export default ",
  );
  measureProcess(root, [CLI, "import", "tools.json"]);
}

function megabytesIn(root: string, folders: string[]): string {
  const files = folders.flatMap((folder) =>
    readdirSync(join(root, folder), { recursive: true, withFileTypes: true }),
  );
  const bytes = files.reduce(
    (sum, file) => sum + (file.isFile() ? statSync(join(file.parentPath, file.name)).size : 0),
    0,
  );
  return folders.length > 0 ? (bytes / 2 ** 20).toFixed(2) : "";
}

for (const size of SIZES) {
  const root = mkdtempSync(join(tmpdir(), "toolc-bench-"));
  try {
    prepare(root, size);
    // In turns, so that a noisy moment falls on all alike.
    const rounds = Array.from({ length: RUNS }, (_, run) =>
      CONTENDERS.map(({ args, output, before }) => {
        for (const folder of output) rmSync(join(root, folder), { recursive: true, force: true });
        before?.(root, run);
        return measureProcess(root, args);
      }),
    );
    const usages = CONTENDERS.map((_, index) => medianUsage(rounds.map((round) => round[index] as Usage)));
    const fastestPeer = Math.min(...usages.slice(0, PEERS).map(({ seconds }) => seconds));
    printTable(
      `${size} tools, Node 24, median of ${RUNS}`,
      CONTENDERS.map(({ name, output }, index) => {
        const { seconds, cpuSeconds, peakMegabytes } = usages[index] as Usage;
        return {
          Generator: name,
          Seconds: seconds.toFixed(2),
          "CPU seconds": cpuSeconds.toFixed(2),
          "Peak MB": Math.round(peakMegabytes),
          "Output MB": megabytesIn(root, output),
          "Speed against the faster peer": `${(fastestPeer / seconds).toFixed(2)}x`,
        };
      }),
    );
  } finally {
    rmSync(root, { recursive: true, force: true });
  }
}
