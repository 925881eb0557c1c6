import type { Summary } from "./report.js";

export const percent = (share: number): string => `${(share * 100).toFixed(1)}%`;

/** The rows of the table of rates, for the terminal and the catalogue. */
export function describeRates({
  rates,
  repeat,
}: Pick<Summary, "rates"> & { repeat: number }): Record<"label" | "counts" | "rate" | "interval", string>[] {
  const rows = [
    ["Passed", rates.passed],
    ["Right tool", rates.rightTool],
    ["Right arguments", rates.rightArguments],
    ["Valid at the first try", rates.validFirstTry],
    ["Repaired", rates.repaired],
    ...(repeat > 1 ? [[`pass^${repeat}`, rates.passK] as const] : []),
  ] as const;
  return rows.map(([label, { count, of, rate, interval }]) => ({
    label,
    counts: `${count} of ${of}`,
    rate: rate === null ? "" : percent(rate),
    interval: interval ? `(${interval.map(percent).join(" to ")})` : "",
  }));
}
