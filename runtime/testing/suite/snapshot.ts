import { isDeepStrictEqual, types } from "node:util";
import type { Json } from "../../core/json.js";
import { keysOf, leavesOf } from "../scenario/leaks.js";
import { ensure } from "./subject.js";

/** A snapshot whose copy shows nothing equals every other, so each "changes nothing" would pass. */
export function ensureVisible(snapshot: unknown, tool: string): void {
  ensure(
    snapshot !== undefined,
    `The snapshot of ${tool} is undefined. Return the state of its world, or null if it has none.`,
  );
  const parts = new Set([snapshot as unknown]);
  for (const part of parts) {
    if (typeof part !== "object" || part === null || ArrayBuffer.isView(part)) continue;
    const inner = part instanceof Map || part instanceof Set ? [...part.values()] : Object.values(part);
    const prototype = Object.getPrototypeOf(part);
    const isInstance = prototype !== null && Object.getPrototypeOf(prototype) !== null;
    ensure(
      !isInstance || inner.length > 0 || !isDeepStrictEqual(structuredClone(part), {}),
      () =>
        `The snapshot of ${tool} holds a ${part.constructor.name}, whose state is private. Return that state as plain data.`,
    );
    for (const value of inner) parts.add(value);
  }
}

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
    const data = convertParts(part);
    open.delete(part);
    return data;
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

/** Every text and number in a value, its keys included. */
export function textsOf(value: unknown): Set<string> {
  return new Set([...leavesOf(value), ...keysOf(value)].map(([text]) => text));
}

export function isIdField(key: string | number | undefined): boolean {
  return /(^|_)id$|Id$/.test(String(key));
}
