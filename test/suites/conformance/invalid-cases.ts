import { convert } from "../../../runtime/arguments/convert.js";
import { type Json, type JsonObject, jsonType, type Place } from "../../../runtime/core/json.js";
import type { NumberSchema, ObjectSchema, StringSchema } from "../../../runtime/core/schema.js";
import { DEFAULT_LIMITS } from "../../../runtime/gateway/api/settings.js";
import { type Case, type Slot, withPart } from "../../../runtime/testing/suite/slots.js";
import { itemsOf, MAX_LENGTH, type Part } from "../../../runtime/testing/suite/valid-cases.js";
import { numberVerdicts, stringVerdicts } from "../../../runtime/values/limits.js";
import { formatPlace } from "../../../runtime/values/path.js";
import type { Random } from "../../../runtime/values/random.js";
import { allowsType, enumOf, schemaOfKey } from "../../../runtime/values/schema-tree.js";
import { lengthOf, type Validator } from "../../../runtime/values/validator.js";

type Mistake =
  "missing field" | "extra field" | "wrong type" | "wrong enum member" | "broken bound" | "oversized string";

export interface InvalidCase extends Case {
  mistake: Mistake;
  place: Place;
}

/** One of each type. None can be converted to another. */
const OF_EACH_TYPE: Json[] = ["some text", 7, true, null, ["an item"], { a: "value" }];
const EXTRA_KEY = "not_in_the_contract";

type Fault = [mistake: Mistake, ...part: Part];

function stringFaults(schema: StringSchema, value: string): Fault[] {
  const { minLength = 0, maxLength = MAX_LENGTH, pattern, format } = schema;
  // The last letter is Cyrillic.
  if (schema.enum) return [["wrong enum member", "is no member", `${value}_\u0430`]];
  const characters = [...value];
  const breaking = (limits: Partial<StringSchema>): string | undefined =>
    ["?! (", "", "x", "\n~"].find((text) =>
      stringVerdicts({ kind: "string", ...limits }, text).includes(false),
    );
  const faults: Fault[] = [
    ["broken bound", "breaks its pattern", pattern && breaking({ pattern })],
    ["broken bound", "breaks its format", format && breaking({ format })],
  ];
  if (minLength > 0)
    faults.push(["broken bound", "is too short", characters.slice(0, minLength - 1).join("")]);
  if (maxLength < MAX_LENGTH) {
    const filling = (characters.at(-1) ?? "a").repeat(maxLength + 1 - lengthOf(value));
    faults.push(["oversized string", "is one character too long", value + filling]);
  }
  return faults;
}

function numberFaults(schema: NumberSchema, value: number): Fault[] {
  const { minimum = Number.NaN, maximum = Number.NaN, multipleOf = Number.NaN, integer } = schema;
  const step = schema.multipleOf ?? (integer ? 1 : 0.001);
  const faults: Fault[] = [
    ["wrong type", "is not whole", integer && value + 0.5],
    ["wrong enum member", "is no member", schema.enum && Math.max(...schema.enum) + 1],
    ["broken bound", "is too small", minimum - step],
    ["broken bound", "is too large", maximum + step],
    ["broken bound", "is at its exclusive minimum", schema.exclusiveMinimum],
    ["broken bound", "is at its exclusive maximum", schema.exclusiveMaximum],
    ["broken bound", "is not a multiple", value + multipleOf / 2],
  ];
  return faults.filter(
    ([, , part]) =>
      Math.abs(Number(part)) <= Number.MAX_SAFE_INTEGER &&
      numberVerdicts(schema, Number(part)).includes(false),
  );
}

function objectFaults(schema: ObjectSchema, value: JsonObject): Fault[] {
  const { properties, minProperties = 0, maxProperties } = schema;
  const faults = properties
    .filter(({ required }) => required)
    .map(({ name }): Fault => ["missing field", `lacks ${name}`, withPart(value, [name], undefined)]);
  if ((schemaOfKey(schema, EXTRA_KEY)?.kind ?? "never") === "never")
    faults.push(["extra field", `has ${EXTRA_KEY}`, { ...value, [EXTRA_KEY]: true }]);
  const entries = Object.entries(value);
  if (minProperties > 0)
    faults.push([
      "broken bound",
      "has too few keys",
      Object.fromEntries(entries.slice(0, minProperties - 1)),
    ]);
  if (maxProperties !== undefined && maxProperties < MAX_LENGTH / 100) {
    const more = Array.from({ length: maxProperties + 1 }, (_, index) => [
      `key${index}`,
      entries.at(-1)?.[1] ?? "a",
    ]);
    faults.push([
      "broken bound",
      "has too many keys",
      Object.fromEntries([...entries, ...more].slice(0, maxProperties + 1)),
    ]);
  }
  return faults;
}

function faultsOf(validator: Validator, { schema, value }: Slot, random: Random): Fault[] {
  switch (schema.kind) {
    case "string":
      return stringFaults(schema, value as string);
    case "number":
      return numberFaults(schema, value as number);
    case "boolean":
      return enumOf(schema)?.length === 1 ? [["wrong enum member", "is no member", !value]] : [];
    case "object":
      return objectFaults(schema, value as JsonObject);
    case "array": {
      const items = value as Json[];
      const { minItems = 0, maxItems = Number.POSITIVE_INFINITY, uniqueItems } = schema;
      return [
        ["broken bound", "has too few items", minItems > 0 ? items.slice(0, minItems - 1) : undefined],
        ["broken bound", "has too many items", itemsOf(validator, schema, items, maxItems + 1, random)],
        [
          "broken bound",
          "repeats an item",
          uniqueItems && items.length > 0 ? [...items, ...items.slice(0, 1)] : undefined,
        ],
      ];
    }
    default:
      return [];
  }
}

/** Inputs with one mistake each. Only where another branch or a rule has a say is the validator asked. */
export function invalidCases(validator: Validator, slots: readonly Slot[], random: Random): InvalidCase[] {
  return slots.flatMap((slot) => {
    const { schema, whole, place, outermost, plain } = slot;
    const faults = faultsOf(validator, slot, random);
    // At the root, a string would be read as JSON text, and null as no arguments.
    const types = place.length === 0 ? [[]] : outermost ? OF_EACH_TYPE : [];
    const wrong = types.filter((part) => !allowsType(validator.document, schema, jsonType(part)));
    if (wrong.length > 0) faults.push(["wrong type", "has the wrong type", random.pick(wrong)]);
    return faults.flatMap(([mistake, what, part]) => {
      if (part === undefined) return [];
      const input = withPart(whole, place, part);
      // A text may read as a value of another branch's type.
      const mayPass = !plain || (!outermost && typeof part === "string");
      if (mayPass && validator.accepts(convert(validator, input, DEFAULT_LIMITS.argumentDepth))) return [];
      return {
        mistake,
        place,
        input,
        what: `${place.length > 0 ? formatPlace(place) : "the input"} ${what}`,
      };
    });
  });
}
