import type { JsonObject } from "../../runtime/core/json.js";
import type { FieldPlan, ObjectPlan, Plan, WireShape } from "../../runtime/core/plan.js";
import type { ObjectSchema, Property, Schema } from "../../runtime/core/schema.js";
import { tagsOf, undeclaredSchemas } from "../../runtime/values/schema-tree.js";
import type { Subset } from "./dialects.js";
import { addLimits } from "./limits.js";
import {
  anyOf,
  closedObject,
  inside,
  type Lowered,
  type Lowering,
  type Site,
  show,
  wrap,
} from "./lowered.js";
import { originalNameNote, takeName, wireKeys } from "./names.js";

const ANY: Schema = { kind: "any" };

/** How an object's keys travel. It depends on no value's schema, so recursion can ask for it early. */
export interface Layout {
  keys: Map<string, string>;
  /** Undeclared keys: there are none, they stay in place, or they are pairs (under a key, or as the whole). */
  others: "none" | "in-place" | { under: string } | "pairs";
  shape: WireShape;
  /** The levels of nesting that it takes itself. */
  levels: number;
}

export function layOut(schema: ObjectSchema, subset: Subset, isRoot = false): Layout {
  const properties = shownProperties(schema);
  const keys = wireKeys(
    properties.map(({ name }) => name),
    subset.propertyName,
  );
  const wire = (name: string): string => keys.get(name) as string;
  const required = properties
    .filter((property) => property.required || !subset.optionalFields)
    .map(({ name }) => wire(name));
  const tags = tagsOf(schema).map(({ key, values }) => ({ key: wire(key), values }));
  const shape: WireShape = { type: "object", required, ...(tags.length > 0 && { tags }) };
  const allowed = [...keys.values()];

  if (undeclaredSchemas(schema).length === 0)
    return { keys, others: "none", shape: { ...shape, allowed }, levels: 1 };
  // In place, an undeclared key could be mistaken for a renamed one.
  if (subset.maps && [...keys].every(([name, key]) => name === key))
    return { keys, others: "in-place", shape, levels: 1 };
  if (properties.length === 0 && !isRoot)
    return { keys, others: "pairs", shape: { type: "array" }, levels: 2 };
  const under = takeName("other_keys", new Set([...allowed, ...schema.properties.map(({ name }) => name)]));
  return {
    keys,
    others: { under },
    shape: { ...shape, required: [...required, under], allowed: [...allowed, under] },
    levels: 3,
  };
}

export function lowerObject(lowering: Lowering, schema: ObjectSchema, site: Site, layout: Layout): Lowered {
  const { keys, others, shape } = layout;
  const nameOf = (field: string): string => keys.get(field) ?? field;
  const finish = (lowered: Omit<Lowered, "shapes">): Lowered =>
    addLimits({ ...lowered, shapes: [shape] }, schema, lowering.subset, nameOf);
  if (others === "pairs") return finish(lowerPairs(lowering, schema, site));

  const fields = shownProperties(schema).map((property) =>
    lowerField(lowering, property, nameOf(property.name), inside(site)),
  );
  const shown = fields.map(({ plan, lowered }): [string, JsonObject] => [
    plan.wire ?? plan.name,
    show(lowered),
  ]);
  const depths = fields.map(({ lowered }) => lowered.depth);
  const plan: ObjectPlan = { as: "object", fields: fields.map((field) => field.plan) };
  const notes: string[] = [];
  let additional: JsonObject | boolean = false;

  if (others === "in-place") {
    const values = valuesOf(schema);
    const lowered = values.kind === "any" ? undefined : lowering.lower(values, inside(site));
    additional = lowered ? show(lowered) : true;
    notes.push(...notesOnKeys(lowering, schema));
    depths.push(lowered?.depth ?? 0);
    if (lowered?.plan) plan.others = lowered.plan;
  } else if (others !== "none") {
    const pairs = lowerPairs(lowering, schema, inside(site));
    pairs.notes.unshift("Any further keys of this object; may be empty.");
    shown.push([others.under, show({ ...pairs, shapes: [] })]);
    depths.push(pairs.depth);
    plan.extra = { key: others.under, ...(pairs.plan.values && { values: pairs.plan.values }) };
  }
  if (!plan.extra && !plan.others) plan.fields = plan.fields.filter((field) => Object.keys(field).length > 1);

  const written = { ...closedObject(shown, shape.required ?? []), additionalProperties: additional };
  const changes = plan.fields.length > 0 || plan.extra || plan.others;
  return finish({
    schema: written,
    notes,
    plan: changes ? plan : undefined,
    depth: depths.reduce((a, b) => Math.max(a, b), 0) + 1,
  });
}

