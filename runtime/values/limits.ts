import type { NumberSchema, StringSchema } from "../core/schema.js";
import { isMultiple } from "./decimal.js";
import { hasFormat } from "./formats.js";
import { compilePattern } from "./pattern.js";
import { lengthOf } from "./validator.js";

// Read from the schema itself, so they need no compiled validator, and can be held against one.

/** For each of a string's own limits, whether the text meets it. Rules are not heeded. */
export function stringVerdicts(schema: StringSchema, text: string): boolean[] {
  const { minLength = 0, maxLength = Number.POSITIVE_INFINITY, pattern, format } = schema;
  const length = lengthOf(text);
  return [
    schema.enum?.includes(text) ?? true,
    length >= minLength,
    length <= maxLength,
    pattern === undefined || compilePattern(pattern).test(text),
    format === undefined || hasFormat(format, text),
  ];
}

/** The same for a number. One that a double does not hold exactly never gets through the gateway. */
export function numberVerdicts(schema: NumberSchema, value: number): boolean[] {
  const { minimum, maximum, exclusiveMinimum, exclusiveMaximum, integer, multipleOf, format } = schema;
  return [
    schema.enum?.includes(value) ?? true,
    minimum === undefined || value >= minimum,
    maximum === undefined || value <= maximum,
    exclusiveMinimum === undefined || value > exclusiveMinimum,
    exclusiveMaximum === undefined || value < exclusiveMaximum,
    Math.abs(value) <= Number.MAX_SAFE_INTEGER,
    !integer || Number.isInteger(value),
    multipleOf === undefined || isMultiple(multipleOf, value),
    format === undefined || hasFormat(format, value),
  ];
}

/** The largest output that is checked and handed to the application. */
export const MAX_OUTPUT_BYTES = 16 * 1024 * 1024;
/** A smaller limit would leave a cut result no room to say what is missing. */
export const MIN_RESULT_BYTES = 64;
