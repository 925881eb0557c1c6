import { getOwn, isObject, type Json, type JsonObject } from "../../runtime/core/json.js";
import { below } from "../diagnostics/finding.js";
import { readPlain } from "../load/build-value.js";
import { KEYWORDS } from "../schema/keywords.js";
import { inJavaScriptSyntax } from "./foreign-pattern.js";
import type { Located } from "./tool-list.js";

/** The keywords of one schema, each with the place that it came from. */
export type Keywords = Map<string, Located>;

const RENAMED: Record<string, string> = { ref: "$ref", defs: "$defs" };
/** Python's names, as lists made from function signatures have them. */
const TYPE_ALIASES: Record<string, string> = {
  str: "string",
  int: "integer",
  float: "number",
  bool: "boolean",
  dict: "object",
  list: "array",
  tuple: "array",
};
const NO_TYPE = new Set(["any", "type_unspecified"]);
const ANY_KEY = /^\^?(\.\*|\(\.\*\))\$?$/;
const NUMERIC = new Set<string | undefined>(["number", "positive", "count"]);

/** Rewrites one level of draft-03 to -07, OpenAPI 3.0 or Gemini's `Schema` in the terms of 2020-12. */
export function modernise({ value, at }: Located<JsonObject>): Keywords {
  const keywords: Keywords = new Map();
  for (const [written, held] of Object.entries(value)) {
    const camel = written.replace(/_([a-z])/g, (_, letter: string) => letter.toUpperCase());
    const name =
      getOwn(RENAMED, written) ?? (KEYWORDS.has(camel) || camel === "propertyOrdering" ? camel : written);
    // SDKs that dump their models write null for every keyword that is not set.
    if (held === null && name !== "default" && name !== "const") continue;
    const isNumber = typeof held === "string" && NUMERIC.has(KEYWORDS.get(name)?.holds);
    keywords.set(name, { value: isNumber ? readPlain(held) : held, at: below(at, written) });
  }
  for (const step of [types, exclusiveBounds, tuples, dependencies, example, patterns]) step(keywords);
  return keywords;
}

export function take(keywords: Keywords, name: string): Located | undefined {
  const found = keywords.get(name);
  keywords.delete(name);
  return found;
}

function types(keywords: Keywords): void {
  const type = keywords.get("type");
  if (!type) return;
  const names = [type.value].flat().map((name) => {
    const lower = String(name).toLowerCase();
    return getOwn(TYPE_ALIASES, lower) ?? lower;
  });
  if (names.some((name) => NO_TYPE.has(name))) keywords.delete("type");
  else type.value = names.length === 1 ? (names[0] as string) : [...new Set(names)];

  // Gemini marks an enum with a format, and writes the members of a numeric one as text.
  const members = keywords.get("enum");
  if (keywords.get("format")?.value === "enum") keywords.delete("format");
  if (Array.isArray(members?.value) && (type.value === "integer" || type.value === "number")) {
    const numbers = members.value.map((member) => (typeof member === "string" ? readPlain(member) : member));
    if (numbers.every((member) => typeof member === "number")) members.value = numbers;
  }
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

  // TypeBox writes a map as one pattern that every key matches.
  const byPattern = keywords.get("patternProperties");
  const [only, another] = Object.entries(isObject(byPattern?.value) ? byPattern.value : {});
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
