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

function summarise({ created, restored, proposed }: BumpResult): string[] {
  const written = restored.map((file) => `  wrote ${file} as it was released`);
  if (!created && written.length === 0) return ["Nothing was written."];
  if (!created)
    return [
      "The next version has been started already.",
      ...written,
      "Next: list its steps under `changes`, and run `npx toolc generate`.",
    ];
  return [
    `Started version ${created.version} in ${created.file}.`,
    ...written,
    proposed.length > 0
      ? `Next: check the ${count(proposed.length, "step")} proposed under \`changes\`, and run \`npx toolc generate\`.`
      : "Next: finish it, list any steps under `changes`, and run `npx toolc generate`.",
  ];
}
