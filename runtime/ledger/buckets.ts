import { groupBy } from "./group-by.js";
import { type Bucket, COUNTERS, type Counts } from "./records.js";

const HOUR_MS = 60 * 60_000;
const DAY_MS = 24 * HOUR_MS;
const FINEST_MS = 5 * 60_000;

/** Buckets widen with age, and all that are older than these are one. So a tool has about 200 at most. */
const WIDTHS = [
  { forMs: 3 * HOUR_MS, widthMs: FINEST_MS },
  { forMs: 3 * DAY_MS, widthMs: HOUR_MS },
  { forMs: 90 * DAY_MS, widthMs: DAY_MS },
];

/** Whether counts made now still belong in this bucket. */
export function isCurrent({ firstAt }: Bucket, now: number): boolean {
  return Math.floor(firstAt / FINEST_MS) === Math.floor(now / FINEST_MS);
}

/** Joins the buckets that fall in one span of time, at the width for their age. */
export function foldBuckets(buckets: readonly Bucket[], now: number): Bucket[] {
  const spans = groupBy(buckets, ({ firstAt, lastAt }) => {
    const width = WIDTHS.find(({ forMs }) => now - lastAt < forMs)?.widthMs;
    return width && `${width} ${Math.floor(firstAt / width)}`;
  });
  return Array.from(spans.values(), (span) => ({
    firstAt: Math.min(...span.map(({ firstAt }) => firstAt)),
    lastAt: Math.max(...span.map(({ lastAt }) => lastAt)),
    rows: joinRows(span.flatMap(({ rows }) => rows)),
  }));
}

function joinRows(rows: Bucket["rows"]): Bucket["rows"] {
  return Array.from(groupBy(rows, ({ version, hash }) => `${version} ${hash}`).values(), (same) => ({
    ...same[0],
    counts: Object.fromEntries(Object.entries(sum(same)).filter(([, count]) => count > 0)),
  }));
}

export function sum(rows: readonly { counts: Partial<Counts> }[] = []): Counts {
  const totalOf = (name: keyof Counts): number =>
    rows.reduce((total, { counts }) => total + (counts[name] ?? 0), 0);
  return Object.fromEntries(COUNTERS.map((name) => [name, totalOf(name)])) as Counts;
}