function shownProperties(schema: ObjectSchema): Property[] {
  return schema.properties.filter((property) => property.schema.kind !== "never");
}

function lowerField(
  lowering: Lowering,
  property: Property,
  key: string,
  site: Site,
): { plan: FieldPlan; lowered: Lowered } {
  const { name, required, schema } = property;
  let lowered = lowering.lower(schema, site);
  const plan: FieldPlan = key === name ? { name } : { name, wire: key };
  if (!required && !lowering.subset.optionalFields) {
    plan.nullIsAbsent = true;
    const takesNull = lowered.shapes.some(({ type }) => type === "null");
    const nullIsDefault = takesNull && schema.default === null && !site.exact;
    if (takesNull && !nullIsDefault) lowered = apartFromAbsence(lowering, schema, lowered, site);
    if (!nullIsDefault)
      lowered = { ...lowered, schema: anyOf([lowered.schema, { type: "null" }], lowering.subset) };
  }
  if (key !== name) lowered = { ...lowered, notes: [...lowered.notes, originalNameNote(name)] };
  return { plan: lowered.plan ? { ...plan, plan: lowered.plan } : plan, lowered };
}

/** Gives a nullable field a form in which null is a value, since a bare null leaves the field out. */
function apartFromAbsence(lowering: Lowering, schema: Schema, bare: Lowered, site: Site): Lowered {
  if (site.room < 1) return lowering.asText(schema);
  const value = bare.depth < site.room ? bare : lowering.lower(schema, inside(site));
  const wrapped = wrap(lowering, "value", schema, site, { ...value, notes: [] });
  return {
    ...wrapped,
    notes: [...value.notes, "Send null to leave this out, or an object whose value may be null."],
  };
}

type LoweredPairs = Omit<Lowered, "shapes" | "plan"> & { plan: Extract<Plan, { as: "pairs" }> };

function lowerPairs(lowering: Lowering, schema: ObjectSchema, site: Site): LoweredPairs {
  const values = lowering.lower(valuesOf(schema), inside(site, 2));
  const pair = closedObject(
    [
      ["key", { type: "string" }],
      ["value", show(values)],
    ],
    ["key", "value"],
  );
  return {
    schema: { type: "array", items: pair },
    notes: ["A map as a list of pairs, each key once.", ...notesOnKeys(lowering, schema)],
    plan: { as: "pairs", ...(values.plan && { values: values.plan }) },
    depth: values.depth + 2,
  };
}

/** Where the key decides the value's schema, no dialect can say so, and the values are shown as free-form. */
function valuesOf(schema: ObjectSchema): Schema {
  const [only, another] = undeclaredSchemas(schema);
  return only && !another ? only : ANY;
}

function notesOnKeys(lowering: Lowering, schema: ObjectSchema): string[] {
  const refused = schema.properties.filter((property) => property.schema.kind === "never");
  const notes = refused.map(({ name }) => `The key ${JSON.stringify(name)} is not allowed.`);
  if (!schema.patterns) return notes;
  const shown = valuesOf(schema);
  const holding = (values: Schema): string => {
    if (values === shown || values.kind === "any") return "are allowed";
    return values.kind === "never" ? "are not allowed" : `hold ${lowering.quote(values)}`;
  };
  for (const { pattern, schema: values } of schema.patterns)
    notes.push(`Keys matching /${pattern}/ ${holding(values)}.`);
  return [...notes, `Other keys ${holding(schema.additional ?? { kind: "never" })}.`];
}
