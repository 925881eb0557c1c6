import type { Diagnostic, Finding, Position } from "./diagnostic.js";

export interface Locator {
  positionOf(finding: Finding): Position;
}

/** Gives findings their place in the text, in the order of the files, and each only once. */
export function toDiagnostics(reports: readonly (Finding | Diagnostic)[], locator: Locator): Diagnostic[] {
  const distinct = new Map<string, Diagnostic>();
  for (const report of reports) {
    const diagnostic = "at" in report ? locate(report, locator) : report;
    const { file, line, column, code, message } = diagnostic;
    distinct.set(JSON.stringify([file, line, column, code, message]), diagnostic);
  }
  return [...distinct.values()].sort(
    (a, b) =>
      compareText(a.file, b.file) ||
      a.line - b.line ||
      a.column - b.column ||
      compareText(a.code, b.code) ||
      compareText(a.message, b.message),
  );
}

function locate(finding: Finding, locator: Locator): Diagnostic {
  const { at, onKey: _onKey, offset: _offset, ...statement } = finding;
  return { ...statement, file: at.file, ...locator.positionOf(finding) };
}

/** Unlike `localeCompare`, the same on every machine. */
export function compareText(a: string, b: string): number {
  return Number(a > b) - Number(a < b);
}
