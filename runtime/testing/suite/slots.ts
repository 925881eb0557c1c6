import { childOf, type Json, type JsonObject, type Place, setOwn } from "../../core/json.js";
import type { Schema } from "../../core/schema.js";
import type { LoadedVersion } from "../../gateway/tools/catalogue.js";
import { canonicalJson } from "../../values/canonical.js";
import type { Random } from "../../values/random.js";
import { type SampleSize, sampleValue } from "../../values/sample.js";
import { isDecidedByType, rulesOf, someSchema } from "../../values/schema-tree.js";
import type { Validator } from "../../values/validator.js";
import { walkValue } from "../../values/walk.js";
import { examplesOf, validInput } from "./subject.js";

/** Well within the gateway's default limit on arguments, in any provider's form. */
export const MAX_CHARACTERS = 100_000;

/** One node of a schema, with a valid value that has a part there. */
export interface Slot {
  schema: Schema;
  whole: Json;
  place: Place;
  value: Json;
  /** The schema that is written at this place, as against a branch or a target of it. */
  outermost: boolean;
  /** Nothing but the node's own limits decides about a new part here, so no validator need be asked. */
  plain: boolean;
}

/** An input, and what is special about it. */
export interface Case {
  what: string;
  input: Json;
}

export function distinct(cases: Case[]): Case[] {
  const byText = new Map(cases.toReversed().map((one) => [canonicalJson(one.input), one]));
  return [...byText].flatMap(([text, one]) => (text.length <= MAX_CHARACTERS ? one : [])).reverse();
}

/** Valid inputs, the smallest first: enough of them to reach most nodes, and `extra` more. */
export function validInputs(version: LoadedVersion, random: Random, extra = 0): Json[] {
  const first = validInput(version);
  if (first === undefined) return [];
  const { document } = version.input;
  const branches = someSchema(
    document,
    document.root,
    (node) => node.kind === "union" && !isDecidedByType(node),
  );
  const sizes = Array<SampleSize>(branches ? 4 : 1)
    .fill("full")
    .concat(Array(extra).fill("random"));
  const inputs = [
    first,
    ...examplesOf(version),
    ...sizes.flatMap((size) => sampleValue(version.input, random, size) ?? []),
  ];
  return distinct(inputs.map((input) => ({ what: "", input }))).map(({ input }) => input);
}

function isEntangled(schema: Schema): boolean {
  if (schema.kind === "union") return !isDecidedByType(schema);
  if (schema.kind === "array" && schema.uniqueItems) return true;
  return rulesOf(schema).length > 0 || (schema.kind === "object" && schema.patterns !== undefined);
}

/** Each node that the values reach, once. */
export function slotsOf(validator: Validator, wholes: readonly Json[]): Slot[] {
  const slots = new Map<Schema, Slot>();
  for (const whole of wholes) {
    const plainAt: boolean[] = [];
    let previous: { depth: number; passesOn: boolean } | undefined;
    walkValue(validator, whole, (schema, value, place) => {
      const depth = place.length;
      const outermost = !(previous?.passesOn && previous.depth === depth);
      const plain = (plainAt[outermost ? depth - 1 : depth] ?? true) && !isEntangled(schema);
      plainAt[depth] = plain;
      previous = { depth, passesOn: schema.kind === "union" || schema.kind === "ref" };
      if (!slots.has(schema))
        slots.set(schema, { schema, whole, place: [...place], value, outermost, plain });
    });
  }
  return [...slots.values()];
}

/** A copy with another part at a place. Undefined takes a key out. */
export function withPart(whole: Json, [key, ...rest]: Place, part: Json | undefined): Json {
  if (key === undefined) return part ?? null;
  const child = rest.length > 0 ? withPart(childOf(whole, key) ?? null, rest, part) : part;
  if (Array.isArray(whole)) return whole.with(Number(key), child ?? null);
  const copy = { ...(whole as JsonObject) };
  if (child === undefined) delete copy[key];
  else setOwn(copy, String(key), child);
  return copy;
}
