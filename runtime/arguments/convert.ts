import { childOf, isObject, type Json, type JsonObject, jsonType, type Place } from "../core/json.js";
import type { ObjectSchema, Schema, UnionSchema } from "../core/schema.js";
import { jsonEqual } from "../values/canonical.js";
import { likelyBranches, namesAnother, spellsAlike } from "../values/likely-branches.js";
import { parseJson } from "../values/parse-json.js";
import {
  allowsType,
  alternatives,
  enumOf,
  isDecidedByType,
  propertyOf,
  resolve,
  schemaOfKey,
} from "../values/schema-tree.js";
import type { Validator } from "../values/validator.js";
import { mapParts } from "../values/walk.js";

const PLAIN_NUMBER = /^-?\d+(?:\.\d+)?$/;

/**
 * Reads again each string that fails as it is and has exactly one other reading: a number, a boolean, JSON
 * text of an object or array, or an enum member in another letter case. With `nullIsUnset`, an optional field
 * that is null and may not be is left out. Nothing else changes, and nothing becomes null. Copies only what
 * changes; the result is still to be validated.
 */
export function convert(validator: Validator, value: Json, maxDepth: number, nullIsUnset = false): Json {
  const { document } = validator;
  // Branches share their parts, and a recursive union would convert each part once for every path to it.
  const inUnions = new Map<UnionSchema, Map<Json, Json>>();
  const parsed = new Map<string, Json>();

  const read = (schema: Schema | undefined, part: Json): Json => {
    if (!schema || part === null || (typeof part !== "string" && typeof part !== "object")) return part;
    const target = resolve(document, schema);
    if (target.kind !== "union") {
      if (typeof part === "string") return readText(target, part);
      const given = target.kind === "object" ? withoutNulls(part, (key) => isUnset(target, key)) : part;
      return mapParts(target, given, read);
    }
    if (isDecidedByType(target)) {
      return typeof part === "string" ? readText(target, part) : read(validator.branchOf(target, part), part);
    }
    const known = inUnions.get(target) ?? new Map<Json, Json>();
    inUnions.set(target, known);
    const result = known.get(part) ?? readUnion(target, part);
    known.set(part, result);
    return result;
  };

  const readUnion = (union: UnionSchema, part: Json): Json => {
    if (validator.branchOf(union, part)) return part;
    const readings = typeof part === "string" ? readingsOf(union, part) : readBranches(union, part);
    const [only, ...others] = readings.filter(
      (reading) => reading !== part && validator.branchOf(union, reading),
    );
    // With no reading that passes, the likeliest leaves the fewest faults to report.
    if (only === undefined) return readings[0] ?? part;
    return others.every((other) => jsonEqual(other, only)) ? only : part;
  };

  const readBranches = (union: UnionSchema, part: Json): Json[] => {
    const telling = withoutNulls(part, () => true);
    return likelyBranches(document, union, telling)
      .filter((branch, rank) => rank === 0 || !namesAnother(document, branch, telling))
      .map((branch) =>
        read(
          branch,
          withoutNulls(part, (key) => belongsToAnother(union, branch, key)),
        ),
      );
  };

  const withoutNulls = (part: Json, isLeftOut: (key: string) => boolean): Json => {
    if (!nullIsUnset || !isObject(part)) return part;
    const entries = Object.entries(part);
    const kept = entries.filter(([key, field]) => field !== null || !isLeftOut(key));
    return kept.length < entries.length ? (Object.fromEntries(kept) as JsonObject) : part;
  };

  const isUnset = (object: ObjectSchema, key: string): boolean => {
    const property = propertyOf(object, key);
    return property !== undefined && !property.required && !allowsType(document, property.schema, "null");
  };

  const belongsToAnother = (union: UnionSchema, branch: Schema, key: string): boolean =>
    !alternatives(document, branch).some((form) => form.kind === "object" && schemaOfKey(form, key)) &&
    alternatives(document, union).some((form) => form.kind === "object" && propertyOf(form, key));

  const readText = (schema: Schema, text: string): Json => {
    const [only, another] = readingsOf(schema, text);
    return only === undefined || another !== undefined ? text : only;
  };

  const readingsOf = (schema: Schema, text: string): Json[] => {
    const forms = alternatives(document, schema);
    const members = forms.flatMap((form) => enumOf(form) ?? []);
    if (members.includes(text)) return [];
    const readings = members.filter((member) => spellsAlike(member, text));
    // Where free text is allowed, the text was meant as text, even if it breaks a bound.
    if (forms.some((form) => form.kind === "any" || (form.kind === "string" && !form.enum))) return readings;
    const meaning = parsed.get(text) ?? meaningOf(text, maxDepth);
    parsed.set(text, meaning);
    const fits = meaning !== text && forms.some(({ kind }) => kind === jsonType(meaning));
    return fits ? [...readings, read(schema, meaning)] : readings;
  };

  return read(document.root, value);
}

/** What a text says as JSON, or else the text itself. */
function meaningOf(text: string, maxDepth: number): Json {
  const parsed = parseJson(text, maxDepth);
  if (parsed.fault || parsed.value === null || typeof parsed.value === "string") return text;
  const isExact =
    typeof parsed.value === "object" || String(parsed.value) === text || PLAIN_NUMBER.test(text);
  return isExact ? parsed.value : text;
}

/** The places of the strings that `convert` replaced, and of the nulls that it left out. */
export function convertedPlaces(before: Json, after: Json, place: Place = []): Place[] {
  if (before === after) return [];
  if (typeof before !== "object" || before === null) return [place];
  const keys = Array.isArray(before) ? [...before.keys()] : Object.keys(before);
  return keys.flatMap((key) =>
    convertedPlaces(childOf(before, key) as Json, childOf(after, key) as Json, [...place, key]),
  );
}
