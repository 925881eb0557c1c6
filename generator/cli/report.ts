import type { Diagnostic } from "../diagnostics/diagnostic.js";
import { hasErrors } from "../diagnostics/finding.js";
import { formatJson, formatText } from "../diagnostics/print.js";
import { formatGithub, formatSarif } from "../diagnostics/print-ci.js";
import { EXIT, type ExitCode } from "./command.js";

export const FORMAT_OPTION = {
  choices: ["text", "json", "github", "sarif"],
  default: "text",
  describe: "How to print diagnostics",
} as const;

type Format = (typeof FORMAT_OPTION.choices)[number];

const FOR_PROGRAMS = { json: formatJson, github: formatGithub, sarif: formatSarif };

/** Prints diagnostics and, in text only, a summary of what was done. Answers the exit code that they call for. */
export function report(
  diagnostics: readonly Diagnostic[],
  format: Format,
  summary: string[] = [],
  stream: NodeJS.WriteStream = process.stdout,
  asText = formatText,
): ExitCode {
  if (format === "text") {
    const text = asText(diagnostics, { color: stream.isTTY && stream.hasColors() });
    stream.write(text + summary.map((line) => `${line}\n`).join(""));
  } else {
    stream.write(FOR_PROGRAMS[format](diagnostics));
  }
  return hasErrors(diagnostics) ? EXIT.errors : EXIT.clean;
}

/** The lines of a summary that say what to do next. */
export function listSteps(steps: readonly string[]): string[] {
  return steps.length > 0 ? ["", "Next:", ...steps.map((step, index) => `  ${index + 1}. ${step}`)] : [];
}
