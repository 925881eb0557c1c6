import { defineCommand } from "../command.js";
import { FORMAT_OPTION } from "../report.js";

export const command = defineCommand({
  options: (parser) =>
    parser
      .positional("bundles", {
        type: "string",
        array: true,
        describe: "Bundles, or folders of them; the project's `replays` folder if none is named",
      })
      .option("format", { ...FORMAT_OPTION, choices: ["text", "json"] as const, describe: "How to print" }),

  async run({ bundles = [], format }) {
    const { replayBundles } = await import("../replay/replay-bundles.js");
    return replayBundles(bundles, format);
  },
});
