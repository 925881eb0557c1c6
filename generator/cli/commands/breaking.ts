import { count } from "../../diagnostics/print.js";
import { defineCommand } from "../command.js";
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
      .option("format", FORMAT_OPTION),

  async run({ against, format }) {
    const { breaking } = await import("../../compile/breaking.js");
    const { diagnostics, tools } = await breaking({ against });
    const verdict = diagnostics.length === 0 ? ": nothing breaks" : "";
    return report(diagnostics, format, [`Compared ${count(tools.length, "released tool")}${verdict}.`]);
  },
});
