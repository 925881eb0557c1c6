import { childOf, type Json, type JsonObject } from "../../../runtime/core/json.js";
import { listOf } from "../../../runtime/values/describe.js";
import { describeDefaults } from "../mcp/schemas.js";
import type { DescribedSchema, LoadPackage, Loss } from "./inspection.js";
import { forEachSubschema } from "./subschemas.js";
import { definitionOf, readZod, type ZodFacts } from "./zod-tree.js";

/** Moves every part of a date and a time. */
const LATER_MS = Date.UTC(1971, 1, 3, 1, 1, 1, 1);
/** What a model must send for these to be coerced. */
const STAND_INS: Record<string, JsonObject> = {
  date: { type: "string", format: "date-time" },
  bigint: { type: "integer" },
};

type Side = "input" | "output";

interface Standard {
  vendor: string;
  jsonSchema?: Record<Side, (options: object) => Json>;
}

export interface Converter {
  load: LoadPackage;
  /** The framework's own conversion, for Zod 3 and for its own kinds of schema. */
  convert(schema: unknown): Promise<Json>;
}

/** The JSON Schema of what a schema takes, and what that cannot say. */
export async function describeInput(original: unknown, converter: Converter): Promise<DescribedSchema> {
  const facts = definitionOf(original) && readZod(original);
  const schema = await toJsonSchema(original, "input", converter);
  const moving = dropMovingDefaults(schema, await later(() => toJsonSchema(original, "input", converter)));
  // Even one that has not moved may be computed, from a variable or the current user. So the tool's own parser applies it.
  if (standardOf(original) || facts) describeDefaults(schema);
  forEachSubschema(schema, (part) => {
    if (facts?.flagged.has(part.pattern as string)) delete part.pattern;
  });
  const losses = facts ? lossesOf(facts) : [];
  if (!facts && (standardOf(original) || Object(original).validate)) {
    losses.push({
      message:
        "has a validator that toolc cannot look into. It still runs, but may have rules that the model cannot see.",
      remedy: "State any such rule in a description.",
    });
  }
  if (moving.length > 0) {
    losses.push({
      message: `computes the default of ${placesOf(moving)} for each call. That still happens, but the contract does not show it.`,
      remedy: "Say in the field's description what leaving it out means.",
    });
  }
  return { schema, losses };
}

export async function toJsonSchema(
  original: unknown,
  side: Side,
  { load, convert }: Converter,
): Promise<Json> {
  const { vendor = "zod", jsonSchema } = standardOf(original) ?? {};
  if (vendor !== "zod" && !jsonSchema)
    throw new Error(`This ${vendor} schema gives no Standard JSON Schema.`);
  let converted: Json;
  if ("_zod" in Object(original)) {
    // The frameworks refuse a whole tool for one date, and close objects that Zod leaves open.
    const libraryOptions = { unrepresentable: "any", override: standIn };
    type Core = { toJSONSchema(schema: unknown, options: object): Json };
    converted =
      jsonSchema?.[side]({ target: "draft-2020-12", libraryOptions }) ??
      (await load<Core>("zod/v4/core")).toJSONSchema(original, { ...libraryOptions, io: side });
  } else converted = jsonSchema?.[side]({ target: "draft-07" }) ?? (await convert(original));
  const schema: Json = JSON.parse(JSON.stringify(converted));
  if (definitionOf(original)) tidyZod(schema);
  return schema;
}

/** Takes out what Zod writes but does not mean as a rule. */
export function tidyZod(schema: Json): void {
  forEachSubschema(schema, (part) => {
    delete part.readOnly;
    if (part.minimum === Number.MIN_SAFE_INTEGER) delete part.minimum;
    if (part.maximum === Number.MAX_SAFE_INTEGER) delete part.maximum;
  });
}

function standardOf(schema: unknown): Standard | undefined {
  return Object(schema)["~standard"];
}

function standIn({ zodSchema, jsonSchema }: { zodSchema: unknown; jsonSchema: object }): void {
  Object.assign(jsonSchema, STAND_INS[String(definitionOf(zodSchema)?.type)]);
}

/** Does the work with the clock put forward. */
async function later<Result>(work: () => Promise<Result>): Promise<Result> {
  const real = Date;
  const now = (): number => real.now() + LATER_MS;
  globalThis.Date = new Proxy(real, {
    construct: (target, args) => Reflect.construct(target, args.length > 0 ? args : [now()]),
    get: (target, key) => (key === "now" ? now : Reflect.get(target, key)),
  });
  try {
    return await work();
  } finally {
    globalThis.Date = real;
  }
}

/** In a contract, a default such as a new id or today's date would be the same for ever. Returns their fields. */
function dropMovingDefaults(schema: Json, again: Json): string[] {
  const fields: string[] = [];
  forEachSubschema(schema, (part, place) => {
    if (JSON.stringify(part.default) === JSON.stringify(childOf(place.reduce(childOf, again), "default")))
      return;
    delete part.default;
    fields.push(place.filter((_, index) => place[index - 1] === "properties").join("."));
  });
  return fields;
}

function placesOf(paths: Iterable<string>): string {
  return listOf(
    [...new Set(paths)].map((path) => (path ? `\`${path}\`` : "its whole input")),
    "and",
  );
}

function lossesOf({ refined, notJson, flagged }: ZodFacts): Loss[] {
  const unseen = [...refined, ...flagged.values()];
  const losses = [...notJson].map(([path, type]) => ({
    message: `takes a ${type} as ${placesOf([path])}, which no JSON value is, so its schema refuses whatever a model sends there.`,
    remedy: type in STAND_INS ? `Use z.coerce.${type}().` : "Take JSON, and convert it with .transform().",
  }));
  const refinements = {
    message: `has refinements on ${placesOf(unseen)}. They still run, but the model cannot see them.`,
    remedy: "State each rule in a description, or in the contract's schema.",
  };
  return unseen.length > 0 ? [refinements, ...losses] : losses;
}
