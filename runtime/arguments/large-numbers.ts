import type { Json, Place } from "../core/json.js";
import type { Schema, SchemaDocument } from "../core/schema.js";
import { readDecimal } from "../values/decimal.js";
import { formsAt } from "./places.js";

/** From here on a number prints with an exponent, and no 64-bit id reaches it. */
const BEYOND_IDS = 1e21;
/** An id that was rounded has 15 to 17 digits; one with this few was written that way. */
const ROUND_DIGITS = 10;

export const TOO_MANY_DIGITS = "too many digits for a JSON number to hold exactly";

/**
 * The numbers beyond 2^53 that may be ids, rounded by whoever parsed them. Only a field that takes fractions
 * may hold such a number, and only one that is plainly a magnitude, such as 6.02e23.
 */
export function roundedPlaces(document: SchemaDocument, value: Json, place: Place = []): Place[] {
  if (typeof value === "number" && Math.abs(value) > Number.MAX_SAFE_INTEGER) {
    const size = Math.abs(value);
    const isMagnitude = size >= BEYOND_IDS || readDecimal(String(size)).digits.length <= ROUND_DIGITS;
    return isMagnitude && formsAt(document, place).some(takesFractions) ? [] : [place];
  }
  if (typeof value !== "object" || value === null) return [];
  const parts = Array.isArray(value) ? [...value.entries()] : Object.entries(value);
  return parts.flatMap(([key, part]) => roundedPlaces(document, part, [...place, key]));
}

/** What to send instead of a number with too many digits, where these forms are allowed. */
export function adviceOnDigits(forms: readonly Schema[]): string | undefined {
  if (forms.some(({ kind }) => kind === "string" || kind === "any")) {
    return "the exact digits as a string, in quotes";
  }
  if (forms.some(takesFractions))
    return `a number of at most ${ROUND_DIGITS} digits with an exponent, such as 7.2e18`;
  if (!forms.some(({ kind }) => kind === "number")) return undefined;
  return `an integer of at most ${Number.MAX_SAFE_INTEGER}; this field cannot take a larger one, even as a string`;
}

function takesFractions(form: Schema): boolean {
  return form.kind === "any" || (form.kind === "number" && !form.integer);
}
