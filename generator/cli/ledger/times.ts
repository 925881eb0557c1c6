import { UsageError } from "../../diagnostics/usage-error.js";

const UNIT_MS = { s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 };

const ISO_TIME = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?)(Z|[+-]\d\d:?\d\d)?)?$/;

/** In milliseconds. Undefined if it is not an age such as 30d. */
export function readAge(text: string): number | undefined {
  const [, amount, unit] = /^(\d{1,6})([smhd])$/.exec(text) ?? [];
  return unit ? Number(amount) * UNIT_MS[unit as keyof typeof UNIT_MS] : undefined;
}

/**
 * Reads an age or an ISO time. An age counts back from the ledger's clock, which the result is given.
 * A time without a zone is UTC, as are all that the commands print.
 */
export function readTime(option: string, text: string | undefined): (now: number) => number | undefined {
  if (text === undefined) return () => undefined;
  const age = readAge(text);
  if (age !== undefined) return (now) => now - age;
  const [, day, clock = "00:00", zone = "Z"] = ISO_TIME.exec(text) ?? [];
  const time = day ? Date.parse(`${day}T${clock}${zone}`) : Number.NaN;
  // `Date` takes 30 February for a day in March.
  if (day && !Number.isNaN(time) && new Date(day).toISOString().startsWith(day)) return () => time;
  throw new UsageError(
    `--${option} takes an age such as 30m, 2h or 7d, or a time such as 2027-01-31T09:00Z.`,
  );
}
