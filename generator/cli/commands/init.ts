import { defineCommand } from "../command.js";
import { FORMAT_OPTION, listSteps, report } from "../report.js";

export const command = defineCommand({
  options: (parser) => parser.option("format", FORMAT_OPTION),

  async run({ format }) {
    const { init } = await import("../../init/init.js");
    const { written, steps, diagnostics } = init(".");
    const done =
      written.length > 0
        ? written.map((file) => `Created ${file}`)
        : ["Nothing was written, and nothing replaced."];
    return report(diagnostics, format, [...done, ...listSteps(steps)]);
  },
});
