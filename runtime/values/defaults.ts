import { type Json, type JsonObject, setOwn } from "../core/json.js";
import type { ObjectSchema, Property, Schema, SchemaDocument } from "../core/schema.js";
import { jsonEqual } from "./canonical.js";
import { propertyOf, resolve, someSchema } from "./schema-tree.js";
import type { Validator } from "./validator.js";
import { mapParts } from "./walk.js";

/** How often one object or list is validated in the search for the defaults that fit. It keeps the cost linear. */
const MAX_TRIALS = 100;

/** A withholdable default that was filled in. `object` is a copy, so the default can be taken out again. */
interface Addition {
  object: JsonObject;
  key: string;
  value: Json;
}

interface Filling {
  validator: Validator;
  /** Those in place so far, in order of precedence. */
  additions: Addition[];
  /** The properties whose own default is being filled. */
  open: Property[];
}

/**
 * Fills a valid value's absent fields with their defaults, copying only what changes. The result is valid too:
 * a default that would break a rule is withheld, and of two that exclude each other the first declared is kept.
 */
export function applyDefaults(validator: Validator, value: Json): Json {
  return fill({ validator, additions: [], open: [] }, validator.document.root, value);
}

/**
 * A short value that `applyDefaults` takes to this one. It stays the same when the schema gains a field
 * with a default, and no two filled values share one.
 */
export function withoutDefaults(validator: Validator, filled: Json): Json {
  // Without a key, a value may get a default that the key excluded, or fit an earlier branch of a union.
  for (const stripsWithholdable of [true, false]) {
    const shorter = strip(validator, validator.document.root, filled, stripsWithholdable);
    if (shorter === filled || jsonEqual(applyDefaults(validator, shorter), filled)) return shorter;
  }
  return filled;
}

function strip(
  validator: Validator,
  schema: Schema | undefined,
  value: Json,
  stripsWithholdable: boolean,
): Json {
  if (!schema || typeof value !== "object" || value === null) return value;
  if (!holdsDefaults(validator.document, schema)) return value;
  const target = resolve(validator.document, schema);
  if (target.kind === "union")
    return strip(validator, validator.branchOf(target, value), value, stripsWithholdable);
  return mapParts(target, value, (part, child, key) => {
    const property = target.kind === "object" ? propertyOf(target, key as string) : undefined;
    const stays = property?.required || (property?.withholdable && !stripsWithholdable);
    const fallback = stays ? undefined : property?.schema.default;
    const isDefault =
      fallback !== undefined &&
      jsonEqual(fill({ validator, additions: [], open: [] }, part, fallback), child);
    return isDefault ? undefined : strip(validator, part, child, stripsWithholdable);
  });
}

function fill(filling: Filling, schema: Schema | undefined, value: Json): Json {
  if (!schema || typeof value !== "object" || value === null) return value;
  const { validator, additions } = filling;
  if (!holdsDefaults(validator.document, schema)) return value;
  const target = resolve(validator.document, schema);
  const start = additions.length;
  let result =
    target.kind === "union"
      ? fill(filling, validator.branchOf(target, value), value)
      : mapParts(target, value, (part, child) => fill(filling, part, child));
  if (target.kind === "object") result = addAbsent(filling, target, result as JsonObject);

  const { recheck } = target;
  if (recheck !== undefined && additions.length > start && !validator.accepts(result, recheck)) {
    const kept = keepWhatFits(additions.splice(start), () => validator.accepts(result, recheck));
    for (const addition of kept) additions.push(addition);
  }
  return result;
}

function addAbsent(filling: Filling, schema: ObjectSchema, given: JsonObject): JsonObject {
  const { additions, open } = filling;
  let object = given;
  for (const property of schema.properties) {
    const { name: key, schema: field } = property;
    // A default inside its own recursive type would otherwise be filled for ever.
    if (field.default === undefined || Object.hasOwn(given, key) || open.includes(property)) continue;
    if (object === given) object = { ...given };
    const start = additions.length;
    const value =
      typeof field.default === "object"
        ? fill({ ...filling, open: [...open, property] }, field, structuredClone(field.default))
        : field.default;
    setOwn(object, key, value);
    // Ahead of the defaults inside it, which are of no use without it.
    if (property.withholdable) additions.splice(start, 0, { object, key, value });
  }
  return object;
}

/** Takes all the additions out, which leaves a valid value, and puts back those that keep it valid. */
function keepWhatFits(additions: Addition[], isValid: () => boolean): Addition[] {
  const remove = (group: Addition[]): void => {
    for (const { object, key } of group) delete object[key];
  };
  let trials = 0;
  // By halves, since in a long list few are at fault.
  const refusedOf = (group: Addition[]): Addition[] => {
    if (trials++ >= MAX_TRIALS) return group;
    for (const { object, key, value } of group) setOwn(object, key, value);
    if (isValid()) return [];
    remove(group);
    const half = Math.ceil(group.length / 2);
    return group.length === 1 ? group : [...refusedOf(group.slice(0, half)), ...refusedOf(group.slice(half))];
  };

  remove(additions);
  let refused = additions;
  // One default may need a later one, so the refused are tried again while that helps.
  for (let before = Infinity; refused.length > 0 && refused.length < before; refused = refusedOf(refused))
    before = refused.length;
  return additions.filter(({ object, key }) => Object.hasOwn(object, key));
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
