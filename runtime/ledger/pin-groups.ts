import { groupBy } from "./group-by.js";
import type { Ledger, StoredRecord } from "./ledger.js";
import type { PinsRecord } from "./records.js";

const HOUR_MS = 60 * 60_000;

/** The conversations that have the same pins. */
export interface PinGroup extends PinsRecord {
  /** What finds them. */
  labels: string[];
  conversations: number;
  lastUsedAt: number;
}

type Labelled = Pick<StoredRecord, "label" | "updatedAt">;

/**
 * A conversation's label is the key of its pins. Repinning writes a conversation without using it, so it adds
 * the hour of the last use, which stays until the gateway next writes the record.
 */
export function repinnedLabel(pins: string, before: Labelled): string {
  return `${pins} ${Math.floor(readLabel(before).usedAt / HOUR_MS)}`;
}

function readLabel({ label, updatedAt }: Labelled): { pins: string; usedAt: number } {
  const [pins = "", hour] = label.split(" ");
  return { pins, usedAt: hour === undefined ? updatedAt : Number(hour) * HOUR_MS };
}

export async function readPinGroups(ledger: Ledger): Promise<PinGroup[]> {
  const tallies = (await ledger.tally("conversation")).filter(({ label }) => label !== "");
  if (tallies.length === 0) return [];
  const groups = groupBy(tallies, (tally) => readLabel(tally).pins);
  const { records } = await ledger.read([...groups.keys()]);
  return Array.from(groups.values(), (group, index) => ({
    versions: (records[index]?.body as PinsRecord | undefined)?.versions ?? [],
    labels: group.map(({ label }) => label),
    conversations: group.reduce((total, { count }) => total + count, 0),
    lastUsedAt: group.reduce((latest, tally) => Math.max(latest, readLabel(tally).usedAt), 0),
  }));
}
