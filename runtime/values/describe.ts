import type { Json } from "../core/json.js";
import type { ObjectSchema, Rule, Schema } from "../core/schema.js";
import { enumOf, rulesOf } from "./schema-tree.js";

/** The keywords that limit a value of some type, in the order in which they are said. */
const LIMITS = {
  minimum: (bound: Json) => `at least ${bound}`,
  exclusiveMinimum: (bound: Json) => `above ${bound}`,
  maximum: (bound: Json) => `at most ${bound}`,
  exclusiveMaximum: (bound: Json) => `below ${bound}`,
  multipleOf: (step: Json) => `a multiple of ${step}`,
  format: (format: Json) => `in ${format} format${formatHint(String(format))}`,
  pattern: (pattern: Json) => `matching /${pattern}/`,
  minLength: (bound: Json) => (bound === 1 ? "not empty" : `at least ${count(bound, "character")}`),
  maxLength: (bound: Json) => `at most ${count(bound, "character")}`,
  minItems: (bound: Json) => `at least ${count(bound, "item")}`,
  maxItems: (bound: Json) => `at most ${count(bound, "item")}`,
  uniqueItems: () => "no item twice",
  minProperties: (bound: Json) => `at least ${count(bound, "key")}`,
  maxProperties: (bound: Json) => `at most ${count(bound, "key")}`,
} satisfies Record<string, (value: Json) => string>;

export type LimitKeyword = keyof typeof LIMITS;
export const LIMIT_KEYWORDS = Object.keys(LIMITS) as readonly LimitKeyword[];

const FORMAT_HINTS = new Map([
  ["date", "YYYY-MM-DD"],
  ["time", "hh:mm:ssZ"],
  ["date-time", "YYYY-MM-DDThh:mm:ssZ"],
  ["duration", "such as P1DT2H"],
  ["byte", "base64"],
  ["iri", "a URI that may hold letters of any script"],
]);

const NOUNS = {
  any: "any value",
  never: "no value",
  null: "null",
  boolean: "true or false",
  number: "a number",
  string: "a string",
  array: "an array",
  object: "an object",
};

export function limitsOf(schema: Schema): [LimitKeyword, Json][] {
  const values = schema as Partial<Record<LimitKeyword, Json>>;
  const limits: [LimitKeyword, Json][] = [];
  for (const keyword of LIMIT_KEYWORDS)
    if (values[keyword] !== undefined) limits.push([keyword, values[keyword]]);
  return limits;
}

export function describeLimit(keyword: LimitKeyword, value: Json): string {
  return LIMITS[keyword](value);
}

export function describeEnum(members: readonly Json[]): string {
  const listed = members.map((member) => JSON.stringify(member)).join(", ");
  return members.length === 1 ? listed : `one of ${listed}`;
}

/** What a schema accepts, one level deep: "an integer, at least 1". */
export function describeSchema(schema: Schema): string {
  if (schema.kind === "union") return [...new Set(schema.branches.map(describeSchema))].join(", or ");
  if (schema.kind === "ref") return `a ${schema.name}`;
  const members = enumOf(schema);
  if (members) return describeEnum(members);
  const limits = limitsOf(schema).map(([keyword, value]) => describeLimit(keyword, value));
  return [nounOf(schema), ...limits].join(", ");
}

function nounOf(schema: Exclude<Schema, { kind: "union" | "ref" }>): string {
  if (schema.kind === "number" && schema.integer) return "an integer";
  if (schema.kind === "object") {
    const required = requiredNames(schema);
    if (required.length > 0) return `an object with ${listOf(required, "and")}`;
  }
  if (schema.kind === "array" && !schema.prefixItems && schema.items.kind in NOUNS) {
    const { items } = schema;
    if (items.kind === "number" && items.integer) return "an array of integers";
    if (items.kind !== "any" && items.kind !== "never") return `an array of ${items.kind}s`;
  }
  return NOUNS[schema.kind];
}

/** How the fields of the value that a rule is about are called. */
type Namer = (field: string) => string;

