import type { JsonObject } from "../../runtime/core/json.js";
import type { Plan } from "../../runtime/core/plan.js";
import type { ArraySchema, ObjectSchema, Property } from "../../runtime/core/schema.js";
import { addLimits } from "./limits.js";
import { type Layout, lowerObject } from "./lower-object.js";
import { inside, type Lowered, type Lowering, type Site, show } from "./lowered.js";

const REST = "rest";

export function lowerList(lowering: Lowering, schema: ArraySchema, site: Site): Lowered {
  const prefix = (schema.prefixItems ?? []).map((item) => lowering.lower(item, inside(site)));
  const endsThere = schema.items.kind === "never";
  const items = endsThere ? undefined : lowering.lower(schema.items, inside(site));
  const written: JsonObject = { type: "array" };
  if (prefix.length > 0) written.prefixItems = prefix.map(show);
  // Every dialect wants `items`, even where no item may come.
  written.items = items ? show(items) : { type: "string" };

  const plan: Plan = { as: "list", ...(items?.plan && { items: items.plan }) };
  const changes = items?.plan || prefix.some((item) => item.plan);
  if (changes && prefix.length > 0) plan.prefix = prefix.map((item) => item.plan ?? null);
  const depth = Math.max(items?.depth ?? 0, ...prefix.map((item) => item.depth)) + 1;
  const bounded = endsThere
    ? { ...schema, maxItems: Math.min(prefix.length, schema.maxItems ?? prefix.length) }
    : schema;
  const lowered: Lowered = {
    schema: written,
    notes: [],
    plan: changes ? plan : undefined,
    shapes: [{ type: "array" }],
    depth,
  };
  return addLimits(lowered, bounded, lowering.subset);
}

/** A tuple as the object that stands for it: a key for each of its first items, and a list of the others. */
export function tupleAsObject({ prefixItems = [], items, minItems = 0 }: ArraySchema): ObjectSchema {
  const properties: Property[] = prefixItems.map((schema, index) => ({
    name: `item_${index + 1}`,
    ...(index < minItems && { required: true }),
    schema,
  }));
  if (items.kind !== "never")
    properties.push({ name: REST, required: true, schema: { kind: "array", items } });
  return { kind: "object", properties };
}

export function lowerTuple(lowering: Lowering, schema: ArraySchema, site: Site, layout: Layout): Lowered {
  // No default fills an item, so null and absence always differ here.
  const object = lowerObject(lowering, tupleAsObject(schema), { ...site, exact: true }, layout);
  const keys = [...layout.keys.keys()].filter((key) => key !== REST);
  const plan: Plan = {
    as: "tuple",
    keys,
    ...(layout.keys.has(REST) && { rest: REST }),
    ...(object.plan && { object: object.plan }),
  };
  const { minItems = 0, maxItems = 0, ...unbounded } = schema;
  const said = {
    ...unbounded,
    ...(minItems > keys.length && { minItems }),
    ...(maxItems > keys.length && { maxItems }),
  };
  const note =
    minItems < keys.length
      ? "The items of a list, in order, with no gaps."
      : "The items of a list, in order.";
  return addLimits({ ...object, notes: [note], plan }, said, lowering.subset);
}
