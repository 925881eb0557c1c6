import { isDeepStrictEqual, types } from "node:util";
import { childOf, type Json, type Place } from "../../core/json.js";

/** A context may lead to a whole database client. */
const MAX_PARTS = 200_000;

const isEntry = (item: unknown): item is [unknown, unknown] =>
  Array.isArray(item) && item.length === 2 && typeof item[0] === "string";

/** State as JSON, in whatever form it was kept: a map, its entries or its JSON text all become an object. */
export function asData(state: unknown): Json {
  const open = new Set<object>();
  let parts = 0;
  const convert = (part: unknown): Json => {
    if (++parts > MAX_PARTS || part === undefined || typeof part === "function") return null;
    if (typeof part === "string") return /^[[{]/.test(part) ? parsed(part) : part;
    if (typeof part === "bigint" || typeof part === "symbol") return String(part);
    if (typeof part !== "object" || part === null) return part as Json;
    if (types.isDate(part)) return part.toJSON();
    if (ArrayBuffer.isView(part))
      return Buffer.from(part.buffer, part.byteOffset, part.byteLength).toString();
    if (open.has(part)) return null;
    open.add(part);
    try {
      return convertParts(part);
    } catch {
      // A context may hold a client whose getters throw.
      return null;
    } finally {
      open.delete(part);
    }
  };
  const parsed = (text: string): Json => {
    try {
      return convert(JSON.parse(text));
    } catch {
      return text;
    }
  };
  const convertParts = (part: object): Json => {
    const isCollection = Array.isArray(part) || types.isSet(part) || types.isMap(part);
    const items: unknown[] = isCollection ? [...(part as Iterable<unknown>)] : Object.entries(part);
    const isKeyed = items.length > 0 && items.every(isEntry) && new Map(items).size === items.length;
    if (isCollection && !isKeyed && !types.isMap(part)) return items.map(convert);
    return Object.fromEntries(
      (items as [unknown, unknown][]).map(([key, value]) => [
        typeof key === "string" ? key : JSON.stringify(convert(key)),
        convert(value),
      ]),
    );
  };
  return convert(state);
}

const DATE_TIME = /^\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d[\d.:+Z-]*$/i;
/** A number is taken for a time only this close to now. */
const NEAR_MS = 400 * 86_400_000;
/** Two runs in a row read the clock less than this apart. */
const DRIFT_MS = 60_000;

/** In milliseconds, if the value is a time as JSON or SQL writes it, or a count of seconds or milliseconds since 1970. */
export function timeOf(value: unknown): number | undefined {
  if (typeof value === "string") return DATE_TIME.test(value) ? Date.parse(value) : undefined;
  if (typeof value !== "number") return undefined;
  return [value, value * 1000].find((ms) => Math.abs(ms - Date.now()) < NEAR_MS);
}

export interface Change {
  place: Place;
  before: Json | undefined;
  after: Json | undefined;
}

function changesAt(place: Place, before: Json | undefined, after: Json | undefined): Change[] {
  if (isDeepStrictEqual(before, after)) return [];
  if (!before || !after || typeof before !== "object" || typeof after !== "object")
    return [{ place, before, after }];
  return [...new Set([...Object.keys(before), ...Object.keys(after)])]
    .map((key) => (Array.isArray(after) ? Number(key) : key))
    .flatMap((key) => changesAt([...place, key], childOf(before, key), childOf(after, key)));
}

/** Where two snapshots differ, as far as JSON shows it. */
export function changesBetween(before: unknown, after: unknown): Change[] {
  return changesAt([], asData(before), asData(after));
}

/** Such as `updated_at`, which a harmless repeat sets anew. */
export function isRestamp({ before, after }: Change): boolean {
  return Math.abs((timeOf(after) ?? Number.NaN) - (timeOf(before) ?? Number.NaN)) < DRIFT_MS;
}

/** Whether two snapshots differ in more than the clock has moved. */
export function differBeyondClock(before: unknown, after: unknown): boolean {
  if (isDeepStrictEqual(before, after)) return false;
  const changes = changesBetween(before, after);
  return changes.length === 0 || !changes.every(isRestamp);
}
