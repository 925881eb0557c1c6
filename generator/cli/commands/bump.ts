import type { BumpResult } from "../../bump/bump.js";
import { count, printable } from "../../diagnostics/print.js";
import { defineCommand, EXIT } from "../command.js";
import { FORMAT_OPTION, report } from "../report.js";

export const command = defineCommand({
  options: (parser) =>
    parser
      .positional("tool", { type: "string", demandOption: true, describe: "The tool's name" })
      .option("against", {
        type: "string",
        requiresArg: true,
        describe:
          "A git revision or project root: restore the version released there, and move your edit to the new one",
      })
      .option("format", FORMAT_OPTION),

  async run({ tool, against, format }) {
    const { bump } = await import("../../bump/bump.js");
    const result = await bump({ tool, against });
    const code = report(result.diagnostics, format, summarise(result).map(printable));
    // Steps that are still to be written are the next job, not a failure of this one.
    return result.created ? EXIT.clean : code;
  },
});

function summarise({ created, restored: [released, ...copies], proposed }: BumpResult): string[] {
  if (!created) return ["Nothing was written."];
  if (!released) {
    return [
      `Started version ${created.version} in ${created.file}.`,
      "Next: edit it, list the steps under `changes`, and run `npx toolc generate`.",
    ];
  }
  return [
    `Moved your edit to version ${created.version} in ${created.file}, and restored ${released}.`,
    ...copies.map((file) => `  ${file} keeps a shared schema as it was released`),
    `Proposed ${count(proposed.length, "step")}. Next: check \`changes\`, and run \`npx toolc generate\`.`,
  ];
}
