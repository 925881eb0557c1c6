import type { ArraySchema, ObjectSchema, Schema, SchemaDocument } from "../../runtime/core/schema.js";
import { describeRule, describeSchema, limitsOf } from "../../runtime/values/describe.js";
import { enumOf, resolve, rulesOf } from "../../runtime/values/schema-tree.js";
import type { Field } from "./model.js";

/** A schema as a tree to read. A definition that recurses is opened where it is first met. */
export function fieldTree(document: SchemaDocument): Field {
  const opened = new Set<string>();

  function fieldOf(written: Schema): Field {
    const schema = open(written);
    const notes = rulesOf(schema).map((rule) => `Rule: ${describeRule(rule)}.`);
    if (schema.default !== undefined) notes.unshift(`Default: ${JSON.stringify(schema.default)}`);
    if (schema.choices !== undefined) notes.push("The application gives its allowed values for each task.");
    if (schema.examples?.length)
      notes.push(`Such as ${schema.examples.map((example) => JSON.stringify(example)).join(", ")}`);
    const fields = partsOf(schema);
    return {
      accepts: describeSchema(written) + (schema.kind === "ref" ? ", as above" : ""),
      sensitive: schema.sensitive,
      deprecated: schema.deprecated,
      description: schema.description ?? schema.title,
      notes: notes.length > 0 ? notes : undefined,
      from: schema.from,
      fields: fields.length > 0 ? fields : undefined,
    };
  }

  function open(schema: Schema): Schema {
    if (schema.kind !== "ref" || opened.has(schema.name)) return schema;
    opened.add(schema.name);
    const { kind: _kind, name: _name, ...annotations } = schema;
    return { ...resolve(document, schema), ...annotations };
  }

  function partsOf(schema: Schema): Field[] {
    if (schema.kind === "object") return keysOf(schema);
    if (schema.kind === "array") return itemsOf(schema);
    if (schema.kind !== "union") return [];
    const role = (index: number): string =>
      index > 0 ? "or" : schema.exclusive ? "exactly one of" : "either";
    const branches = schema.branches.map((branch, index) => ({ role: role(index), ...fieldOf(branch) }));
    const [telling, ...others] = branches.filter((branch) => isAnnotated(branch) || branch.fields);
    if (others.length > 0 || schema.exclusive || (telling && isAnnotated(telling))) return branches;
    return telling?.fields ?? [];
  }

  function keysOf({ properties, patterns = [], additional }: ObjectSchema): Field[] {
    const anyKey = properties.length + patterns.length > 0 ? "any other key" : "any key";
    return [
      ...properties.map(({ name, required, schema }) => ({ name, required, ...fieldOf(schema) })),
      ...patterns.map(({ pattern, schema }) => ({ role: `keys matching /${pattern}/`, ...fieldOf(schema) })),
      ...(additional ? [{ role: anyKey, ...fieldOf(additional) }] : []),
    ];
  }

  function itemsOf({ prefixItems, items }: ArraySchema): Field[] {
    const listed = (prefixItems ?? []).map((item, index) => ({
      role: `item ${index + 1}`,
      ...fieldOf(item),
    }));
    if (items.kind === "never") return listed;
    const item = { role: prefixItems ? "each other item" : "each item", ...fieldOf(items) };
    // The array's own line already says "an array of strings".
    const saysMore =
      prefixItems ||
      isAnnotated(item) ||
      enumOf(items) ||
      limitsOf(items).length > 0 ||
      ["union", "ref", "array"].includes(items.kind);
    return saysMore ? [...listed, item] : (item.fields ?? []);
  }

  const { root } = document;
  const isPlain = root.kind === "object" && limitsOf(root).length === 0;
  return { ...fieldOf(root), ...(isPlain && { accepts: undefined }) };
}

function isAnnotated({ sensitive, deprecated, description, notes, from }: Field): boolean {
  return Boolean(sensitive || deprecated || description || notes || from);
}
