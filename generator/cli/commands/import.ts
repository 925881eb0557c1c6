import { posix } from "node:path";
import { listOf } from "../../../runtime/values/describe.js";
import { count } from "../../diagnostics/print.js";
import { printJson, visible } from "../../diagnostics/visible.js";
import type { ImportResult, OfferedTool } from "../../import/import.js";
import { MODULE } from "../../import/source.js";
import { defineCommand, EXIT } from "../command.js";
import { FORMAT_OPTION, listSteps, report } from "../report.js";

const SERVE = "Serve the tools over MCP: npx toolc serve";

/** Takes several values, each after the option or with commas between. */
const listOption = (describe: string) =>
  ({
    type: "string",
    array: true,
    nargs: 1,
    describe,
    coerce: (values: string[]): string[] =>
      values.flatMap((value) => value.split(",")).map((value) => value.trim()),
  }) as const;

export const command = defineCommand({
  options: (parser) =>
    parser
      .positional("source", {
        type: "string",
        describe:
          "An OpenAPI description, an MCP server's URL, an mcp.json, a list of tools, or a module (which is run). For a server on stdio, give its command after --",
      })
      .option("backend", { type: "string", requiresArg: true, describe: "The backend's name in toolc.yaml" })
      .option("only", listOption("Import these tools or operations"))
      .option("tag", listOption("Import those with any of these tags"))
      .option("context", listOption("Take these fields from the context, and hide them from the model"))
      .option("out", {
        type: "string",
        requiresArg: true,
        describe: "The folder to write to",
        defaultDescription: "contracts",
      })
      .option("writes", {
        choices: ["repeatable"] as const,
        requiresArg: true,
        describe: "Let every repeat of a write run: for servers of files, shells and browsers",
      })
      .option("list", { type: "boolean", describe: "Write nothing; list the tools that would be imported" })
      .option("check", {
        type: "boolean",
        describe: "Report what the sources have changed since they were imported",
      })
      .option("accept", { type: "boolean", describe: "With --check: do not report today's warnings again" })
      .option("format", FORMAT_OPTION)
      .implies("accept", "check")
      .conflicts("check", ["list", "only", "tag", "context", "out", "writes"]),

  async run({ source: file, "--": rest, tag: tags, list, check, accept, format, ...args }) {
    const { backend, only, context, out, writes } = args;
    const command = (rest as string[] | undefined)?.map(String);
    // Through `exit`, which ends any server or module that was started.
    for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => process.exit(EXIT.failure));
    const isModule = file !== undefined && MODULE.test(file);
    if (isModule) console.error(`Running ${visible(file)} to find its tools.`);
    if (check) {
      const { checkImports } = await import("../../import/check.js");
      const { diagnostics, tools } = await checkImports({ file, backend, accept });
      const verdict = diagnostics.length === 0 ? ": nothing has changed that matters to them" : "";
      return report(diagnostics, format, [
        `Compared ${count(tools.length, "tool")} with their sources${verdict}.`,
      ]);
    }
    const { importTools, listImportable } = await import("../../import/import.js");
    const options = { file, command, backend, only, tags, context, out, writes };
    if (list) {
      const { tools, diagnostics } = await listImportable(options);
      process.stdout.write(format === "json" ? printJson(tools) : tools.map(printTool).join(""));
      return diagnostics.length > 0 ? report(diagnostics, format, [], process.stderr) : EXIT.clean;
    }
    const result = await importTools(options);
    return report(result.diagnostics, format, [
      ...summarise(result),
      ...listSteps(await stepsAfter(result, isModule)),
    ]);
  },
});

function printTool({ name, request, tags, summary }: OfferedTool): string {
  const parts = [name, request, tags.length > 0 && `[${tags.join(", ")}]`, summary];
  return `${visible(parts.filter(Boolean).join("  "))}\n`;
}

async function stepsAfter({ written, backends }: ImportResult, isModule: boolean): Promise<string[]> {
  if (written.length === 0) return [];
  const read = "Read the contracts, and see what they lack: npx toolc lint";
  if (isModule) {
    const install = (await import("../../init/steps.js")).dependsOnToolc(".")
      ? []
      : ["The executors import toolc/wrap: add toolc to your dependencies."];
    return [...install, "Compile the contracts: npx toolc generate", SERVE, read];
  }
  if (Object.keys(backends).length === 0) return (await import("../../init/steps.js")).nextSteps(".", read);
  const variables = [...new Set(Object.values(backends).flat())];
  return [
    ...(variables.length > 0 ? [`Set ${listOf(variables, "and")} in the environment.`] : []),
    SERVE,
    read,
  ];
}

function summarise({ written, unchanged, backends, costs, diagnostics }: ImportResult): string[] {
  const [first] = written;
  const lines = [
    first
      ? `Imported ${count(written.length, "tool")} into ${posix.dirname(posix.dirname(first))}/.`
      : "Nothing was written.",
  ];
  const names = Object.keys(backends);
  if (names.length > 0)
    lines.push(`Their calls go to ${listOf(names, "and")}: see \`backends\` in toolc.yaml.`);
  lines.push(...costs);
  if (unchanged > 0) lines.push(`${count(unchanged, "tool")} had been imported already.`);
  if (first && diagnostics.some(({ code }) => code === "not-imported"))
    lines.push("The errors name the tools that were left out.");
  return lines;
}
