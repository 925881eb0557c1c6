import { table } from "../../diagnostics/table.js";

export const timeOf = (ms: number): string => new Date(ms).toISOString().replace(/\.\d+/, "");

/** Labelled values in two columns, without those that are absent. */
export function fields(rows: readonly (readonly [label: string, value: string | undefined])[]): string[] {
  return table(rows.flatMap(([label, value]) => (value ? [[`${label}:`, value]] : [])));
}

export function signed({ by, at }: { by: string; at: number }, note: string | undefined): string {
  return `by ${by} at ${timeOf(at)}${note ? `: ${JSON.stringify(note)}` : ""}`;
}
