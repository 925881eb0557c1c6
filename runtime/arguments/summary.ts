import { getOwn, isObject, type Json, type JsonType, jsonType, type Place, setOwn } from "../core/json.js";
import type { Schema } from "../core/schema.js";
import { formatPlace } from "../values/path.js";
import { enumOf } from "../values/schema-tree.js";
import type { ArgumentForm } from "./form.js";
import { formsOf } from "./places.js";
import { sensitivityAt } from "./sensitivity.js";

const MAX_FIELDS = 64;
const MAX_DEPTH = 4;

export interface FieldSummary {
  type: JsonType;
  /** Of a string, in UTF-16 units. */
  length?: number;
  /** An array's items or an object's keys. */
  count?: number;
  /** Only where the contract lists it in an enum. */
  member?: string | number | boolean;
}

/** By the path of each declared field that was given. A sensitive one shows its type and no more. */
export type ArgumentSummary = Record<string, FieldSummary>;

/** A declared field, across the branches of any unions on the way to it. */
interface Field {
  name: string;
  path: string;
  sensitive: boolean;
  members: Set<Json>;
  below(): Field[];
}

const rootFields = new WeakMap<ArgumentForm, Field[]>();

/** The shape of an input for events. Every text in it is the contract's own. */
export function summariseArguments(form: ArgumentForm, input: Json): ArgumentSummary {
  const summary: ArgumentSummary = {};
  let room = MAX_FIELDS;
  const add = (fields: Field[], object: Json): void => {
    if (!isObject(object)) return;
    for (const field of fields) {
      const value = getOwn(object, field.name);
      if (value === undefined || room-- <= 0) continue;
      setOwn(summary, field.path, summarise(field, value));
      if (isObject(value) && !field.sensitive) add(field.below(), value);
    }
  };
  const fields = rootFields.get(form) ?? fieldsOf(form, [form.version.input.root], []);
  rootFields.set(form, fields);
  add(fields, input);
  return summary;
}

function summarise({ sensitive, members }: Field, value: Json): FieldSummary {
  const type = jsonType(value);
  if (sensitive || value === null) return { type };
  if (typeof value === "object")
    return { type, count: (Array.isArray(value) ? value : Object.keys(value)).length };
  if (members.has(value)) return { type, member: value };
  return typeof value === "string" ? { type, length: value.length } : { type };
}

function fieldsOf(form: ArgumentForm, parents: Schema[], parentPlace: Place): Field[] {
  if (parentPlace.length >= MAX_DEPTH) return [];
  const document = form.version.input;
  const declared = new Map<string, Schema[]>();
  for (const parent of formsOf(document, parents)) {
    if (parent.kind !== "object") continue;
    for (const { name, schema } of parent.properties)
      declared.set(name, [...(declared.get(name) ?? []), schema]);
  }
  return Array.from(declared, ([name, schemas]) => {
    const place = [...parentPlace, name];
    let below: Field[] | undefined;
    return {
      name,
      path: formatPlace(place),
      sensitive: sensitivityAt(form, place) === "inside",
      members: new Set(formsOf(document, schemas).flatMap((schema) => enumOf(schema) ?? [])),
      below: () => (below ??= fieldsOf(form, schemas, place)),
    };
  });
}
