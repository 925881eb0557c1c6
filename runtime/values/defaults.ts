import type { Json, JsonObject } from "../core/json.js";
import type { Property, Schema, SchemaDocument } from "../core/schema.js";
import { resolve, someSchema } from "./schema-tree.js";
import type { Validator } from "./validator.js";
import { mapParts } from "./walk.js";

/** Fills a valid value's absent fields with their defaults, copying only what changes. */
export function applyDefaults(validator: Validator, value: Json): Json {
  return fill(validator, validator.document.root, value, []);
}

function fill(validator: Validator, schema: Schema | undefined, value: Json, filling: Property[]): Json {
  if (!schema || typeof value !== "object" || value === null) return value;
  if (!holdsDefaults(validator.document, schema)) return value;
  const target = resolve(validator.document, schema);
  if (target.kind === "union") return fill(validator, validator.branchOf(target, value), value, filling);

  let result = mapParts(target, value, (part, child) => fill(validator, part, child, filling));
  if (target.kind !== "object") return result;
  for (const property of target.properties) {
    const { name, schema: field } = property;
    // A default inside its own recursive type would otherwise be filled for ever.
    if (field.default === undefined || Object.hasOwn(value, name) || filling.includes(property)) continue;
    if (result === value) result = { ...(value as JsonObject) };
    (result as JsonObject)[name] =
      typeof field.default === "object"
        ? fill(validator, field, structuredClone(field.default), [...filling, property])
        : field.default;
  }
  return result;
}

const holders = new WeakMap<Schema, boolean>();

export function holdsDefaults(document: SchemaDocument, schema: Schema): boolean {
  let holds = holders.get(schema);
  if (holds === undefined) {
    holds = someSchema(document, schema, (node) => node !== schema && node.default !== undefined);
    holders.set(schema, holds);
  }
  return holds;
}
