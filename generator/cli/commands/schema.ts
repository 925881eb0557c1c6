import { PROVIDERS, type Provider } from "../../../runtime/core/wire.js";
import { printJson } from "../../diagnostics/visible.js";
import { defineCommand } from "../command.js";
import { FORMAT_OPTION, report } from "../report.js";

export const command = defineCommand({
  options: (parser) =>
    parser
      .positional("tools", {
        type: "string",
        array: true,
        describe: "The tools to print; all if none is named",
      })
      .option("provider", { type: "string", demandOption: true, describe: `One of ${PROVIDERS.join(", ")}` })
      .option("format", { ...FORMAT_OPTION, describe: "How to print errors" }),

  async run({ provider, tools: names, format }) {
    const { providerTools } = await import("../../compile/provider-tools.js");
    const { tools, diagnostics } = await providerTools({
      provider: provider as Provider,
      tools: names?.length ? names : undefined,
    });
    if (tools === undefined && format !== "text") return report(diagnostics, format);
    if (tools !== undefined) process.stdout.write(printJson(tools));
    return report(diagnostics, "text", [], process.stderr);
  },
});
