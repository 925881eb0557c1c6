import type { Json } from "../../runtime/core/json.js";
import type { SchemaDocument, StringSchema } from "../../runtime/core/schema.js";
import { withinTimeLimit } from "../../runtime/values/time-limit.js";
import type { Validator } from "../../runtime/values/validator.js";
import { quickLengthOf } from "../schema/backtracking.js";
import { validatorFor } from "../schema/compile-validator.js";

/** Ends a piece of work that has taken too many steps, or met a pattern that backtracks without end. */
export class GivenUp extends Error {}

export function unlessGivenUp<T>(work: () => T, otherwise: T): T {
  try {
    return work();
  } catch (error) {
    if (error instanceof GivenUp) return otherwise;
    throw error;
  }
}

/** The least size of value at which each schema's patterns have run out of time. */
const slowSizes = new WeakMap<SchemaDocument, number>();

/** Does work that matches a schema's patterns against a value; with no value, against any that it makes. */
function matching<T>(document: SchemaDocument, value: Json | undefined, work: () => T): T {
  if (document.quickLength === undefined) return work();
  const size = value === undefined ? Number.MAX_VALUE : JSON.stringify(value).length;
  const isSlow = size >= (slowSizes.get(document) ?? Number.POSITIVE_INFINITY);
  const done = isSlow ? undefined : withinTimeLimit(document, size, () => ({ result: work() }));
  if (done) return done.result;
  if (!isSlow) slowSizes.set(document, size);
  throw new GivenUp();
}

/** The same with the schema's real validator. */
export function validating<T>(
  document: SchemaDocument,
  value: Json | undefined,
  work: (validator: Validator) => T,
): T {
  const validator = validatorFor(document);
  // Compiling it must neither count against the time, nor be stopped halfway.
  validator.accepts(null);
  return matching(document, value, () => work(validator));
}

const documents = new Map<string, SchemaDocument>();

/** The same for one pattern or format. */
export function matchingText(
  limit: Pick<StringSchema, "pattern" | "format">,
  text: string,
  test: () => boolean,
): boolean {
  const key = JSON.stringify(limit);
  const root: StringSchema = { kind: "string", ...limit };
  const document = documents.get(key) ?? { root, quickLength: quickLengthOf(root) };
  documents.set(key, document);
  return matching(document, text, test);
}
