import { digest } from "./keys.js";
import type { Bodies, PinsRecord } from "./records.js";

/** The key of a record that is stored once under its hash. Ledgers hold these keys. */
export function sharedKey(body: Bodies["shared"]): string {
  return `shared:${digest(JSON.stringify(body))}`;
}

/** In order of tool, so that the same pins always have the same key. */
export function pinsRecord(versions: Iterable<readonly [tool: string, version: number]>): PinsRecord {
  return { versions: [...versions].sort(([a], [b]) => (a < b ? -1 : 1)) };
}
