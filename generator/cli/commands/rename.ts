import { printable } from "../../diagnostics/print.js";
import { defineCommand } from "../command.js";
import { FORMAT_OPTION, report } from "../report.js";

export const command = defineCommand({
  options: (parser) =>
    parser
      .positional("old", { type: "string", demandOption: true, describe: "The tool's name" })
      .positional("new", { type: "string", demandOption: true, describe: "Its new name" })
      .option("format", FORMAT_OPTION),

  async run({ old, new: name, format }) {
    const { rename } = await import("../../rename/rename.js");
    const { ok, diagnostics, moved, changed } = await rename({ tool: old, to: name });
    const summary = [
      `Renamed ${old} to ${name}.`,
      ...moved.map(({ from, to }) => `  moved ${from} to ${to}`),
      ...changed.map((file) => `  updated ${file}`),
      `Next: ${diagnostics.length > 0 ? "check the places above, and " : ""}run \`npx toolc generate\`.`,
    ];
    return report(diagnostics, format, ok ? summary.map(printable) : ["Nothing was written."]);
  },
});
