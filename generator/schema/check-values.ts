import { type Json, jsonType, type Place } from "../../runtime/core/json.js";
import type { Origin, Schema, SchemaDocument } from "../../runtime/core/schema.js";
import { describeRule, describeSchema, limitsOf } from "../../runtime/values/describe.js";
import { formatPlace } from "../../runtime/values/path.js";
import { findProblems, type Problem } from "../../runtime/values/problems.js";
import { allowsType, enumOf, rulesOf } from "../../runtime/values/schema-tree.js";
import { withinTimeLimit } from "../../runtime/values/time-limit.js";
import type { Finding } from "../diagnostics/diagnostic.js";
import { below, error, onKey, suggest } from "../diagnostics/finding.js";
import { validatorFor } from "./compile-validator.js";

export type ValueRole = "default" | "example" | "enum member" | "value";

const CODES = {
  default: "invalid-default",
  example: "invalid-example",
  "enum member": "invalid-enum-member",
  value: "invalid-case",
};

/** What a schema refuses in a value that was written at `at`, each fault at its own place. */
export function checkValue(document: SchemaDocument, value: Json, at: Origin, what: ValueRole): Finding[] {
  if (plainlyFits(document.root, value)) return [];
  const validator = validatorFor(document);
  const problems = withinTimeLimit(document, JSON.stringify(value).length, () =>
    findProblems(validator, value),
  );
  if (!problems) {
    const remedy = "Rewrite the pattern so that no text can match it in many ways, as it can (a+)+.";
    return [error("invalid-pattern", at, `A pattern takes too long to check this ${what}.`, remedy)];
  }
  return problems.map((problem) => {
    const { place, keyword } = problem;
    const within: Place = keyword === "required" ? place.slice(0, -1) : place;
    const message = `This ${what} does not fit its schema: ${explain(problem)}.`;
    const finding = error(CODES[what], below(at, ...within), message, remedyFor(document, problem, what));
    return keyword === "additionalProperties" ? onKey(finding) : finding;
  });
}

/** Most defaults are scalars of the right type and range, and compiling a validator for each would cost more than all else. */
export function plainlyFits(schema: Schema, value: Json): boolean {
  if (schema.kind === "any") return true;
  if (schema.kind === "union")
    return !schema.exclusive && schema.branches.some((branch) => plainlyFits(branch, value));
  if (schema.kind !== jsonType(value) || (typeof value === "object" && value !== null)) return false;
  const isInRange = ([keyword, bound]: [string, Json]): boolean =>
    (keyword === "minimum" && Number(value) >= Number(bound)) ||
    (keyword === "maximum" && Number(value) <= Number(bound));
  if (!limitsOf(schema).every(isInRange) || rulesOf(schema).length > 0) return false;
  return (enumOf(schema)?.includes(value) ?? true) && (!("integer" in schema) || Number.isInteger(value));
}

function explain({ place, keyword, schema, rule }: Problem): string {
  const subject = place.length > 0 ? formatPlace(place) : "it";
  if (keyword === "required") return `${subject} is missing`;
  if (keyword === "additionalProperties") return `${subject} is not a declared property`;
  if (keyword === "never") return `${subject} is not allowed`;
  if (keyword === "oneOf") return `${subject} fits more than one branch of a oneOf`;
  if (rule) return `${subject} breaks the rule "${describeRule(rule)}"`;
  return `${subject} must be ${describeSchema(schema)}`;
}

function remedyFor(
  document: SchemaDocument,
  { keyword, schema, value, place }: Problem,
  what: ValueRole,
): string {
  const otherwise = `Correct the ${what} or the schema, or remove the ${what}.`;
  if (keyword === "additionalProperties" && schema.kind === "object") {
    return suggest(
      String(place.at(-1)),
      schema.properties.map(({ name }) => name),
      otherwise,
    );
  }
  if (value === null) return `Remove it, or allow null with a type such as [string, "null"].`;
  const readAsOther = typeof value === "number" || typeof value === "boolean";
  if (readAsOther && allowsType(document, schema, "string"))
    return `Put it in quotes: without them it is a ${typeof value}.`;
  const members = enumOf(schema)?.filter((member) => typeof member === "string");
  return members && typeof value === "string" ? suggest(value, members, otherwise) : otherwise;
}
