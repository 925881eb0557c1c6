import { isObject, type Json, type JsonObject } from "../../../runtime/core/json.js";

const MAPS = ["properties", "patternProperties", "definitions", "$defs"];
const SCHEMAS = [
  "items",
  "prefixItems",
  "additionalItems",
  "additionalProperties",
  "propertyNames",
  "anyOf",
  "oneOf",
  "allOf",
];

/** Visits a JSON Schema and those that describe its parts, each with the keys that lead to it. */
export function forEachSubschema(
  schema: Json | undefined,
  visit: (schema: JsonObject, place: string[]) => void,
  place: string[] = [],
): void {
  if (!isObject(schema)) return;
  visit(schema, place);
  for (const keyword of [...MAPS, ...SCHEMAS]) {
    const held = schema[keyword];
    if (MAPS.includes(keyword) || Array.isArray(held)) {
      for (const [key, part] of Object.entries(held ?? {}))
        forEachSubschema(part, visit, [...place, keyword, key]);
    } else forEachSubschema(held, visit, [...place, keyword]);
  }
}
