import { BASELINE_ACTIONS, PRESETS } from "../../config/lint-format.js";
import { count, printable } from "../../diagnostics/print.js";
import { UsageError } from "../../diagnostics/usage-error.js";
import { printJson } from "../../diagnostics/visible.js";
import type { CostReport } from "../../lint/cost.js";
import type { LintResult } from "../../lint/lint.js";
import { formatFindings } from "../../lint/print.js";
import { defineCommand, EXIT } from "../command.js";
import { FORMAT_OPTION, report } from "../report.js";

export const command = defineCommand({
  options: (parser) =>
    parser
      .positional("paths", {
        type: "string",
        array: true,
        describe: "Contracts, folders of them, or tool lists; the project if none is named",
      })
      .option("preset", { choices: PRESETS, describe: "Which rules are on; strict adds house style" })
      .option("baseline", {
        choices: BASELINE_ACTIONS,
        requiresArg: true,
        describe: "Record the findings as known, drop those that are fixed, or report them all",
      })
      .option("fix", { type: "boolean", describe: "Make the changes that cannot alter a valid call" })
      .option("max-warnings", {
        type: "number",
        requiresArg: true,
        describe: "Fail if there are more warnings",
      })
      .option("cost", {
        type: "boolean",
        describe: "Print the estimated tokens of each tool and set instead",
      })
      .option("explain", {
        type: "string",
        describe: "Print a rule's reason and examples, or list the rules",
      })
      .option("format", FORMAT_OPTION)
      .conflicts("cost", ["fix", "max-warnings", "baseline"])
      .conflicts("explain", ["fix", "max-warnings", "baseline", "cost"]),

  async run({ paths, preset, baseline, fix, maxWarnings = Number.MAX_SAFE_INTEGER, cost, explain, format }) {
    if (explain !== undefined) {
      const { explain: explainHere } = await import("../../lint/explain.js");
      const { text, diagnostics } = await explainHere(".", explain);
      process.stdout.write(text);
      return report(diagnostics, "text", [], process.stderr);
    }
    if (!Number.isInteger(maxWarnings) || maxWarnings < 0)
      throw new UsageError("--max-warnings takes a whole number, 0 or more.");
    const { lint, tokenCosts } = await import("../../lint/lint.js");
    if (cost) {
      if (format !== "text" && format !== "json") throw new UsageError("--cost prints text or json.");
      const { reports, diagnostics } = await tokenCosts({ paths });
      process.stdout.write(format === "json" ? printJson(reports) : reports.map(costTable).join("\n"));
      return report(diagnostics, "text", [], process.stderr);
    }

    const result = await lint({ paths, preset, baseline, fix });
    report(result.diagnostics, format, summarise(result, baseline), process.stdout, formatFindings);
    const fresh = result.baseline?.fresh;
    if (fresh)
      console.error(
        `toolc: ${count(fresh, "finding")} beyond the baseline. To accept that, run with --baseline write.`,
      );
    const warnings = result.diagnostics.filter(({ severity }) => severity === "warning").length;
    if (warnings <= maxWarnings) return result.ok ? EXIT.clean : EXIT.errors;
    console.error(`toolc: ${count(warnings, "warning")}, and --max-warnings allows ${maxWarnings}.`);
    return EXIT.errors;
  },
});

function summarise({ diagnostics, tools, fixed, fixable, baseline }: LintResult, action?: string): string[] {
  const lines = [
    `Linted ${count(tools, "tool")}${diagnostics.length === 0 ? `: no ${baseline ? "new " : ""}findings` : ""}.`,
  ];
  if (baseline?.known) lines.push(`The baseline lets ${count(baseline.known, "fault")} pass.`);
  if (baseline?.stale) {
    const stale = count(baseline.stale, "fixed fault");
    lines.push(
      action ? `Dropped ${stale} from it.` : `\`toolc lint --baseline prune\` drops ${stale} from it.`,
    );
  }
  if (action === "prune" && !baseline && diagnostics.length === 0)
    lines.push("There is no baseline to prune.");
  const isBroken = diagnostics.some(({ severity, tools }) => severity === "error" && tools.length === 0);
  if (isBroken && (action === "write" || action === "prune"))
    lines.push("A baseline is not written while a file or a rule is broken.");
  if (fixed > 0) lines.push(`Fixed ${count(fixed, "place")}.`);
  if (fixable > 0) lines.push(`With --fix, toolc mends ${count(fixable, "place")}.`);
  if (tools > 0 && diagnostics.length > 0)
    lines.push("`toolc lint --explain <rule>` gives a rule's reason and examples.");
  return lines;
}

function costTable({ source, budget, tools, sets }: CostReport): string {
  const columns = Object.keys(sets[0]?.tokens ?? {});
  const rows = [
    ["", ...columns],
    ...[
      ...tools,
      ...sets.map((set) => ({ ...set, name: `${set.name} (${count(set.tools.length, "tool")})` })),
    ].map(({ name, tokens }) => [printable(name), ...Object.values(tokens).map(String)]),
  ];
  const widths = ["", ...columns].map((_, index) =>
    rows.reduce((most, row) => Math.max(most, row[index]?.length ?? 0), 0),
  );
  const lines = rows.map((row) =>
    row.map((cell, index) => cell[index === 0 ? "padEnd" : "padStart"](widths[index] as number)).join("  "),
  );
  const title = `Estimated tokens in ${printable(source)}. The budget is ${budget.tool} a tool and ${budget.set} a set.`;
  return `${title}\n\n${lines.join("\n")}\n`;
}
