import { posix } from "node:path";
import { count } from "../../diagnostics/print.js";
import type { ImportResult } from "../../import/import.js";
import { defineCommand } from "../command.js";
import { FORMAT_OPTION, listSteps, report } from "../report.js";

export const command = defineCommand({
  options: (parser) =>
    parser
      .positional("file", {
        type: "string",
        demandOption: true,
        describe: "An MCP, OpenAI, Anthropic, Gemini or Bedrock tool list, as JSON or YAML",
      })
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

  async run({ file, out, writes, format }) {
    const { importTools } = await import("../../import/import.js");
    const result = await importTools({ file, out, writes });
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
