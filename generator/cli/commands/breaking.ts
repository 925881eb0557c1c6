import { formatMarkdown } from "../../breaking/markdown.js";
import { count } from "../../diagnostics/print.js";
import { defineCommand, EXIT } from "../command.js";
import { FORMAT_OPTION, report } from "../report.js";

export const command = defineCommand({
  options: (parser) =>
    parser
      .option("against", {
        type: "string",
        demandOption: true,
        requiresArg: true,
        describe: "What was released: a git revision, or the root of a copy of the project",
      })
      .option("format", { ...FORMAT_OPTION, choices: [...FORMAT_OPTION.choices, "markdown"] as const }),

  async run({ against, format }) {
    const { breaking } = await import("../../compile/breaking.js");
    const result = await breaking({ against });
    const { ok, diagnostics, tools } = result;
    if (format === "markdown") {
      process.stdout.write(formatMarkdown(result));
      return ok ? EXIT.clean : EXIT.errors;
    }
    const verdict = diagnostics.length === 0 ? ": nothing breaks" : "";
    return report(diagnostics, format, [`Compared ${count(tools.length, "released tool")}${verdict}.`]);
  },
});
