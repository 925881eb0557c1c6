import type { GenerateResult } from "../../compile/generate.js";
import { count } from "../../diagnostics/print.js";
import { defineCommand, EXIT } from "../command.js";
import { describeFailure } from "../failure.js";
import { startProgress } from "../progress.js";
import { FORMAT_OPTION, report } from "../report.js";

/** More stub files than this are counted, not listed. */
const MAX_LISTED = 12;

export const command = defineCommand({
  options: (parser) =>
    parser
      .option("check", {
        type: "boolean",
        describe: "Write nothing; fail if any file is changed, missing or left over",
      })
      .option("watch", { type: "boolean", describe: "Generate again whenever a contract changes" })
      .option("format", FORMAT_OPTION)
      .conflicts("check", "watch"),

  async run({ check = false, watch: shouldWatch, format }) {
    let progress = startProgress();
    const onProgress = (done: number, total: number): void => progress.update("Compiling tools", done, total);

    if (!shouldWatch) {
      const { generate } = await import("../../compile/generate.js");
      const result = await generate({ check, onProgress }).finally(progress.clear);
      return report(result.diagnostics, format, summarise(result, check));
    }

    const { watch } = await import("../../compile/watch.js");
    const finish = (print: () => void): void => {
      progress.clear();
      print();
      console.error("Watching for changes. Press Ctrl-C to stop.");
    };
    await watch({
      onProgress(done, total) {
        if (done === 0) progress = startProgress();
        onProgress(done, total);
      },
      onResult: (result) => finish(() => report(result.diagnostics, format, summarise(result, false))),
      onError: (error) => finish(() => console.error(describeFailure(error))),
    });
    return EXIT.clean;
  },
});

function summarise({ ok, tools, changes }: GenerateResult, check: boolean): string[] {
  if (!ok) return check ? [] : ["Nothing was written."];
  const compiled = `Compiled ${count(tools.length, "tool")}`;
  if (changes.length === 0) return [`${compiled}: everything is up to date.`];

  const generated = changes.filter(({ role }) => role === "generated");
  const removed = generated.filter(({ kind }) => kind === "leftover").length;
  const written = `wrote ${count(generated.length - removed, "generated file")}`;
  const stubs = changes.filter(({ role }) => role !== "generated");
  return [
    `${compiled}: ${written}${removed > 0 ? ` and removed ${removed}` : ""}.`,
    ...stubs
      .slice(0, MAX_LISTED)
      .map(({ file, kind }) => `  ${kind === "missing" ? "created" : "updated"} ${file}`),
    ...(stubs.length > MAX_LISTED ? [`  and ${stubs.length - MAX_LISTED} more`] : []),
  ];
}
