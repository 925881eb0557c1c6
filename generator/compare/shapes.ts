import { type Json, jsonType } from "../../runtime/core/json.js";
import type { ObjectSchema, Property, Schema, SchemaDocument } from "../../runtime/core/schema.js";
import { jsonEqual } from "../../runtime/values/canonical.js";
import { keySteps, type PathStep } from "../../runtime/values/path.js";
import {
  type Alternative,
  alternatives,
  enumOf,
  isAlwaysPresent,
  propertyOf,
  schemaOfKey,
} from "../../runtime/values/schema-tree.js";
import { unwraps } from "../../runtime/values/shim.js";
import type { Operation, Passage } from "../../runtime/values/shim-plan.js";

// These say which fields there are between two steps, and of what type. They keep no rules, and prove nothing.

const ANY: Schema = { kind: "any" };
const EMPTY: ObjectSchema = { kind: "object", properties: [] };

export interface Stage {
  operation: Operation;
  /** What the source has become by the time of this operation. */
  before: SchemaDocument;
  /** What the operation must leave, for the later ones to reach the target. */
  after: SchemaDocument;
}

export function stagesOf({ source, target }: Passage, operations: readonly Operation[]): Stage[] {
  const before = [source];
  const after = [target];
  for (const operation of operations) before.push(reshape(before.at(-1) as SchemaDocument, operation, true));
  for (const operation of operations.toReversed())
    after.unshift(reshape(after[0] as SchemaDocument, operation, false));
  return operations.map((operation, index) => ({
    operation,
    before: before[index] as SchemaDocument,
    after: after[index + 1] as SchemaDocument,
  }));
}

export function shapeAfter(source: SchemaDocument, operations: readonly Operation[]): SchemaDocument {
  return operations.reduce((document, operation) => reshape(document, operation, true), source);
}

/** Every form that a value at the path may take. */
export function shapeAt(document: SchemaDocument, path: readonly PathStep[]): Schema {
  const forms: Schema[] = [];
  editAt(document, document.root, path, (form) => {
    forms.push(form);
    return form;
  });
  return forms.length === 0 ? ANY : either(forms);
}

function either(branches: Schema[]): Schema {
  return branches.length === 1 ? (branches[0] as Schema) : { kind: "union", branches };
}

function editAt(
  document: SchemaDocument,
  schema: Schema,
  [step, ...rest]: readonly PathStep[],
  edit: (form: Alternative) => Schema,
): Schema {
  const inner = (child: Schema): Schema => editAt(document, child, rest, edit);
  const forms = alternatives(document, schema).map((form): Schema => {
    if (step === undefined) return edit(form);
    if (step === "items")
      return form.kind === "array"
        ? { ...form, prefixItems: form.prefixItems?.map(inner), items: inner(form.items) }
        : form;
    if (form.kind !== "object") return form;
    const properties = form.properties.map((property) =>
      step === "values" || property.name === step.key
        ? { ...property, schema: inner(property.schema) }
        : property,
    );
    if (step !== "values") return { ...form, properties };
    const patterns = form.patterns?.map((entry) => ({ ...entry, schema: inner(entry.schema) }));
    return { ...form, properties, patterns, additional: form.additional && inner(form.additional) };
  });
  return forms.length === 0 ? schema : { ...either(forms), default: schema.default };
}

function reshape(document: SchemaDocument, operation: Operation, forwards: boolean): SchemaDocument {
  const edit = (form: Alternative): Schema => {
    if (operation.do === "convert") return ANY;
    if (operation.do === "map") {
      return mapped(
        form,
        forwards ? operation.values : operation.values.map(({ from, to }) => ({ from: to, to: from })),
      );
    }
    if (form.kind !== "object") return form;
    if (operation.do === "move") {
      const { from, to } = operation;
      return moved(document, form, forwards ? { from, to } : { from: to, to: from });
    }
    if (operation.do === "remove") {
      if (forwards) {
        const stays = operation.onlyIfEmpty && hasFields(document, propertyOf(form, operation.key)?.schema);
        return stays ? form : without(form, operation.key);
      }
      return operation.onlyIfEmpty ? form : withField(form, { name: operation.key, schema: ANY });
    }
    if (operation.do !== "fill") return form;
    const { key: name, value, branches } = operation;
    const own = propertyOf(form, name)?.schema;
    if (!forwards) return own ? withField(form, { name, schema: { ...own, default: undefined } }) : form;
    const schema = own ?? (operation.implied ? EMPTY : (listing([value])[0] as Schema));
    return withField(form, branches ? { name, schema } : { name, schema, required: true });
  };
  return { ...document, root: editAt(document, document.root, operation.path, edit) };
}

function hasFields(document: SchemaDocument, schema: Schema = ANY): boolean {
  return alternatives(document, schema).some((form) => form.kind === "object" && form.properties.length > 0);
}

function without(object: ObjectSchema, key: string): ObjectSchema {
  return { ...object, properties: object.properties.filter(({ name }) => name !== key) };
}

function withField(object: ObjectSchema, field: Property): ObjectSchema {
  return { ...object, properties: [...without(object, field.name).properties, field] };
}

function listing(members: Json[]): Schema[] {
  return members.map((member) =>
    typeof member === "object" && member !== null
      ? ANY
      : ({ kind: jsonType(member), enum: [member] } as Schema),
  );
}

function mapped(form: Alternative, pairs: { from: Json; to: Json }[]): Schema {
  const members = enumOf(form) ?? (form.kind === "boolean" ? [true, false] : undefined);
  if (!members) return either([form, ...listing(pairs.map(({ to }) => to))]);
  return either(
    listing(
      members.map((member) => (pairs.find(({ from }) => jsonEqual(from, member)) ?? { to: member }).to),
    ),
  );
}

export function isAlwaysThere(
  document: SchemaDocument,
  schema: Schema,
  [key, ...rest]: readonly string[],
): boolean {
  if (key === undefined) return true;
  return alternatives(document, schema).every((form) => {
    const field = form.kind === "object" ? propertyOf(form, key) : undefined;
    return field && isAlwaysPresent(field) && isAlwaysThere(document, field.schema, rest);
  });
}

function moved(
  document: SchemaDocument,
  owner: ObjectSchema,
  move: { from: string[]; to: string[] },
): Schema {
  const inObjects = (schema: Schema, keys: string[], edit: (object: ObjectSchema) => Schema): Schema =>
    editAt(document, schema, keySteps(keys), (form) => (form.kind === "object" ? edit(form) : form));
  const found: Schema[] = [];
  const last = move.from.at(-1) as string;
  let rest = inObjects(owner, move.from.slice(0, -1), (object) => {
    found.push(...[schemaOfKey(object, last) ?? []].flat());
    return without(object, last);
  });
  if (found.length === 0) return owner;
  if (unwraps(move))
    rest = inObjects(rest, move.to.slice(0, -1), (object) => without(object, move.to.at(-1) as string));

  const required = isAlwaysThere(document, owner, move.from) || undefined;
  const put = (schema: Schema, [name, ...keys]: string[]): Schema =>
    name === undefined
      ? { ...either(found), default: undefined }
      : inObjects(schema, [], (object) => {
          const own = propertyOf(object, name);
          return withField(object, {
            name,
            required: required ?? own?.required,
            schema: put(own?.schema ?? EMPTY, keys),
          });
        });
  return put(rest, move.to);
}
