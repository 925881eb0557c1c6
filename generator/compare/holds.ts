import { childOf, isObject, type Json, jsonType } from "../../runtime/core/json.js";
import { canonicalJson } from "../../runtime/values/canonical.js";
import { isMultiple } from "../../runtime/values/decimal.js";
import { hasFormat } from "../../runtime/values/formats.js";
import { compilePattern } from "../../runtime/values/pattern.js";
import { lengthOf } from "../../runtime/values/validator.js";
import { matchingText } from "./give-up.js";
import { ALWAYS, NEVER, type Scalar, type Term } from "./terms.js";

/** Whether a value is in a term. The value must not be changed afterwards. */
export function holds(term: Term, value: Json): boolean {
  if (term === ALWAYS || term === NEVER) return term === ALWAYS;
  // The branches of an exclusive union each occur many times in its term.
  if (term.tested !== value) {
    term.verdict = test(term, value);
    term.tested = value;
  }
  return term.verdict as boolean;
}

function test(term: Term, value: Json): boolean {
  switch (term.op) {
    case "all":
      return term.terms.every((inner) => holds(inner, value));
    case "some":
      return term.terms.some((inner) => holds(inner, value));
    case "not":
      return !holds(term.term, value);
    case "later":
      return holds(term.get(), value);
    case "type":
      return jsonType(value) === term.type;
    case "among":
      return term.values.has(value as Scalar);
    case "above":
      return typeof value === "number" && (value > term.bound || (term.orEqual && value === term.bound));
    case "multiple":
      return typeof value === "number" && isMultiple(term.divisor, value);
    case "pattern":
      return (
        typeof value === "string" &&
        matchingText({ pattern: term.source }, value, () => compilePattern(term.source).test(value))
      );
    case "format":
      return (
        typeof value === "string" &&
        matchingText({ format: term.name }, value, () => hasFormat(term.name, value))
      );
    case "size":
      if (jsonType(value) !== term.type) return false;
      return (
        (typeof value === "string" ? lengthOf(value) : Object.keys(value as object).length) >= term.least
      );
    case "part": {
      const child =
        Array.isArray(value) === (typeof term.key === "number") ? childOf(value, term.key) : undefined;
      return child !== undefined && holds(term.term, child);
    }
    case "someKey":
      return (
        isObject(value) &&
        Object.entries(value).some(([key, child]) => holds(term.names, key) && holds(term.term, child))
      );
    case "someItems":
      return (
        Array.isArray(value) &&
        value.filter((item, index) => index >= term.from && holds(term.term, item)).length >= term.least
      );
    case "repeats":
      return Array.isArray(value) && new Set(value.map(canonicalJson)).size < value.length;
  }
}
