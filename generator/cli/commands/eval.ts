import { statSync } from "node:fs";
import type { JsonObject } from "../../../runtime/core/json.js";
import type { ModelProvider } from "../../../runtime/providers/types.js";
import { jsonRows } from "../../diagnostics/print.js";
import { UsageError } from "../../diagnostics/usage-error.js";
import { printJson, visible } from "../../diagnostics/visible.js";
import { readSystem } from "../../eval/system.js";
import { defineCommand, EXIT } from "../command.js";
import { startProgress } from "../progress.js";
import { report } from "../report.js";

const text = (describe: string) => ({ type: "string", requiresArg: true, describe }) as const;
const number = (describe: string) => ({ type: "number", requiresArg: true, describe }) as const;

export const command = defineCommand({
  options: (parser) =>
    parser
      .positional("paths", {
        type: "string",
        array: true,
        describe: "Files of cases, or folders of them; evals/ and the contracts' examples if none is named",
      })
      .option("provider", {
        ...text("The API: openai, openai-chat, anthropic, gemini, gemini-interactions or bedrock"),
        demandOption: true,
      })
      .option("model", { ...text("The model's name"), demandOption: true })
      .option("base-url", text("The server, if not the provider's own"))
      .option("system", text("A file with the system prompt"))
      .option("params", text(`JSON to merge into each request, such as '{"temperature": 0}'`))
      .option("repeat", { ...number("How often to run each case"), default: 1 })
      .option("against", text("Compare with a git revision, or with the root of a copy of the project"))
      .option("min", text("Fail if a smaller share of the runs passes, such as 0.9"))
      .option("concurrency", { ...number("How many requests may be under way"), default: 4 })
      .option("cache", {
        type: "string",
        describe: "The folder of recorded answers; --no-cache asks anew",
        defaultDescription: ".toolc/answers",
      })
      .option("format", {
        choices: ["text", "json", "junit"] as const,
        default: "text" as const,
        describe: "How to print",
      }),

  async run({
    paths,
    provider,
    model,
    baseUrl,
    system,
    params,
    repeat,
    against,
    min,
    concurrency,
    cache,
    format,
  }) {
    if (cache === "" || (cache && statSync(cache, { throwIfNoEntry: false })?.isFile()))
      throw new UsageError("--cache must name a folder.");
    const { evaluate } = await import("../../eval/evaluate.js");
    const { describeOutage, describeReport, formatJunit } = await import("../../eval/print.js");
    const progress = startProgress();
    const result = await evaluate({
      ...{ paths, model, baseUrl, repeat, against, concurrency, cache },
      // As a number, an unset variable would be 0, and let every run pass.
      min: min === undefined ? undefined : Number(min.trim() || Number.NaN),
      provider: provider as ModelProvider,
      system: system === undefined ? undefined : readSystem(system),
      params: params === undefined ? undefined : parseParams(params),
      onProgress: (done, total) => progress.update("Asking", done, total),
    }).finally(progress.clear);

    const { ok, diagnostics, report: figures } = result;
    if (!figures)
      return format === "junit"
        ? report(diagnostics, "text", [], process.stderr)
        : report(diagnostics, format);
    if (format === "text")
      report(diagnostics, format, [...(diagnostics.length > 0 ? [""] : []), ...describeReport(figures)]);
    else {
      const json = { ok, ...figures, diagnostics: jsonRows(diagnostics) };
      process.stdout.write(format === "json" ? printJson(json) : formatJunit(figures));
      for (const line of describeOutage(figures)) console.error(visible(line));
    }
    return figures.unanswered > 0 ? EXIT.failure : ok ? EXIT.clean : EXIT.errors;
  },
});

function parseParams(json: string): JsonObject {
  try {
    return JSON.parse(json);
  } catch {
    throw new UsageError(`--params must be JSON, such as '{"temperature": 0}'.`);
  }
}
