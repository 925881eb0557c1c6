import { isObject, type Json, type JsonObject, type Place } from "../../runtime/core/json.js";
import type { Schema } from "../../runtime/core/schema.js";
import type { WireChoice, WireTool } from "../../runtime/core/wire.js";

/** No contract can have this keyword, or a field of this name whose schema is a string. */
const MARK = "\0choices";

/** Lowering moves, wraps and renames fields, so those with `x-choices` carry a mark through it. */
export function choiceMark({ choices }: Schema): JsonObject | undefined {
  return choices === undefined ? undefined : { [MARK]: choices };
}

/** A lowered schema without its marks, and where they stood. */
export function locateChoices(marked: JsonObject): Pick<WireTool, "schema" | "choices"> {
  const choices: WireChoice[] = [];
  const unmark = (value: Json, at: Place): Json => {
    if (Array.isArray(value)) return value.map((item, index) => unmark(item, [...at, index]));
    if (!isObject(value)) return value;
    const { [MARK]: field, ...rest } = value;
    if (typeof field === "string") choices.push({ field, at });
    return Object.fromEntries(Object.entries(rest).map(([key, part]) => [key, unmark(part, [...at, key])]));
  };
  const schema = unmark(marked, []) as JsonObject;
  return choices.length > 0 ? { schema, choices } : { schema };
}
