import { visible } from "../../diagnostics/visible.js";

const GAP = "  ";

/** Lines up cells in columns. */
export function table(rows: readonly (readonly (string | number)[])[]): string[] {
  const cells = rows.map((row) => row.map((cell) => visible(String(cell))));
  const widths: number[] = [];
  for (const row of cells) {
    for (const [column, cell] of row.entries()) widths[column] = Math.max(widths[column] ?? 0, cell.length);
  }
  return cells.map((row) =>
    row
      .map((cell, column) => cell.padEnd(widths[column] ?? 0))
      .join(GAP)
      .trimEnd(),
  );
}

/** The sections that have any lines, with a blank line between them. */
export function sections(...parts: readonly string[][]): string[] {
  return parts.flatMap((lines) => (lines.length > 0 ? ["", ...lines] : [])).slice(1);
}

export const timeOf = (ms: number): string => new Date(ms).toISOString().replace(/\.\d+/, "");

/** Labelled values in two columns, without those that are absent. */
export function fields(rows: readonly (readonly [label: string, value: string | undefined])[]): string[] {
  return table(rows.flatMap(([label, value]) => (value ? [[`${label}:`, value]] : [])));
}

export function signed({ by, at }: { by: string; at: number }, note: string | undefined): string {
  return `by ${by} at ${timeOf(at)}${note ? `: ${JSON.stringify(note)}` : ""}`;
}
