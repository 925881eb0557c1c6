import { count, printable } from "../../diagnostics/print.js";
import { defineCommand } from "../command.js";
import { FORMAT_OPTION, report } from "../report.js";

export const command = defineCommand({
  options: (parser) =>
    parser
      .option("out", {
        type: "string",
        requiresArg: true,
        describe: "The file to write",
        defaultDescription: "catalogue.html",
      })
      .option("title", {
        type: "string",
        requiresArg: true,
        describe: "The page's title",
        defaultDescription: "Tool catalogue",
      })
      .option("format", { ...FORMAT_OPTION, describe: "How to print errors" }),

  async run({ out, title, format }) {
    const { docs } = await import("../../catalogue/docs.js");
    const { ok, diagnostics, file, tools, findings } = await docs({ out, title });
    const summary = ok
      ? `The catalogue of ${count(tools, "tool")}, with ${count(findings, "finding")}, is in ${printable(file)}`
      : "Nothing was written.";
    return report(diagnostics, format, [summary]);
  },
});
