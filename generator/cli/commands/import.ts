import { posix } from "node:path";
import { count } from "../../diagnostics/print.js";
import type { ImportResult } from "../../import/import.js";
import { defineCommand } from "../command.js";
import { FORMAT_OPTION, listSteps, report } from "../report.js";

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
      .option("format", FORMAT_OPTION),

  async run({ source, "--": rest, backend, only, tag, context, out, writes, format }) {
    const command = (rest as string[] | undefined)?.map(String);
    const { importTools } = await import("../../import/import.js");
    const result = await importTools({
      file: source,
      command,
      backend,
      only,
      tags: tag,
      context,
      out,
      writes,
    });
    const { nextSteps } = await import("../../init/steps.js");
    const steps =
      result.written.length > 0
        ? nextSteps(".", "Read the contracts, and see what they lack: npx toolc lint")
        : [];
    return report(result.diagnostics, format, [...summarise(result), ...listSteps(steps)]);
  },
});

function summarise({ written, unchanged, diagnostics }: ImportResult): string[] {
  const [first] = written;
  const lines = [
    first
      ? `Imported ${count(written.length, "tool")} into ${posix.dirname(posix.dirname(first))}/.`
      : "Nothing was written.",
  ];
  if (unchanged > 0) lines.push(`${count(unchanged, "tool")} had been imported already.`);
  if (first && diagnostics.some(({ code }) => code === "not-imported"))
    lines.push("The errors name the tools that were left out.");
  return lines;
}