/** A rule as a clause with no capital or full stop: "give at least one of label, seats". */
export function describeRule(rule: Rule, nameOf: Namer = (field) => field): string {
  const said = (schema: Schema): string => condition(schema, nameOf);
  switch (rule.rule) {
    case "enum":
      return `it is ${describeEnum(rule.values)}`;
    case "also":
      return said(rule.schema);
    case "not": {
      const fields = onlyRequired(rule.schema)?.map(nameOf);
      if (!fields) return `it is not allowed that ${said(rule.schema)}`;
      return fields.length === 1 ? `leave out ${fields[0]}` : `do not give ${listOf(fields, "and")} together`;
    }
    case "anyOf":
    case "oneOf": {
      const amount = rule.rule === "anyOf" ? "at least one" : "exactly one";
      const groups = rule.schemas.map((schema) => onlyRequired(schema)?.map(nameOf).join(" with "));
      if (!groups.includes(undefined)) return `give ${amount} of ${groups.join(", ")}`;
      return `${amount} of these holds: ${rule.schemas.map((schema) => `(${said(schema)})`).join(", ")}`;
    }
    case "if": {
      const test = said(rule.condition);
      if (rule.consequent.kind === "any") return `unless ${test}, ${said(rule.alternative)}`;
      const otherwise = rule.alternative.kind === "any" ? "" : `; otherwise ${said(rule.alternative)}`;
      return `if ${test}, then ${said(rule.consequent)}${otherwise}`;
    }
    case "contains": {
      const most = rule.max === undefined ? "" : ` and at most ${rule.max}`;
      return `for at least ${rule.min}${most} of the items, ${condition(rule.schema)}`;
    }
    case "propertyNames":
      return `each key is ${wholly(rule.schema)}`;
  }
}

/** Everything that a schema inside a rule asks of a value. */
function condition(schema: Schema, nameOf: Namer = (field) => field): string {
  if (schema.kind === "never") return "it is refused";
  if (schema.kind !== "object") return `it is ${wholly(schema)}`;
  const clauses = schema.properties.flatMap(({ name, required, schema: field }) => {
    if (field.kind === "never") return [`${nameOf(name)} is left out`];
    if (field.kind === "any") return required ? [`${nameOf(name)} is given`] : [];
    return [`${nameOf(name)} is ${required ? "" : "left out or "}${wholly(field)}`];
  });
  for (const { pattern, schema: values } of schema.patterns ?? []) {
    clauses.push(`keys matching /${pattern}/ hold ${wholly(values)}`);
  }
  if (!schema.additional) clauses.push("no other key is given");
  else if (schema.additional.kind !== "any") clauses.push(`other keys hold ${wholly(schema.additional)}`);
  for (const [keyword, value] of limitsOf(schema)) clauses.push(`it has ${describeLimit(keyword, value)}`);
  for (const rule of rulesOf(schema)) clauses.push(describeRule(rule, nameOf));
  return clauses.join(" and ") || "it is an object";
}

function wholly(schema: Schema): string {
  if (schema.kind === "union") {
    // A schema with no `type` also passes every type that its keywords are not about; that goes unsaid.
    const untyped =
      schema.branches.length === 6 && new Set(schema.branches.map(({ kind }) => kind)).size === 6;
    return (untyped ? schema.branches.slice(0, 1) : schema.branches).map(wholly).join(" or ");
  }
  if (schema.kind === "object") return `an object in which ${condition(schema)}`;
  const details = rulesOf(schema).map((rule) => describeRule(rule));
  if (schema.kind === "array") {
    details.push(...(schema.prefixItems ?? []).map((item, index) => `item ${index + 1} is ${wholly(item)}`));
    if (schema.items.kind !== "any")
      details.push(`each ${schema.prefixItems ? "other " : ""}item is ${wholly(schema.items)}`);
  }
  return describeSchema(schema) + (details.length > 0 ? ` (${details.join("; ")})` : "");
}

/** The fields that a schema requires, if it asks for nothing else. */
function onlyRequired(schema: Schema): string[] | undefined {
  if (schema.kind !== "object" || schema.additional?.kind !== "any") return undefined;
  const asksMore = schema.patterns || schema.rules || limitsOf(schema).length > 0;
  const plain = schema.properties.every(({ required, schema: field }) => required && field.kind === "any");
  return !asksMore && plain && schema.properties.length > 0 ? requiredNames(schema) : undefined;
}

function requiredNames(schema: ObjectSchema): string[] {
  return schema.properties.filter(({ required }) => required).map(({ name }) => name);
}

export function listOf(words: readonly string[], conjunction: "and" | "or"): string {
  return words.length < 2
    ? words.join("")
    : `${words.slice(0, -1).join(", ")} ${conjunction} ${words.at(-1)}`;
}

function count(amount: Json, noun: string): string {
  return `${amount} ${noun}${amount === 1 ? "" : "s"}`;
}

function formatHint(format: string): string {
  const hint = FORMAT_HINTS.get(format);
  return hint ? ` (${hint})` : "";
}
