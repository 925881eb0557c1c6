import type { NumberSchema, Schema, StringSchema } from "../../../core/schema.js";
import { numberVerdicts, stringVerdicts } from "../../../values/limits.js";
import { seededRandom } from "../../../values/random.js";
import { sampleNumber, sampleString } from "../../../values/sample-scalar.js";
import { enumOf } from "../../../values/schema-tree.js";
import { lengthOf } from "../../../values/validator.js";

export type Scalar = string | number | boolean;

const SAMPLES = 6;
const MAX_LENGTH = 2 ** 20;
/** After this many values at one place, a mask that is taken will do. */
const MAX_DISTINCT = 1000;

/** A text of x's, which ends in letters that spell `serial`. */
export function filler(length: number, serial: number): string {
  const letters =
    serial === 0 ? "" : String(serial).replace(/\d/g, (digit) => "qjzvkwbfgy"[Number(digit)] ?? "");
  return length === 0 ? "" : letters.padStart(length, "x").slice(-length);
}

/**
 * Masks the scalars of one place in an input. A mask meets and breaks the same limits as its value. That is all
 * that a sensitive value passes on; another also keeps its length or size, or stays if the contract lists it.
 */
export class ScalarMasks {
  readonly #schemas: readonly Schema[];
  readonly #sensitive: boolean;
  readonly #masks = new Map<Scalar, Scalar>();
  readonly #taken = new Set<Scalar>();
  readonly #random = seededRandom(1);

  constructor(schemas: readonly Schema[], sensitive: boolean) {
    this.#schemas = schemas;
    this.#sensitive = sensitive;
  }

  /** Equal values get equal masks, and others get other masks where the limits leave room. */
  of(value: Scalar): Scalar {
    const mask = this.#masks.get(value) ?? this.#choose(value);
    this.#masks.set(value, mask);
    this.#taken.add(mask);
    return mask;
  }

  #choose(value: Scalar): Scalar {
    const isListed = (schema: Schema): boolean =>
      enumOf(schema)?.includes(value) ?? (schema.kind === "boolean" && typeof value === "boolean");
    if (!this.#sensitive && this.#schemas.some(isListed)) return value;

    const wanted = this.#verdicts(value);
    let best: { mask: Scalar; distance: number } | undefined;
    for (const mask of this.#candidates(value)) {
      let distance = this.#taken.has(mask) && this.#masks.size < MAX_DISTINCT ? 1 : 0;
      for (const [index, verdicts] of this.#verdicts(mask).entries()) {
        const others = wanted[index] ?? [];
        // Whether it passes counts for more than which limits it breaks.
        if (verdicts.every(Boolean) !== others.every(Boolean)) distance += 100;
        distance += 2 * verdicts.filter((verdict, limit) => verdict !== others[limit]).length;
      }
      if (distance === 0) return mask;
      if (!best || distance < best.distance) best = { mask, distance };
    }
    return best?.mask ?? "";
  }

  #verdicts(value: Scalar): boolean[][] {
    return this.#schemas.map((schema) => {
      if (schema.kind === "string" && typeof value === "string") return stringVerdicts(schema, value);
      if (schema.kind === "number" && typeof value === "number") return numberVerdicts(schema, value);
      return [enumOf(schema)?.includes(value) ?? true];
    });
  }

  #candidates(value: Scalar): Iterable<Scalar> {
    if (typeof value === "boolean") return [true, false];
    return typeof value === "string" ? this.#texts(value) : this.#numbers(value);
  }

  *#texts(value: string): Iterable<string> {
    const schemas = this.#schemas.filter((schema): schema is StringSchema => schema.kind === "string");
    const serial = this.#masks.size;
    const bounds = schemas.flatMap(({ minLength = 1, maxLength = 8 }) => [
      maxLength + 1,
      maxLength,
      minLength,
      minLength - 1,
    ]);
    const lengths = [...(this.#sensitive ? [] : [lengthOf(value)]), 8, ...bounds].filter(
      (length) => length >= 0 && length <= MAX_LENGTH,
    );
    for (const length of lengths) yield filler(length, serial);
    yield* [`${filler(2, serial)}@x.xx`, `x:${filler(2, serial)}`];
    for (const schema of schemas) {
      yield* schema.enum ?? [];
      const unbounded = { ...schema, minLength: undefined, maxLength: undefined };
      const tooLong = { ...unbounded, minLength: Math.min((schema.maxLength ?? 0) + 1, 4096) };
      for (const limits of [...Array<StringSchema>(SAMPLES).fill(schema), tooLong, unbounded])
        yield sampleString(limits, this.#random, true) ?? "";
    }
    // For a pattern that letters meet.
    for (const length of lengths) yield "?".repeat(length);
  }

  *#numbers(value: number): Iterable<number> {
    const schemas = this.#schemas.filter((schema): schema is NumberSchema => schema.kind === "number");
    const serial = this.#masks.size;
    const size = Math.sign(value) * 10 ** Math.min(15, Math.floor(Math.log10(Math.abs(value) || 1)));
    const bounds = schemas.flatMap((schema) =>
      [schema.minimum, schema.maximum, schema.exclusiveMinimum, schema.exclusiveMaximum].flatMap(
        (bound) => bound ?? [],
      ),
    );
    for (const anchor of [...(this.#sensitive ? [] : [size]), 1, ...bounds])
      for (const step of [serial, 0, 1 + serial, -1 - serial, 0.5, -0.5, 0.0001]) yield anchor + step;
    for (const schema of schemas) {
      yield* schema.enum ?? [];
      for (let count = 0; count < SAMPLES; count++) yield sampleNumber(schema, this.#random, false) ?? 1;
    }
    yield* [2 ** 40, 2 ** 60];
  }
}
