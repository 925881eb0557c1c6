import { visible } from "./visible.js";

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
