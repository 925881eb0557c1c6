import type { Json } from "../../runtime/core/json.js";
import type { Schema } from "../../runtime/core/schema.js";
import { describeLimit, describeRule, type LimitKeyword, limitsOf } from "../../runtime/values/describe.js";
import { rulesOf } from "../../runtime/values/schema-tree.js";
import type { Subset } from "./dialects.js";
import { type Lowered, sentence } from "./lowered.js";
import { isPortableNumber, portablePattern } from "./portable.js";

/** Adds a node's limits: as keywords where the dialect has them and the form suits, and in words otherwise. */
export function addLimits(
  lowered: Lowered,
  schema: Schema,
  subset: Subset,
  nameOf?: (field: string) => string,
): Lowered {
  const sameType =
    lowered.shapes[0]?.type === schema.kind && !(lowered.plan?.as === "object" && lowered.plan.extra);
  const clauses: string[] = [];
  for (const [keyword, value] of limitsOf(schema)) {
    if (saysNothing(schema, keyword, value)) continue;
    const sent = sameType ? asSent(keyword, value, subset) : undefined;
    if (sent !== undefined) lowered.schema[keyword] = sent;
    else clauses.push(describeLimit(keyword, value));
  }
  if (clauses.length > 0) lowered.notes.push(sentence(clauses.join(", ")));
  for (const rule of rulesOf(schema)) lowered.notes.push(sentence(describeRule(rule, nameOf)));
  return lowered;
}

/** Formats that check nothing, and the bounds of a safe integer, which zod puts on every integer. */
function saysNothing(schema: Schema, keyword: LimitKeyword, value: Json): boolean {
  if (keyword === "format") return ["password", "binary", "float", "double"].includes(value as string);
  if (!("integer" in schema)) return false;
  if (keyword === "minimum") return (value as number) <= Number.MIN_SAFE_INTEGER;
  return keyword === "maximum" && (value as number) >= Number.MAX_SAFE_INTEGER;
}

/** Undefined where the dialect cannot hold the limit as a keyword. */
function asSent(keyword: LimitKeyword, value: Json, subset: Subset): Json | undefined {
  if (!subset.keywords.includes(keyword)) return undefined;
  if (keyword === "pattern") return portablePattern(value as string, subset.patterns);
  if (keyword === "format") return subset.formats.includes(value as string) ? value : undefined;
  if (keyword === "minItems" && (value as number) > (subset.maxMinItems ?? (value as number)))
    return undefined;
  return typeof value !== "number" || isPortableNumber(keyword, value) ? value : undefined;
}
