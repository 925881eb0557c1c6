export type Json = null | boolean | number | string | Json[] | JsonObject;
export type JsonObject = { [key: string]: Json };
export type JsonType = "null" | "boolean" | "number" | "string" | "array" | "object";

/** The place of one value inside another: keys and array indexes, outermost first. */
export type Place = readonly (string | number)[];

export function isObject(value: Json | undefined): value is JsonObject;
export function isObject(value: unknown): value is Record<string, unknown>;
export function isObject(value: unknown): boolean {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

export function jsonType(value: Json): JsonType {
  if (value === null) return "null";
  return Array.isArray(value) ? "array" : (typeof value as JsonType);
}

/** Reads a key without reaching inherited ones such as `constructor`. */
export function getOwn<T>(object: Readonly<Record<string, T>>, key: string): T | undefined {
  return Object.hasOwn(object, key) ? object[key] : undefined;
}

/** Writes a key as data, even `__proto__`. */
export function setOwn<T>(object: Record<string, T>, key: string, value: T): void {
  if (key === "__proto__") {
    Object.defineProperty(object, key, { value, enumerable: true, writable: true, configurable: true });
  } else {
    object[key] = value;
  }
}

/** Extends a JSON pointer (RFC 6901). */
export function pointerTo(pointer: string, ...keys: Place): string {
  let result = pointer;
  for (const key of keys) result += `/${String(key).replaceAll("~", "~0").replaceAll("/", "~1")}`;
  return result;
}

export function pointerKeys(pointer: string): string[] {
  return pointer
    .split("/")
    .slice(1)
    .map((key) => key.replaceAll("~1", "/").replaceAll("~0", "~"));
}

export function childOf(value: Json | undefined, key: string | number): Json | undefined {
  if (Array.isArray(value)) return value[Number(key)];
  return isObject(value) ? getOwn(value, String(key)) : undefined;
}

export function partAt(value: Json | undefined, place: Place): Json | undefined {
  return place.reduce<Json | undefined>(childOf, value);
}

/** `{ ...record, ...changes }`, which on Node 20 takes half a microsecond for each member that it adds. */
export function updated<Base extends object, const Changes extends object>(
  record: Base,
  changes: Changes,
): Omit<Base, keyof Changes> & Changes {
  return Object.assign({}, record, changes);
}
