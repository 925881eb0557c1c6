import { isObject, type Json, type JsonObject, type Place, setOwn } from "../core/json.js";
import type { Schema } from "../core/schema.js";
import { resolve, schemaOfItem, schemaOfKey } from "./schema-tree.js";
import type { Validator } from "./validator.js";

/**
 * Visits each part of a valid value with each schema that applies to it: a union and then its branch, a
 * reference and then its target. Answering `false` skips what is below. `place` is reused: copy it to keep it.
 */
export function walkValue(
  validator: Validator,
  value: Json,
  visit: (schema: Schema, value: Json, place: Place) => unknown,
): void {
  const place: (string | number)[] = [];
  const walk = (schema: Schema, part: Json): void => {
    if (visit(schema, part, place) === false) return;
    if (schema.kind === "ref" || schema.kind === "union") {
      const next =
        schema.kind === "ref" ? resolve(validator.document, schema) : validator.branchOf(schema, part);
      if (next) walk(next, part);
      return;
    }
    mapParts(schema, part, (childSchema, child, key) => {
      place.push(key);
      if (childSchema) walk(childSchema, child);
      place.pop();
      return child;
    });
  };
  walk(validator.document.root, value);
}

/**
 * Changes an array's items or an object's values, copying only if one changes. An undeclared key of a closed
 * object comes with no schema; answering undefined for a key removes it.
 */
export function mapParts(
  schema: Schema,
  value: Json,
  change: (schema: Schema | undefined, part: Json, key: string | number) => Json | undefined,
): Json {
  if (schema.kind === "array" && Array.isArray(value)) {
    const items = value.map((item, index) => change(schemaOfItem(schema, index), item, index) ?? null);
    return items.some((item, index) => item !== value[index]) ? items : value;
  }
  if (schema.kind !== "object" || !isObject(value)) return value;
  let copy: JsonObject | undefined;
  for (const key of Object.keys(value)) {
    const part = value[key] as Json;
    const changed = change(schemaOfKey(schema, key), part, key);
    if (changed === part) continue;
    copy ??= { ...value };
    if (changed === undefined) delete copy[key];
    else setOwn(copy, key, changed);
  }
  return copy ?? value;
}
