import type { Json } from "../../runtime/core/json.js";
import type { Property, Schema, SchemaDocument, Source } from "../../runtime/core/schema.js";
import { formatPath, type PathStep } from "../../runtime/values/path.js";
import { children, resolve, tagsOf, undeclaredSchemas } from "../../runtime/values/schema-tree.js";

/** One place in a schema, in one branch of each union on the way. */
export interface Field {
  path: PathStep[];
  /** The path as it is written. */
  name: string;
  schema: Schema;
  required: boolean;
  /** Its default is not applied to every value. */
  withholdable: boolean;
  /** The values that choose those branches, by the path of the tag. */
  tags: ReadonlyMap<string, Json[]>;
  /** The path of the `x-sensitive` that covers it. */
  sensitiveBy: string | undefined;
  from: Source[];
  hasChoices: boolean;
  isLeaf: boolean;
}

/** Definitions that refer to each other are reached by very many paths. */
const MAX_VISITS = 8;

/** The root and all below it, parents first. A recursive part is not entered from inside itself. */
export function fieldsOf(document: SchemaDocument): Field[] {
  const fields: Field[] = [];
  const visits = new Map<string, number>();

  const add = (
    schema: Schema,
    path: PathStep[],
    property: Partial<Property>,
    outer: Pick<Field, "tags" | "sensitiveBy">,
    open: string[],
  ): void => {
    const name = formatPath(path);
    const { tags, sensitiveBy } = outer;
    const field: Field = {
      path,
      name,
      schema,
      required: property.required === true,
      withholdable: property.withholdable === true,
      tags,
      sensitiveBy,
      from: [],
      hasChoices: false,
      isLeaf: true,
    };
    fields.push(field);

    const enter = (node: Schema, scope: typeof outer, entered: string[], isBranch: boolean): void => {
      const inner = { tags: scope.tags, sensitiveBy: scope.sensitiveBy ?? (node.sensitive && name) };
      field.sensitiveBy ??= inner.sensitiveBy;
      field.hasChoices ||= node.choices !== undefined;
      field.from.push(...(node.from ?? []));
      if (node.kind === "union") {
        for (const branch of node.branches) enter(branch, inner, entered, true);
      } else if (node.kind === "ref") {
        const count = visits.get(node.name) ?? 0;
        if (entered.includes(node.name) || count === MAX_VISITS) return;
        visits.set(node.name, count + 1);
        enter(resolve(document, node), inner, [...entered, node.name], isBranch);
      } else if (node.kind === "array" || node.kind === "object") {
        if (node.kind === "object" && isBranch) {
          const own = tagsOf(node).map(
            ({ key, values }) => [formatPath([...path, { key }]), values] as const,
          );
          inner.tags = new Map([...inner.tags, ...own]);
        }
        const below = (child: Schema, step: PathStep, property: Partial<Property> = {}): void => {
          field.isLeaf = false;
          if (child.kind !== "never") add(child, [...path, step], property, inner, entered);
        };
        if (node.kind === "array") for (const item of children(node)) below(item, "items");
        else {
          for (const property of node.properties) below(property.schema, { key: property.name }, property);
          for (const values of undeclaredSchemas(node)) below(values, "values");
        }
      }
    };
    enter(schema, outer, open, false);
  };
  add(document.root, [], { required: true }, { tags: new Map(), sensitiveBy: undefined }, []);
  return fields;
}

/** Finds the fields of a document that can hold what a field of another does: at its path, in a like branch. */
export function counterpartsIn(document: SchemaDocument): (field: Field, path?: PathStep[]) => Field[] {
  const byName = new Map<string, Field[]>();
  for (const field of fieldsOf(document))
    if (!byName.get(field.name)?.push(field)) byName.set(field.name, [field]);
  return (field, path = field.path) =>
    (byName.get(formatPath(path)) ?? []).filter((other) =>
      [...field.tags].every(
        ([tag, values]) => other.tags.get(tag)?.some((value) => values.includes(value)) ?? true,
      ),
    );
}

/** Whether it may be absent even after defaults. */
export function mayStayAbsent({ required, withholdable, schema }: Field): boolean {
  return !required && (withholdable || schema.default === undefined);
}

/** Whether a default would apply to it. */
export function isOptional({ path, required }: Field): boolean {
  return !required && typeof path.at(-1) === "object";
}
