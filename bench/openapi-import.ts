// Each description of the corpus from an empty project to code that type-checks, as whole processes.
import { readdirSync, statSync } from "node:fs";
import { basename, join } from "node:path";
import { corpusDescriptions } from "../test/import/openapi/descriptions.js";
import { corpus } from "../test/support/corpus.js";
import { CLI, measureProcess } from "./support/process.js";
import { inProject, link, REPOSITORY, write } from "./support/project.js";
import { printTable } from "./support/table.js";

if (!corpus) {
  console.error("This benchmark needs real descriptions: set TOOLC_CORPUS.");
  process.exit(2);
}

const TSC = join(REPOSITORY, "node_modules/typescript/bin/tsc");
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

function megabytesIn(folder: string): string {
  const files = readdirSync(folder, { recursive: true, withFileTypes: true }).filter((entry) =>
    entry.isFile(),
  );
  return (
    files.reduce((sum, file) => sum + statSync(join(file.parentPath, file.name)).size, 0) /
    2 ** 20
  ).toFixed(1);
}

const rows: Record<string, string | number>[] = [];
for (const file of corpusDescriptions() as string[]) {
  await inProject((root) => {
    write(root, "tsconfig.json", JSON.stringify(TSCONFIG));
    for (const name of ["@types/node", "vitest"]) link(root, name, join(REPOSITORY, "node_modules", name));
    const toolc = (...args: string[]) => measureProcess(root, [CLI, ...args], [0, 1]);
    const listed = toolc("import", file, "--list");
    const imported = toolc("import", file, "--format", "json");
    const generated = toolc("generate", "--format", "json");
    const checked = measureProcess(root, [TSC, "--pretty", "false"], [0, 1, 2]);
    const tools: { strict?: boolean }[] = JSON.parse(toolc("schema", "--provider", "openai").stdout);
    const findings: { severity: string }[] = JSON.parse(imported.stdout);
    const faults = [...findings, ...JSON.parse(generated.stdout)].filter(
      ({ severity }) => severity === "error",
    );
    const typeErrors = checked.stdout.match(/error TS\d+/g)?.length ?? 0;
    if (faults.length + typeErrors > 0) process.exitCode = 1;
    rows.push({
      Description: basename(file),
      Operations: listed.stdout.match(/^\w+ +[A-Z]+ \//gm)?.length ?? 0,
      Compiled: tools.length,
      "Strict for OpenAI": tools.filter(({ strict }) => strict).length,
      Warnings: findings.filter(({ severity }) => severity === "warning").length,
      Errors: faults.length + typeErrors,
      "--list, CPU s": listed.cpuSeconds.toFixed(1),
      "import, CPU s": imported.cpuSeconds.toFixed(1),
      "generate, CPU s": generated.cpuSeconds.toFixed(1),
      "tsc, CPU s": checked.cpuSeconds.toFixed(1),
      "Contracts, MB": megabytesIn(join(root, "contracts")),
      "Generated, MB": megabytesIn(join(root, "generated")),
    });
  });
}
printTable("From a description to checked code", rows);
