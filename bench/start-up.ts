// From before the first import to the end of the first call, in a new process, on plain JavaScript. The zod
// definitions are those that orval writes for the same tools. toolc's call goes through the whole gateway;
// zod's is parsed, validated, run and printed.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import ts from "typescript";
import { installed, ORVAL, preparePeers, sharedTools } from "./support/peers.js";
import { CLI, measureProcess, NODE_MAJOR } from "./support/process.js";
import { importTools, inProject, link, write } from "./support/project.js";
import { median, printTable } from "./support/table.js";

const SIZE = Number(process.env.BENCH_TOOLS ?? 1000);
const RUNS = Number(process.env.BENCH_RUNS ?? 7);

const tools = sharedTools(SIZE);
const [{ name, inputSchema }] = tools as [(typeof tools)[0]];
const required = (inputSchema.required ?? []) as string[];
const input = Object.fromEntries(required.map((key) => [key, "text"]));

interface Scenario {
  title: string;
  /** Whether both sides import one module for each tool's executor. */
  executorFiles?: boolean;
  /** How many tools the model is shown before it calls one. */
  shown?: number;
}

const SCENARIOS: Scenario[] = [
  { title: "Import and first call" },
  { title: "With 20 tools' schemas for a model", shown: 20 },
  { title: "With every tool's schema for a model", shown: SIZE },
  { title: "With a file for each executor", executorFiles: true },
];

const timed = (body: string): string => `
  const start = performance.now();
  let calls = 0;
  const run = async () => ({ calls: ++calls });
  ${body}
  if (calls !== 1) throw new Error(result);
  console.log(performance.now() - start);`;

const IMPORT_EXECUTORS = 'await import("./executors/index.js");';

const withToolc = ({ executorFiles, shown }: Scenario): string =>
  timed(`
    const { createGateway, memoryLedger } = await import("toolc/runtime");
    const { tools } = await import("./generated/index.js");
    ${executorFiles ? IMPORT_EXECUTORS : ""}
    const names = Object.keys(tools);
    const executors = Object.fromEntries(names.map((name) => [name, { run }]));
    const gateway = createGateway({ tools, executors, authorize: () => "allow", ledger: memoryLedger() });
    const showing = ${shown ? `{ provider: "gemini", tools: names.slice(0, ${shown}) }` : "{}"};
    const task = await gateway.task({ conversation: "c", id: "t", principal: { id: "u" }, ...showing });
    ${shown ? "JSON.stringify(task.request);" : ""}
    const { result } = await task.call({ id: "1", name: "${name}", arguments: '${JSON.stringify(input)}' });`);

const withZod = ({ executorFiles, shown }: Scenario, called: string): string =>
  timed(`
    const { toJSONSchema } = await import("zod");
    const schemas = await import("./orval/zod.js");
    ${executorFiles ? IMPORT_EXECUTORS : ""}
    const inputs = Object.keys(schemas).filter((name) => name.endsWith("Body")).slice(0, ${shown ?? 0});
    JSON.stringify(inputs.map((name) => toJSONSchema(schemas[name], { io: "input", unrepresentable: "any" })));
    const result = JSON.stringify(await run(schemas.${called}.parse(JSON.parse('${JSON.stringify(input)}'))));`);

function transpile(root: string, folder: string): void {
  const compilerOptions = { target: ts.ScriptTarget.ES2023, module: ts.ModuleKind.ESNext };
  for (const file of readdirSync(join(root, folder), { recursive: true, encoding: "utf8" })) {
    if (!file.endsWith(".ts")) continue;
    const { outputText } = ts.transpileModule(readFileSync(join(root, folder, file), "utf8"), {
      compilerOptions,
    });
    write(root, join(folder, file.replace(/ts$/, "js")), outputText);
  }
}

await inProject((root) => {
  importTools(root, tools);
  write(root, "toolc.yaml", "rules: { gemini: { maxTools: 1000 } }\n");
  preparePeers(root, tools);
  link(root, "zod", installed("zod"));
  for (const args of [[CLI, "generate"], ORVAL]) measureProcess(root, args);
  for (const folder of ["generated", "executors", "orval"]) transpile(root, folder);
  const called = /export const (\w+Body) =/.exec(
    readFileSync(join(root, "orval/zod.ts"), "utf8"),
  )?.[1] as string;

  const rows = SCENARIOS.map((scenario) => {
    write(root, "with-toolc.js", withToolc(scenario));
    write(root, "with-zod.js", withZod(scenario, called));
    const milliseconds = (script: string): number => Number(measureProcess(root, [script]).stdout);
    const runs = Array.from({ length: RUNS }, () => ({
      zod: milliseconds("with-zod.js"),
      toolc: milliseconds("with-toolc.js"),
    }));
    const [zod, toolc] = [median(runs.map((run) => run.zod)), median(runs.map((run) => run.toolc))];
    return {
      Work: scenario.title,
      "zod, ms": zod.toFixed(0),
      "toolc, ms": toolc.toFixed(0),
      "Speed against zod": `${(zod / toolc).toFixed(1)}x`,
    };
  });
  printTable(`${SIZE} tools, Node ${NODE_MAJOR}, median of ${RUNS}`, rows);
});
