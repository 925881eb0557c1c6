/**
 * A JSON value with U+FFFD for each half of a surrogate pair that stands alone, in its strings and its keys.
 * Strict parsers refuse a whole message for one. A value without any is returned as it is.
 */
export function wellFormed<T>(value: T): T {
  return isWellFormed(value) ? value : (mended(value) as T);
}

function isWellFormed(value: unknown): boolean {
  if (typeof value === "string") return value.isWellFormed();
  if (typeof value !== "object" || value === null) return true;
  if (Array.isArray(value)) return value.every(isWellFormed);
  return Object.keys(value).every((key) => key.isWellFormed() && isWellFormed(Reflect.get(value, key)));
}

function mended(value: unknown): unknown {
  if (typeof value === "string") return value.toWellFormed();
  if (typeof value !== "object" || value === null) return value;
  if (Array.isArray(value)) return value.map(mended);
  const taken = new Set(Object.keys(value));
  const entries = Object.entries(value).map(([key, part]) => {
    if (key.isWellFormed()) return [key, mended(part)];
    // Two keys that were cut inside different characters must not become one.
    let name = key.toWellFormed();
    while (taken.has(name)) name += `~${taken.size}`;
    taken.add(name);
    return [name, mended(part)];
  });
  return Object.fromEntries(entries);
}
