import { isObject, type Json, type JsonObject } from "../../runtime/core/json.js";
import { asText } from "./as-text.js";
import { typeName } from "./foreign-types.js";

const AS_TEXT = new Map<string, JsonObject>([
  ["integer", { pattern: "^-?\\d+$" }],
  ["number", { pattern: "^-?\\d+(\\.\\d+)?([eE][-+]?\\d+)?$" }],
  ["boolean", { enum: ["true", "false"] }],
]);

/**
 * A `propertyNames` that asks for numbers or booleans, as the text in which JSON carries such keys. Undefined
 * for one that text can fit as it is. `resolve` follows a `$ref`.
 */
export function keysAsText(
  schema: Json | undefined,
  resolve: (reference: string) => Json | undefined,
  around: Json[] = [],
): JsonObject | undefined {
  if (!isObject(schema) || around.includes(schema)) return undefined;
  const inner = (part: Json | undefined): JsonObject | undefined =>
    keysAsText(part, resolve, [...around, schema]);
  const members = schema.const === undefined ? schema.enum : [schema.const];
  if (Array.isArray(members)) {
    const isText = members.every((member) => typeof member === "string");
    return isText ? undefined : { enum: [...new Set(members.map(asText))] };
  }
  if (typeof schema.$ref === "string") return inner(resolve(schema.$ref));
  if (Array.isArray(schema.allOf) && schema.allOf.length === 1) return inner(schema.allOf[0]);
  const branches = schema.anyOf ?? schema.oneOf;
  if (Array.isArray(branches)) {
    const converted = branches.map(inner);
    return converted.some(Boolean)
      ? { anyOf: branches.map((branch, index) => converted[index] ?? branch) }
      : undefined;
  }
  return AS_TEXT.get(typeName(schema.type ?? ""));
}
