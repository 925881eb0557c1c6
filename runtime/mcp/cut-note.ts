import type { Json, JsonObject } from "../gateway/api/index.js";
import { isListMark } from "../gateway/api/showing.js";

const NOTE_KEY = "_cut";
/** The note stays short, however many lists were cut. */
const MAX_NAMED = 3;

/**
 * A list of objects has no room for the mark at its end, and a list that is cut without a word would pass for the
 * whole. So the marks move to a key of the root, which the listed schema leaves open. Undefined where that cannot be.
 */
export function withCutsNoted(
  cut: Json,
  schema: JsonObject,
  fits: (value: Json) => boolean,
): JsonObject | undefined {
  if (schema.type !== "object" || !schema.properties || "additionalProperties" in schema) return undefined;
  const notes: string[] = [];
  const unmark = (value: Json, path: string): Json => {
    if (typeof value !== "object" || value === null) return value;
    if (!Array.isArray(value))
      return Object.fromEntries(
        Object.entries(value).map(([key, part]) => [key, unmark(part, `${path}.${key}`)]),
      );
    const last = value.at(-1);
    if (isListMark(last)) notes.push(`${path.slice(1)}: ${last}`);
    return (isListMark(last) ? value.slice(0, -1) : value).map((item, index) =>
      unmark(item, `${path}[${index}]`),
    );
  };
  const unmarked = unmark(cut, "") as JsonObject;
  if (!fits(unmarked) || NOTE_KEY in unmarked) return undefined;
  const more = notes.length > MAX_NAMED ? [`and ${notes.length - MAX_NAMED} more lists`] : [];
  return { ...unmarked, [NOTE_KEY]: [...notes.slice(0, MAX_NAMED), ...more].join("; ") };
}
