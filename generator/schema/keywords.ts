import { typeOfFormat } from "../../runtime/values/formats.js";

/** What a keyword's value must be. The first three hold further schemas. */
export type Holds =
  | "schema"
  | "schemas"
  | "schema-map"
  | "types"
  | "names"
  | "names-map"
  | "list"
  | "value"
  | "text"
  | "flag"
  | "number"
  | "positive"
  | "count"
  | "pattern"
  | "format"
  | "sources";

export interface Keyword {
  holds: Holds;
  /**
   * What it constrains: values of one type, or any value. A `link` only leads to other schemas, and a `note`
   * refuses nothing.
   */
  about: "number" | "string" | "array" | "object" | "any" | "link" | "note";
}

const group = (about: Keyword["about"], entries: Record<string, Holds>): [string, Keyword][] =>
  Object.entries(entries).map(([name, holds]) => [name, { holds, about }]);

/** The keywords of JSON Schema 2020-12 that a contract may use, and toolc's own. */
export const KEYWORDS: ReadonlyMap<string, Keyword> = new Map([
  ...group("link", { $ref: "text", allOf: "schemas", anyOf: "schemas", oneOf: "schemas" }),
  ...group("any", {
    type: "types",
    enum: "list",
    const: "value",
    format: "format",
    not: "schema",
    if: "schema",
    then: "schema",
    else: "schema",
  }),
  ...group("number", {
    minimum: "number",
    maximum: "number",
    exclusiveMinimum: "number",
    exclusiveMaximum: "number",
    multipleOf: "positive",
  }),
  ...group("string", { minLength: "count", maxLength: "count", pattern: "pattern" }),
  ...group("array", {
    items: "schema",
    prefixItems: "schemas",
    unevaluatedItems: "schema",
    contains: "schema",
    minContains: "count",
    maxContains: "count",
    minItems: "count",
    maxItems: "count",
    uniqueItems: "flag",
  }),
  ...group("object", {
    properties: "schema-map",
    patternProperties: "schema-map",
    additionalProperties: "schema",
    unevaluatedProperties: "schema",
    propertyNames: "schema",
    required: "names",
    dependentRequired: "names-map",
    dependentSchemas: "schema-map",
    minProperties: "count",
    maxProperties: "count",
  }),
  ...group("note", {
    $schema: "text",
    $id: "text",
    $anchor: "text",
    $comment: "text",
    $defs: "schema-map",
    definitions: "schema-map",
    title: "text",
    description: "text",
    default: "value",
    examples: "list",
    deprecated: "flag",
    readOnly: "flag",
    writeOnly: "flag",
    contentEncoding: "text",
    contentMediaType: "text",
    contentSchema: "schema",
    "x-choices": "flag",
    "x-from": "sources",
    "x-mcp-header": "text",
    "x-sensitive": "flag",
  }),
]);

export const TYPE_NAMES = ["string", "number", "integer", "boolean", "object", "array", "null"] as const;
export type TypeName = (typeof TYPE_NAMES)[number];

export function isKnownFormat(format: string): boolean {
  return typeOfFormat(format) !== undefined;
}
