import { isObject, type JsonObject } from "../../../runtime/core/json.js";
import { asText } from "../as-text.js";
import { type Merged, type Merger, said } from "./merge.js";
import { snakeWords } from "./names.js";

/** Never that large, so not worth the bytes. */
const A_COUNT = /^(limit|offset|page|size|count|length|skip|top|results|amount|quantity)$/;

/**
 * Lets a 64-bit integer that travels as text be given as its digits, which is how a result shows one beyond 2^53.
 * Shorter ones stay numbers, so their limits still hold.
 */
export function allowDigits(name: string, schema: JsonObject, merged: Merged, merger: Merger): void {
  if (A_COUNT.test(snakeWords(name).at(-1) ?? "")) return;
  if (isObject(schema.items)) allowDigits(name, schema.items, merger.merge(merged.items), merger);
  const types = [schema.type ?? []].flat();
  const has = (keyword: string): boolean => keyword in schema && typeof schema[keyword] !== "boolean";
  if (!types.includes("integer") || types.includes("string")) return;
  if (!/^u?int64$/.test(asText(said(merged, "format")))) return;
  if (["maximum", "exclusiveMaximum", "multipleOf", "enum", "const"].some(has)) return;
  schema.type = [...types, "string"];
  schema.pattern = `^${["minimum", "exclusiveMinimum"].some(has) ? "" : "-?"}[1-9]\\d{15,19}$`;
}
