import manifest from "../../package.json" with { type: "json" };
import type { Diagnostic } from "./diagnostic.js";
import { printable, withRemedy } from "./print.js";
import { printJson } from "./visible.js";

/** Workflow commands, which GitHub Actions shows beside the lines of a pull request. */
export function formatGithub(diagnostics: readonly Diagnostic[]): string {
  const lines = diagnostics.map((diagnostic) => {
    const { severity, file, line, column, code } = diagnostic;
    const place = `file=${printable(file).replace(/[%:,]/g, encodeURIComponent)},line=${line},col=${column}`;
    return `::${severity} ${place},title=${code}::${printable(wholeText(diagnostic)).replaceAll("%", "%25")}\n`;
  });
  return lines.join("");
}

/** SARIF 2.1.0, for code scanning services and editors. */
export function formatSarif(diagnostics: readonly Diagnostic[]): string {
  const codes = [...new Set(diagnostics.map(({ code }) => code))].sort();
  const rules = codes.map((id) => ({ id, shortDescription: { text: id.replaceAll("-", " ") } }));
  const results = diagnostics.map((diagnostic) => ({
    ruleId: diagnostic.code,
    ruleIndex: codes.indexOf(diagnostic.code),
    level: diagnostic.severity,
    message: { text: wholeText(diagnostic) },
    locations: [
      {
        physicalLocation: {
          artifactLocation: { uri: diagnostic.file.split("/").map(encodeURIComponent).join("/") },
          region: { startLine: diagnostic.line, startColumn: diagnostic.column },
        },
      },
    ],
  }));
  const driver = { name: "toolc", version: manifest.version, rules };
  const log = {
    $schema: "https://json.schemastore.org/sarif-2.1.0.json",
    version: "2.1.0",
    runs: [{ tool: { driver }, columnKind: "utf16CodeUnits", results }],
  };
  return printJson(log);
}

function wholeText({ message, witness, ...words }: Diagnostic): string {
  const example = witness === undefined ? "" : ` For example: ${JSON.stringify(witness)}.`;
  return withRemedy({ ...words, message: message + example });
}
