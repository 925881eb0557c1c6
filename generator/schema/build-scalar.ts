import { type Json, type JsonType, jsonType } from "../../runtime/core/json.js";
import type { NumberSchema, Rule, Schema, StringSchema } from "../../runtime/core/schema.js";
import { canonicalJson } from "../../runtime/values/canonical.js";
import { typeOfFormat } from "../../runtime/values/formats.js";
import { defined, strictest } from "./conjunction.js";
import { KEYWORDS } from "./keywords.js";
import { type Raw, valuesOf } from "./raw.js";

const ALL_TYPES: JsonType[] = ["string", "number", "boolean", "object", "array", "null"];

/** The values that every `enum` and `const` lists, or undefined if there is none. */
export function membersOf(parts: Raw[]): Json[] | undefined {
  const [first, ...others] = [
    ...valuesOf(parts, "enum"),
    ...valuesOf(parts, "const").map((value) => [value]),
  ];
  if (!first) return undefined;
  const sets = others.map((list) => new Set(list.map(canonicalJson)));
  const members = new Map(first.map((member) => [canonicalJson(member), member]));
  return [...members].filter(([text]) => sets.every((set) => set.has(text))).map(([, member]) => member);
}

/** The types that all parts allow: in the order written or, with no `type`, those that keywords are about first. */
export function typesOf(parts: Raw[], members: Json[] | undefined): JsonType[] {
  const lists = valuesOf(parts, "type").map((type) =>
    [type].flat().map((name): JsonType => (name === "integer" ? "number" : name)),
  );
  if (members) lists.push(members.map(jsonType));
  if (lists.length === 0) {
    const subjects: unknown[] = parts.flatMap(({ keywords }) =>
      Object.keys(keywords).map((name) => KEYWORDS.get(name)?.about),
    );
    return ALL_TYPES.toSorted((a, b) => Number(subjects.includes(b)) - Number(subjects.includes(a)));
  }
  return [...new Set(lists[0])].filter((type) => lists.every((list) => list.includes(type)));
}

export function buildScalar(type: JsonType, parts: Raw[], members: Json[] | undefined): Schema {
  if (type === "string") return buildString(parts, members as string[] | undefined);
  if (type === "number") return buildNumber(parts, members as number[] | undefined);
  if (type === "boolean")
    return members?.length === 1 ? { kind: type, enum: members as boolean[] } : { kind: type };
  return { kind: "null" };
}

function buildString(parts: Raw[], members: string[] | undefined): Schema {
  const [pattern, ...patterns] = new Set(valuesOf(parts, "pattern"));
  const [format, ...formats] = formatsOf(parts, "string");
  return defined<StringSchema>({
    kind: "string",
    enum: members,
    minLength: strictest(valuesOf(parts, "minLength"), Math.max) || undefined,
    maxLength: strictest(valuesOf(parts, "maxLength"), Math.min),
    pattern,
    format,
    rules: also([
      ...patterns.map((other): Schema => ({ kind: "string", pattern: other })),
      ...formats.map((other): Schema => ({ kind: "string", format: other })),
    ]),
  });
}

function buildNumber(parts: Raw[], members: number[] | undefined): Schema {
  const integer = valuesOf(parts, "type").some((type) => ![type].flat().includes("number"));
  const listed = integer ? members?.filter(Number.isInteger) : members;
  if (listed?.length === 0) return { kind: "never" };
  const [multipleOf, ...multiples] = new Set(valuesOf(parts, "multipleOf"));
  const [format, ...formats] = formatsOf(parts, "number");
  return defined<NumberSchema>({
    kind: "number",
    integer: integer || undefined,
    enum: listed,
    minimum: strictest(valuesOf(parts, "minimum"), Math.max),
    maximum: strictest(valuesOf(parts, "maximum"), Math.min),
    exclusiveMinimum: strictest(valuesOf(parts, "exclusiveMinimum"), Math.max),
    exclusiveMaximum: strictest(valuesOf(parts, "exclusiveMaximum"), Math.min),
    multipleOf,
    format,
    rules: also([
      ...multiples.map((other): Schema => ({ kind: "number", multipleOf: other })),
      ...formats.map((other): Schema => ({ kind: "number", format: other })),
    ]),
  });
}

function formatsOf(parts: Raw[], type: "string" | "number"): Set<string> {
  return new Set(valuesOf(parts, "format").filter((format) => typeOfFormat(format) === type));
}

function also(schemas: Schema[]): Rule[] | undefined {
  return schemas.length > 0 ? schemas.map((schema) => ({ rule: "also", schema })) : undefined;
}
