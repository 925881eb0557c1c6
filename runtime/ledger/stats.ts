import { sum } from "./buckets.js";
import { groupBy } from "./group-by.js";
import type { Ledger } from "./ledger.js";
import { readPinGroups } from "./pin-groups.js";
import type { Bucket, Counts, CountsRecord } from "./records.js";

/**
 * `calls` counts new deliveries; `invalid`, those with a syntax or schema error; `refused`, those that a
 * business rule refused; `duplicates`, writes that did not run because they already had; `undeployed`, calls
 * that a process refused because it lacks their version.
 */
export interface ToolStats extends Counts {
  tool: string;
  version: number;
  /** The same counts for each contract that had this version, oldest first. `null`: its hash was not recorded. */
  hashes: (Counts & { hash: string | null })[];
  /** The end of the latest bucket with an `undeployed` call. */
  lastUndeployedAt?: number | undefined;
}

export interface PinnedVersion {
  tool: string;
  version: number;
  conversations: number;
  /** When one of them last changed; right to within a day. */
  lastUsedAt: number;
}

export interface CountedCalls {
  tools: ToolStats[];
  /** Given a `since`: when the counts start, which is earlier where a bucket straddles it. */
  countedFrom?: number | undefined;
}

export async function readStats(
  ledger: Ledger,
  since?: number,
): Promise<CountedCalls & { pinned: PinnedVersion[] }> {
  const [counted, pinned] = await Promise.all([readCounts(ledger, since), readPinned(ledger)]);
  return { ...counted, pinned };
}

export async function readCounts(ledger: Ledger, since?: number): Promise<CountedCalls> {
  const { records } = await ledger.scan({ kind: "counts" });
  const buckets = records
    .flatMap(({ body }) => bucketsOf(body as CountsRecord))
    .filter(({ lastAt }) => since === undefined || lastAt >= since)
    .sort((a, b) => a.lastAt - b.lastAt);
  const rows = buckets.flatMap(({ tool, lastAt, rows }) => rows.map((row) => ({ ...row, tool, lastAt })));
  const tools = byToolAndVersion(rows).map((same) => ({
    tool: same[0].tool,
    version: same[0].version,
    ...sum(same),
    hashes: Array.from(
      groupBy(same, ({ hash }) => hash ?? null),
      ([hash, rows]) => ({ hash, ...sum(rows) }),
    ),
    lastUndeployedAt: same.findLast(({ counts }) => counts.undeployed)?.lastAt,
  }));
  return {
    tools,
    countedFrom: since && buckets.reduce((from, { firstAt }) => Math.min(from, firstAt), since),
  };
}

function bucketsOf({ tool, buckets = [], versions = {} }: CountsRecord): (Bucket & { tool: string })[] {
  const rows = Object.entries(versions).map(([version, counts]) => ({ version: Number(version), counts }));
  return [{ firstAt: 0, lastAt: 0, rows }, ...buckets].map((bucket) => ({ ...bucket, tool }));
}

export async function readPinned(ledger: Ledger): Promise<PinnedVersion[]> {
  const rows = (await readPinGroups(ledger)).flatMap(({ versions, conversations, lastUsedAt }) =>
    versions.map(([tool, version]) => ({ tool, version, conversations, lastUsedAt })),
  );
  return byToolAndVersion(rows).map((same) => ({
    ...same[0],
    conversations: same.reduce((total, { conversations }) => total + conversations, 0),
    lastUsedAt: same.reduce((latest, { lastUsedAt }) => Math.max(latest, lastUsedAt), 0),
  }));
}

function byToolAndVersion<Row extends { tool: string; version: number }>(
  rows: readonly Row[],
): [Row, ...Row[]][] {
  return [...groupBy(rows, ({ tool, version }) => `${version} ${tool}`).values()].sort(([a], [b]) =>
    a.tool === b.tool ? a.version - b.version : a.tool < b.tool ? -1 : 1,
  );
}
