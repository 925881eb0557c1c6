import { spawnSync } from "node:child_process";
import { defineCommand, EXIT } from "../command.js";
import { FORMAT_OPTION, listSteps, report } from "../report.js";

const FIRST_RUN = "npm install --no-audit --no-fund && npm start";

export const command = defineCommand({
  options: (parser) =>
    parser
      .option("install", {
        type: "boolean",
        default: true,
        describe:
          "In a new package, install its dependencies and make a first call; --no-install only writes files",
      })
      .option("format", FORMAT_OPTION),

  async run({ install, format }) {
    const { init } = await import("../../init/init.js");
    const { written, steps, diagnostics, isReady } = await init(".");
    const done =
      written.length > 0
        ? written.map((file) => `Created ${file}`)
        : ["Nothing was written, and nothing replaced."];
    const code = report(diagnostics, format, done);

    // In a format for programs, standard output holds only the diagnostics.
    const output = format === "text" ? process.stdout : process.stderr;
    const run =
      isReady && install
        ? spawnSync(FIRST_RUN, { shell: true, stdio: ["ignore", output, "inherit"] })
        : undefined;
    const isLeft = isReady && run?.status !== 0;
    const left = isLeft ? ["Make a first call: npm install && npm start", ...steps] : steps;
    if (format === "text") report([], format, listSteps(left));
    return run && isLeft ? EXIT.failure : code;
  },
});
