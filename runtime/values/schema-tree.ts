import { getOwn, type Json, type JsonType } from "../core/json.js";
import type {
  ArraySchema,
  ObjectSchema,
  Property,
  RefSchema,
  Rule,
  Schema,
  SchemaDocument,
  UnionSchema,
} from "../core/schema.js";
import { compilePattern } from "./pattern.js";

/** A schema that is neither a choice nor a pointer. */
export type Alternative = Exclude<Schema, UnionSchema | RefSchema>;

export function resolve(document: SchemaDocument, schema: Schema): Exclude<Schema, RefSchema> {
  if (schema.kind !== "ref") return schema;
  const target = getOwn(document.definitions ?? {}, schema.name);
  if (!target) throw new Error(`The schema has no definition named ${schema.name}.`);
  return target;
}

/** The forms that a value may take, with unions flattened and references followed. */
export function alternatives(document: SchemaDocument, schema: Schema): Alternative[] {
  const target = resolve(document, schema);
  if (target.kind === "union") return target.branches.flatMap((branch) => alternatives(document, branch));
  return target.kind === "never" ? [] : [target];
}

export function allowsType(document: SchemaDocument, schema: Schema, type: JsonType): boolean {
  return alternatives(document, schema).some(({ kind }) => kind === type || kind === "any");
}

export function rulesOf(schema: Schema): Rule[] {
  return ("rules" in schema && schema.rules) || [];
}

export function enumOf(schema: Schema): Json[] | undefined {
  if (schema.kind === "null") return [null];
  return "enum" in schema ? schema.enum : undefined;
}

/** The schemas of a node's parts and branches. Rules and the targets of references are not among them. */
export function children(schema: Schema): Schema[] {
  switch (schema.kind) {
    case "union":
      return schema.branches;
    case "array":
      return [...(schema.prefixItems ?? []), schema.items];
    case "object":
      return [...schema.properties.map((property) => property.schema), ...undeclaredSchemas(schema)];
    default:
      return [];
  }
}

/** What the values of an object's undeclared keys may be. Empty where it is closed. */
export function undeclaredSchemas(schema: ObjectSchema): Schema[] {
  const patterned = (schema.patterns ?? []).map((entry) => entry.schema);
  const all = schema.additional ? [...patterned, schema.additional] : patterned;
  return all.filter(({ kind }) => kind !== "never");
}

/** Visits the node and all below it, each definition that it reaches once. */
export function forEachSchema(
  document: SchemaDocument,
  visit: (schema: Schema) => void,
  start: Schema = document.root,
): void {
  someSchema(document, start, (schema) => {
    visit(schema);
    return false;
  });
}

export function someSchema(
  document: SchemaDocument,
  start: Schema,
  test: (schema: Schema) => boolean,
): boolean {
  const followed = new Set<string>();
  const search = (schema: Schema): boolean => {
    if (test(schema)) return true;
    if (schema.kind !== "ref") return children(schema).some(search);
    if (followed.has(schema.name)) return false;
    followed.add(schema.name);
    return search(resolve(document, schema));
  };
  return search(start);
}

const propertyIndexes = new WeakMap<ObjectSchema, Map<string, Property>>();

export function propertyOf(schema: ObjectSchema, name: string): Property | undefined {
  let index = propertyIndexes.get(schema);
  if (!index) {
    index = new Map(schema.properties.map((property) => [property.name, property]));
    propertyIndexes.set(schema, index);
  }
  return index.get(name);
}

/** Whether an input is sure to have the field once its defaults are filled in. */
export function isAlwaysPresent({ required, withholdable, schema }: Property): boolean {
  return required === true || (schema.default !== undefined && !withholdable);
}

/** The schema of one key's value, or undefined where the key is not allowed. */
export function schemaOfKey(schema: ObjectSchema, key: string): Schema | undefined {
  return (
    propertyOf(schema, key)?.schema ??
    schema.patterns?.find(({ pattern }) => compilePattern(pattern).test(key))?.schema ??
    schema.additional
  );
}

export function schemaOfItem(schema: ArraySchema, index: number): Schema {
  return schema.prefixItems?.[index] ?? schema.items;
}

/** An object that says nothing about its keys or their values. */
export function isFreeForm(schema: Schema): boolean {
  return (
    schema.kind === "object" &&
    schema.properties.length === 0 &&
    !schema.patterns &&
    schema.additional?.kind === "any"
  );
}

/** A union that a value's type alone decides. Its branches have no validators of their own. */
export function isDecidedByType(union: UnionSchema): boolean {
  return union.branches[0]?.check === undefined;
}

/** An object's required fields that take only listed values: what tells it from its neighbours in a union. */
export function tagsOf(schema: ObjectSchema): { key: string; values: Json[] }[] {
  return schema.properties.flatMap(({ name, required, schema: field }) => {
    const values = required && enumOf(field);
    return values ? [{ key: name, values }] : [];
  });
}
