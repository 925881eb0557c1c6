import type { Json, JsonObject } from "../core/json.js";
import type { Property, Schema, SchemaDocument } from "../core/schema.js";
import { jsonEqual } from "./canonical.js";
import { propertyOf, resolve, someSchema } from "./schema-tree.js";
import type { Validator } from "./validator.js";
import { mapParts } from "./walk.js";

/** Fills a valid value's absent fields with their defaults, copying only what changes. */
export function applyDefaults(validator: Validator, value: Json): Json {
  return fill(validator, validator.document.root, value, []);
}

/**
 * The shortest value that `applyDefaults` takes to this one. It stays the same when the schema gains a field
 * with a default, and no two filled values share one.
 */
export function withoutDefaults(validator: Validator, filled: Json): Json {
  const shortest = strip(validator, validator.document.root, filled);
  // Without a key, a value may fit an earlier branch of a union, which has other defaults.
  return shortest === filled || jsonEqual(applyDefaults(validator, shortest), filled) ? shortest : filled;
}

function strip(validator: Validator, schema: Schema | undefined, value: Json): Json {
  if (!schema || typeof value !== "object" || value === null) return value;
  if (!holdsDefaults(validator.document, schema)) return value;
  const target = resolve(validator.document, schema);
  if (target.kind === "union") return strip(validator, validator.branchOf(target, value), value);
  return mapParts(target, value, (part, child, key) => {
    const property = target.kind === "object" ? propertyOf(target, key as string) : undefined;
    const fallback = property?.required ? undefined : property?.schema.default;
    const isDefault = fallback !== undefined && jsonEqual(fill(validator, part, fallback, []), child);
    return isDefault ? undefined : strip(validator, part, child);
  });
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
