/**
 * A JSON value with U+FFFD for each half of a surrogate pair that stands alone, in its strings and its keys.
 * Strict parsers refuse a whole message for one. A value without any is returned as it is.
 */
export function wellFormed<T>(value: T): T {
  return isWellFormed(value) ? value : (wellFormedCopy(value) as T);
}

function isWellFormed(value: unknown): boolean {
  if (typeof value === "string") return value.isWellFormed();
  if (typeof value !== "object" || value === null) return true;
  if (Array.isArray(value)) return value.every(isWellFormed);
  return Object.keys(value).every((key) => key.isWellFormed() && isWellFormed(Reflect.get(value, key)));
}

/** As `wellFormed`, but the result shares nothing with the value. */
export function wellFormedCopy(value: unknown): unknown {
  if (typeof value === "string") return value.toWellFormed();
  if (typeof value !== "object" || value === null) return value;
  if (Array.isArray(value)) return value.map(wellFormedCopy);
  const keys = Object.keys(value);
  if (!keys.every((key) => key.isWellFormed())) return wellFormedCopy(withKeysMended(value));
  const copy: Record<string, unknown> = { ...value };
  for (const key of keys) copy[key] = wellFormedCopy(copy[key]);
  return copy;
}

function withKeysMended(object: object): object {
  const taken = new Set(Object.keys(object));
  const entries = Object.entries(object).map(([key, part]) => {
    if (key.isWellFormed()) return [key, part];
    // Two keys that were cut inside different characters must not become one.
    let name = key.toWellFormed();
    while (taken.has(name)) name += `~${taken.size}`;
    taken.add(name);
    return [name, part];
  });
  return Object.fromEntries(entries);
}
