import type { Diagnostic } from "../diagnostics/diagnostic.js";
import { compareText } from "../diagnostics/locate.js";
import { formatOne, formatTotal, printable } from "../diagnostics/print.js";
import { groupBy } from "../words/words.js";

/** More findings than this do not fit a screen. */
const MOST_UNSUMMED = 10;

/** As `formatText`, but a repeated finding is said once, and a long report starts with a count for each rule. */
export function formatFindings(
  diagnostics: readonly Diagnostic[],
  options: { color?: boolean } = {},
): string {
  if (diagnostics.length === 0) return "";
  // A finding in a list starts with its tool's name.
  const alike = groupBy(diagnostics, ({ code, severity, message, remedy, tools = [] }) =>
    [code, severity, message.replace(`${tools[0]}: `, ""), remedy].join("\n"),
  );
  const blocks = [...alike.values()].map(([first, ...others]) =>
    [formatOne(first as Diagnostic, options), ...others.map(formatRepeat)].join("\n"),
  );
  const summary = diagnostics.length > MOST_UNSUMMED ? [countByRule(diagnostics)] : [];
  return `${[...summary, ...blocks, formatTotal(diagnostics)].join("\n\n")}\n`;
}

function formatRepeat({ file, line, column, tools = [] }: Diagnostic): string {
  return printable(`  Also at ${file}:${line}:${column}${tools[0] ? `, in ${tools[0]}` : ""}`);
}

function countByRule(diagnostics: readonly Diagnostic[]): string {
  const groups = [...groupBy(diagnostics, ({ code, severity }) => `${severity.padEnd(7)}  ${code}`)];
  groups.sort(([a, some], [b, others]) => others.length - some.length || compareText(a, b));
  const width = String(groups[0]?.[1].length).length + 2;
  const rows = groups.map(([label, { length }]) => `${String(length).padStart(width)}  ${label}`);
  return ["By rule:", ...rows].join("\n");
}
