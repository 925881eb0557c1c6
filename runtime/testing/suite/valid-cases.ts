import type { Json } from "../../core/json.js";
import type { ArraySchema, NumberSchema, StringSchema } from "../../core/schema.js";
import { numberVerdicts, stringVerdicts } from "../../values/limits.js";
import { formatPlace } from "../../values/path.js";
import type { Random } from "../../values/random.js";
import { samplePart } from "../../values/sample.js";
import { sampleNumber, sampleString } from "../../values/sample-scalar.js";
import { schemaOfItem } from "../../values/schema-tree.js";
import type { Validator } from "../../values/validator.js";
import { type Case, distinct, type Slot, withPart } from "./slots.js";

/** A bound beyond these is left to the gateway's own limits. */
export const [MAX_LENGTH, MAX_PATTERNED_LENGTH, MAX_ITEMS] = [70_000, 300, 1000];
const MAX_MEMBERS = 32;

/** What is special about a part, and the part, if one was found. */
export type Part = [what: string, part: Json | undefined];

/** Texts that naive code changes: normalising, trimming, counting in UTF-16, or escaping them. */
export const UNICODE = [
  "e\u0301\u00e9\u212b",
  "\u{1f469}\u200d\u{1f467}\u{20bb7}",
  "\u202e\u05d0\u0639\u200f",
  '\u0000\u2028"\\\n',
  "\ufeff\u00a0\u0130\u00df ",
];

/** `value` cut or filled up to a length. Undefined if an item cannot be made. */
export function itemsOf(
  validator: Validator,
  schema: ArraySchema,
  value: Json[],
  length: number,
  random: Random,
): Json[] | undefined {
  if (length > MAX_ITEMS) return undefined;
  const items = value.slice(0, length);
  while (items.length < length) {
    const repeatable = !schema.uniqueItems && items.length > (schema.prefixItems?.length ?? 0);
    const item = repeatable
      ? items.at(-1)
      : samplePart(validator, schemaOfItem(schema, items.length), random, "random");
    if (item === undefined) return undefined;
    items.push(item);
  }
  return items;
}

export function stringBounds(schema: StringSchema, random: Random): Part[] {
  const { minLength = 0, maxLength, pattern, format } = schema;
  const ofLength = (length: number): string | undefined =>
    length > (pattern || format ? MAX_PATTERNED_LENGTH : MAX_LENGTH)
      ? undefined
      : sampleString({ ...schema, minLength: length, maxLength: length }, random, true);
  return [
    ["at its shortest", ofLength(minLength)],
    ["at its longest", maxLength === undefined ? undefined : ofLength(maxLength)],
  ];
}

export function numberBounds(schema: NumberSchema, random: Random): Part[] {
  const step = schema.multipleOf ?? (schema.integer ? 1 : 0.001);
  const { minimum, maximum, exclusiveMinimum = Number.NaN, exclusiveMaximum = Number.NaN } = schema;
  const within = (narrower: Partial<NumberSchema>): number | undefined => {
    const value = Object.values(narrower).some(Number.isNaN)
      ? undefined
      : sampleNumber({ ...schema, ...narrower }, random, true);
    return value !== undefined && numberVerdicts(schema, value).every(Boolean) ? value : undefined;
  };
  return [
    ["at its least", within({ maximum: minimum ?? exclusiveMinimum + step })],
    ["at its most", within({ minimum: maximum ?? exclusiveMaximum - step })],
  ];
}

function boundsOf(validator: Validator, { schema, value }: Slot, random: Random): Part[] {
  const members = (fits: Json[]): Part[] =>
    fits.slice(0, MAX_MEMBERS).map((member) => [`as ${JSON.stringify(member)}`, member]);
  switch (schema.kind) {
    case "boolean":
      return members(schema.enum ?? [true, false]);
    case "string":
      return schema.enum ? members(schema.enum) : stringBounds(schema, random);
    case "number":
      return schema.enum ? members(schema.enum) : numberBounds(schema, random);
    case "union":
      return schema.branches.some(({ kind }) => kind === "null") ? members([null]) : [];
    case "array":
      return [schema.minItems ?? 0, schema.maxItems ?? []]
        .flat()
        .map((length) => [
          `with ${length} items`,
          itemsOf(validator, schema, value as Json[], length, random),
        ]);
    default:
      return [];
  }
}

function casesOf(validator: Validator, slots: readonly Slot[], partsOf: (slot: Slot) => Part[]): Case[] {
  return distinct(
    slots.flatMap((slot) =>
      partsOf(slot).flatMap(([what, part]) => {
        if (part === undefined) return [];
        const input = withPart(slot.whole, slot.place, part);
        // New items are only likely to fit.
        const grew = Array.isArray(part) && part.length > (slot.value as Json[]).length;
        return (slot.plain && !grew) || validator.accepts(input)
          ? { what: `${formatPlace(slot.place)} ${what}`, input }
          : [];
      }),
    ),
  );
}

/** Inputs with one part at a limit of its schema. */
export function boundaryCases(validator: Validator, slots: readonly Slot[], random: Random): Case[] {
  return casesOf(validator, slots, (slot) => boundsOf(validator, slot, random));
}

/** Inputs with awkward characters in one text, and with as many astral ones as its length allows. */
export function unicodeCases(validator: Validator, slots: readonly Slot[]): Case[] {
  return casesOf(validator, slots, ({ schema }) => {
    if (schema.kind !== "string" || schema.enum || schema.format) return [];
    const { minLength = 0, maxLength = Number.POSITIVE_INFINITY } = schema;
    const sized = (text: string): string => [...text.repeat(1 + minLength / 3)].slice(0, maxLength).join("");
    const texts = UNICODE.join("").length <= maxLength ? [UNICODE.join("")] : UNICODE;
    const astral = maxLength <= MAX_LENGTH / 4 ? ["\u{1f600}".repeat(maxLength)] : [];
    return [...texts.map(sized), ...astral]
      .filter((text) => stringVerdicts(schema, text).every(Boolean))
      .map((text) => ["with awkward characters", text]);
  });
}
