import { getOwn, isObject, type Json, type JsonObject } from "../../runtime/core/json.js";
import { below } from "../diagnostics/finding.js";
import { readPlain } from "../load/build-value.js";
import { KEYWORDS } from "../schema/keywords.js";
import { inJavaScriptSyntax } from "./foreign-pattern.js";
import { formats, types } from "./foreign-types.js";
import type { Keywords, Located } from "./tool-list.js";

const RENAMED: Record<string, string> = { ref: "$ref", defs: "$defs", "x-nullable": "nullable" };
const ANY_KEY = /^\^?(\.\*|\(\.\*\))\$?$/;
const NUMERIC = new Set<string | undefined>(["number", "positive", "count"]);

/** Rewrites one level of draft-03 to -07, OpenAPI 3.0 or Gemini's `Schema`, as any language writes it, in the terms of 2020-12. */
export function modernise({ value, at }: Located<JsonObject>): Keywords {
  const keywords: Keywords = new Map();
  for (const [written, held] of Object.entries(value)) {
    const camel = written.replace(/_([a-z]|$)/g, (_, letter: string) => letter.toUpperCase());
    const name =
      getOwn(RENAMED, written) ?? (KEYWORDS.has(camel) || camel === "propertyOrdering" ? camel : written);
    // SDKs that dump their models write null for every keyword that is not set, and Go's write "".
    if ((held === null || held === "") && KEYWORDS.get(name)?.holds !== "value") continue;
    keywords.set(name, { value: asHeld(name, held), at: below(at, written) });
  }
  for (const step of [types, exclusiveBounds, tuples, dependencies, example, patterns, formats])
    step(keywords);
  return keywords;
}

/** PHP and Lua write an empty map as `[]`, and PHP a list with gaps as a map. */
function asHeld(name: string, value: Json): Json {
  const holds = KEYWORDS.get(name)?.holds;
  if (typeof value === "string" && NUMERIC.has(holds)) return readPlain(value);
  if (holds === "names" && typeof value === "string") return [value];
  if (holds === "names" || holds === "list")
    return isObject(value) && Object.keys(value).every((key) => /^\d+$/.test(key))
      ? Object.values(value)
      : value;
  if (holds === "schema-map" && isObject(value))
    return Object.fromEntries(Object.entries(value).map(([key, part]) => [key, emptyAsMap(part ?? {})]));
  // An empty list of `items` is a tuple of none.
  return (holds === "schema" && name !== "items") || holds === "schema-map" ? emptyAsMap(value) : value;
}

function emptyAsMap(value: Json): Json {
  return Array.isArray(value) && value.length === 0 ? {} : value;
}

export function take(keywords: Keywords, name: string): Located | undefined {
  const found = keywords.get(name);
  keywords.delete(name);
  return found;
}

function exclusiveBounds(keywords: Keywords): void {
  for (const [flag, bound] of [
    ["exclusiveMinimum", "minimum"],
    ["exclusiveMaximum", "maximum"],
  ] as const) {
    const isExclusive = keywords.get(flag)?.value;
    if (isExclusive === false) keywords.delete(flag);
    if (isExclusive === true && keywords.has(bound)) keywords.set(flag, take(keywords, bound) as Located);
  }
}

function patterns(keywords: Keywords): void {
  const pattern = keywords.get("pattern");
  if (typeof pattern?.value === "string") pattern.value = inJavaScriptSyntax(pattern.value);

  const byPattern = keywords.get("patternProperties");
  const entries = Object.entries(isObject(byPattern?.value) ? byPattern.value : {});
  if (byPattern && entries.length > 0)
    byPattern.value = Object.fromEntries(entries.map(([key, held]) => [inJavaScriptSyntax(key), held]));
  const [only, another] = entries;
  // TypeBox writes a map as one pattern that every key matches.
  if (!byPattern || !only || another || keywords.has("properties") || !ANY_KEY.test(only[0])) return;
  keywords.delete("patternProperties");
  keywords.set("additionalProperties", { value: only[1], at: below(byPattern.at, only[0]) });
}

function tuples(keywords: Keywords): void {
  if (JSON.stringify(keywords.get("prefixItems")?.value) === "[]") keywords.delete("prefixItems");
  // Beside anything but a list of items, `additionalItems` never had an effect.
  const rest = take(keywords, "additionalItems");
  if (!Array.isArray(keywords.get("items")?.value)) return;
  const first = take(keywords, "items") as Located<Json[]>;
  if (first.value.length > 0) keywords.set("prefixItems", first);
  if (rest) keywords.set("items", rest);
}

function dependencies(keywords: Keywords): void {
  const written = keywords.get("dependencies");
  if (!isObject(written?.value)) return;
  keywords.delete("dependencies");
  for (const name of ["dependentRequired", "dependentSchemas"]) {
    const entries = Object.entries(written.value).filter(
      ([, held]) => Array.isArray(held) === (name === "dependentRequired"),
    );
    if (entries.length > 0) keywords.set(name, { value: Object.fromEntries(entries), at: written.at });
  }
}

function example(keywords: Keywords): void {
  const written = take(keywords, "example");
  if (written && !keywords.has("examples"))
    keywords.set("examples", { value: [written.value], at: written.at });
}

/** Writes `nullable: true` as 2020-12 does. Answers false if that takes a union around the whole schema. */
export function allowNull(schema: JsonObject): boolean {
  if (schema.const === null) return true;
  if (["$ref", "allOf", "oneOf", "const", "not"].some((name) => name in schema)) return false;
  const add = (name: string, member: Json): void => {
    const members = [schema[name] ?? []].flat();
    if (name in schema && !members.includes(member)) schema[name] = [...members, member];
  };
  add("type", "null");
  add("enum", null);
  if (Array.isArray(schema.anyOf)) schema.anyOf.push({ type: "null" });
  return true;
}
