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
      .option("against", {
        type: "string",
        requiresArg: true,
        describe: "Mark what differs from a git revision, or from the root of a copy of the project",
      })
      .option("eval", {
        type: "string",
        requiresArg: true,
        describe: "Show the confusions in this file, which `toolc eval --format json` printed",
      })
      .option("format", { ...FORMAT_OPTION, describe: "How to print errors" }),

  async run({ out, title, against, eval: file, format }) {
    const { docs } = await import("../../catalogue/docs.js");
    const { ok, diagnostics, tools, findings, changes, ...page } = await docs({
      out,
      title,
      against,
      eval: file,
    });
    const changed = changes === undefined ? "" : ` and ${count(changes, "changed tool")}`;
    const summary = ok
      ? `The catalogue of ${count(tools, "tool")}, with ${count(findings, "finding")}${changed}, is in ${printable(page.file)}`
      : "Nothing was written.";
    return report(diagnostics, format, [summary]);
  },
});
