import { isObject } from "../../runtime/core/json.js";

/** `String` for a source's value of any type. `String` itself throws for a mapping that has the key `toString`. */
export function asText(value: unknown): string {
  if (Array.isArray(value)) return value.map(asText).join();
  return isObject(value) ? JSON.stringify(value) : String(value);
}
