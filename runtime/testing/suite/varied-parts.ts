import { isObject, type Json, type JsonObject, type Place, partAt } from "../../core/json.js";
import type { ArraySchema, ObjectSchema, Schema, StringSchema, UnionSchema } from "../../core/schema.js";
import { formatPlace } from "../../values/path.js";
import type { Random } from "../../values/random.js";
import { type SampleSize, samplePart } from "../../values/sample.js";
import { enumOf, resolve, schemaOfItem, schemaOfKey, tagsOf } from "../../values/schema-tree.js";
import type { Validator } from "../../values/validator.js";
import { AWKWARD_KEYS, awkwardNumbers, awkwardTexts, edgeTimes } from "./awkward-values.js";
import { itemsOf, numberBounds, stringBounds } from "./valid-cases.js";

export type Kind = "member" | "optional" | "bound" | "list" | "text" | "time" | "borrowed";

/** One change to an input. Without a `part`, the key at `place` is taken out. */
export interface Edit {
  kind: Kind;
  what: string;
  place: Place;
  part: Json | undefined;
}

/** Where new parts come from. */
export interface Supply {
  validator: Validator;
  random: Random;
  /** The inputs of the sandbox's other calls. */
  others: readonly Json[];
  /** The values that the world has in the same field as this one. */
  peersOf(value: string | number): Json[];
}

/** Reserved never to resolve, which example.com does. */
export const NO_HOST = "example.invalid";

export function madeUp({ validator, random }: Supply, schema: Schema, size: SampleSize): Json | undefined {
  const part = samplePart(validator, schema, random, size);
  return part === undefined ? part : JSON.parse(JSON.stringify(part).replaceAll("example.com", NO_HOST));
}

type Change = [kind: Kind, what: string, part: Json | undefined];

function textChanges(supply: Supply, schema: StringSchema, known: string): Change[] {
  const times = edgeTimes(schema, known);
  if (times) return times.map((time) => ["time", "at an edge of the calendar or clock", time]);
  return [
    ...stringBounds(schema, supply.random).map(([what, part]): Change => ["bound", what, part]),
    ["bound", "as one character", "a"],
    ["bound", "as a long text", schema.maxLength === undefined ? "long ".repeat(400) : undefined],
    ...awkwardTexts(schema, known).map(([what, text]): Change => ["text", what, text]),
    ...[1, 2, 3].map((): Change => ["text", "made up", madeUp(supply, schema, "random")]),
  ];
}

function listChanges(supply: Supply, schema: ArraySchema, items: Json[], place: Place): Change[] {
  const { minItems = 0, maxItems = 30 } = schema;
  const sized = (length: number): Json | undefined =>
    itemsOf(supply.validator, schema, items, length, supply.random);
  const borrowed = supply.others.flatMap((other) => partAt(other, place) ?? []).slice(0, 4);
  const added = [...borrowed, madeUp(supply, schemaOfItem(schema, items.length), "minimal")];
  return [
    ...[minItems, 1, maxItems].map((length): Change => ["list", `with ${length} items`, sized(length)]),
    ["list", "with an item twice", [...items, ...items.slice(0, 1)]],
    ["list", "in reverse", items.toReversed()],
    // A write that fails at a later item must undo the earlier ones.
    ...added.map(
      (item): Change => ["list", "with one more item", item === undefined ? item : [...items, item]],
    ),
  ];
}

/** Another branch keeps the fields that it shares with this one, since those may be ids. */
function branchChanges(supply: Supply, { branches }: UnionSchema, known: Json): Change[] {
  return branches.flatMap((written): Change[] => {
    const branch = resolve(supply.validator.document, written);
    const part = madeUp(supply, branch, "minimal");
    const what = part === null ? "as null" : "in another form";
    if (branch.kind !== "object" || !isObject(part) || !isObject(known)) return [["member", what, part]];
    const tags = tagsOf(branch).map(({ key }) => key);
    const shared = Object.entries(known).filter(([key]) => Object.hasOwn(part, key) && !tags.includes(key));
    return [{ ...part, ...Object.fromEntries(shared) }, part].map((form) => ["member", what, form]);
  });
}

function changesOf(supply: Supply, schema: Schema, known: Json, place: Place): Change[] {
  const members = enumOf(schema) ?? (schema.kind === "boolean" ? [true, false] : undefined);
  if (members) return members.map((member) => ["member", `as ${JSON.stringify(member)}`, member]);
  switch (schema.kind) {
    case "string":
      return textChanges(supply, schema, known as string);
    case "number":
      return [
        ...numberBounds(schema, supply.random).map(([what, part]): Change => ["bound", what, part]),
        ...awkwardNumbers(schema, known as number).map((part): Change => ["bound", `as ${part}`, part]),
      ];
    case "array":
      return listChanges(supply, schema, known as Json[], place);
    case "union":
      return branchChanges(supply, schema, known);
    case "any":
      return [null, false, 0, "", [], {}, [{ a: [null] }]].map((part) => ["member", "in another form", part]);
    default:
      return [];
  }
}

function fieldEdits(supply: Supply, schema: ObjectSchema, known: JsonObject, place: Place): Edit[] {
  const edits: Edit[] = [];
  const add = (kind: Kind, key: string, what: string, part?: Json): void =>
    void edits.push({ kind, what: `${formatPlace([...place, key])} ${what}`, place: [...place, key], part });
  for (const { name, required, schema: field } of schema.properties) {
    const part = Object.hasOwn(known, name) ? undefined : madeUp(supply, field, "minimal");
    if (part !== undefined) add("optional", name, "added", part);
    else if (!required) add("optional", name, "left out");
  }
  const declared = new Set(schema.properties.map(({ name }) => name));
  const fields = Object.entries(known).filter(([key]) => declared.has(key));
  if (fields.length < Object.keys(known).length)
    edits.push({
      kind: "list",
      what: `${formatPlace(place)} emptied`,
      place,
      part: Object.fromEntries(fields),
    });
  for (const key of ["key", ...AWKWARD_KEYS]) {
    const entry = declared.has(key) ? undefined : schemaOfKey(schema, key);
    const part = entry && madeUp(supply, entry, "minimal");
    if (part !== undefined) add(key === "key" ? "list" : "text", key, "added as a key", part);
  }
  // Such as a transfer to the account that it comes from, or a period that ends as it starts.
  const shapeOf = (key: string): string => {
    const { kind, format, pattern, maxLength } = schemaOfKey(schema, key) as StringSchema;
    return JSON.stringify([kind, format, pattern, maxLength]);
  };
  for (const [key] of fields) {
    for (const [twin, part] of fields
      .filter(([other]) => other !== key && shapeOf(other) === shapeOf(key))
      .slice(0, 2))
      add("borrowed", key, `the same as ${twin}`, part);
  }
  return edits;
}

/** The changes to try at one node of an input. The contract may refuse any of them. */
export function editsOf(supply: Supply, schema: Schema, known: Json, place: Place): Edit[] {
  if (schema.kind === "object" && !enumOf(schema))
    return fieldEdits(supply, schema, known as JsonObject, place);
  const changes = changesOf(supply, schema, known, place);
  if ((schema.kind === "string" || schema.kind === "number") && !schema.enum) {
    for (const other of supply.others) changes.push(["borrowed", "as in another call", partAt(other, place)]);
    for (const peer of supply.peersOf(known as string))
      changes.push(["borrowed", "as in another record", peer]);
  }
  return changes.flatMap(([kind, what, part]) =>
    part === undefined ? [] : { kind, what: `${formatPlace(place)} ${what}`, place, part },
  );
}
