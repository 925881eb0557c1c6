import { isObject, type Json, type JsonObject, pointerKeys } from "../../runtime/core/json.js";
import { compareText } from "../diagnostics/locate.js";
import { KEYWORDS } from "../schema/keywords.js";

const FIRST = ["$ref", "type", "title", "const", "enum", "format"];
const LAST = ["default", "examples", "description", "required", "properties", "prefixItems", "items"];
/** The root, and what is reached from it through plain fields and items only. */
const PLAIN_PLACE = /^(\/properties\/[^/]*|\/items)*$/;

/** Frameworks title each schema after its field, class or function, which tells a model nothing. */
export function isGeneratedTitle(title: Json | undefined, pointer: string): boolean {
  const fold = (text: string): string => text.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");
  const name = pointerKeys(pointer).at(-1);
  return typeof title === "string" && (name === undefined || fold(title) === fold(name));
}

/** Takes out what a contract says anyway, and puts the keywords in one order. Changes the schema in place. */
export function tidy(schema: JsonObject, pointer: string): JsonObject {
  foldTypes(schema);
  if (Array.isArray(schema.required) && schema.required.length === 0) delete schema.required;
  if (schema.description === "") delete schema.description;
  const hasFields = isObject(schema.properties) && Object.keys(schema.properties).length > 0;
  if (
    schema.additionalProperties === false &&
    hasFields &&
    PLAIN_PLACE.test(pointer) &&
    standsAlone(schema)
  ) {
    delete schema.additionalProperties;
  }
  orderKeywords(schema);
  return schema;
}

export function orderKeywords(schema: JsonObject): void {
  for (const [name, value] of Object.entries(schema).sort(
    ([a], [b]) => rank(a) - rank(b) || compareText(b, a),
  )) {
    delete schema[name];
    schema[name] = value;
  }
}

/** Bounds come between what a value is and what is said about it, and further schemas last. */
function rank(name: string): number {
  if (FIRST.includes(name)) return FIRST.indexOf(name) - FIRST.length;
  if (LAST.includes(name)) return LAST.indexOf(name) + 1;
  return KEYWORDS.get(name)?.holds.startsWith("schema") ? LAST.length + 1 : 0;
}

function standsAlone(schema: JsonObject): boolean {
  return [
    "$ref",
    "allOf",
    "anyOf",
    "oneOf",
    "if",
    "dependentSchemas",
    "patternProperties",
    "unevaluatedProperties",
  ].every((name) => !(name in schema));
}

/** `anyOf: [{ type: string }, { type: "null" }]` is `type: [string, "null"]`. */
function foldTypes(schema: JsonObject): void {
  const { anyOf } = schema;
  if (!Array.isArray(anyOf) || "type" in schema) return;
  const types = anyOf.map((branch) =>
    isObject(branch) && Object.keys(branch).length === 1 ? branch.type : undefined,
  );
  if (!types.every((type) => typeof type === "string")) return;
  delete schema.anyOf;
  schema.type = [...new Set(types)];
}
