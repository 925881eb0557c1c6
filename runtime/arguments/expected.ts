import type { Codec, Plan } from "../core/plan.js";
import type { ObjectSchema, Schema, SchemaDocument } from "../core/schema.js";
import { describeLimit, describeSchema, limitsOf, listOf } from "../values/describe.js";
import { resolve, tagsOf, undeclaredSchemas } from "../values/schema-tree.js";

/** Where references in a schema and in its plan lead. */
interface Definitions {
  document: SchemaDocument;
  codec: Codec | undefined;
}

/** What a schema accepts, in the form in which its plan showed it to the model. */
export function describeShown(definitions: Definitions, given: Schema, givenPlan: Plan | undefined): string {
  const schema = given.kind === "ref" ? resolve(definitions.document, given) : given;
  const plan = givenPlan?.as === "ref" ? definitions.codec?.definitions?.[givenPlan.name] : givenPlan;
  if (plan?.as === "json")
    return `a string that holds the JSON of ${describeShown(definitions, schema, undefined)}`;
  if (plan?.as === "wrapped")
    return `{"${plan.key}": X}, where X is ${describeShown(definitions, schema, plan.value)}`;
  if (plan?.as === "union" && schema.kind !== "union")
    return describeShown(definitions, schema, planOfBranch(plan, given));
  if (schema.kind === "union") {
    const branches = schema.branches.map((branch) =>
      describeShown(definitions, branch, planOfBranch(plan, branch)),
    );
    return [...new Set(branches)].join(", or ");
  }
  if (schema.kind === "object") return withLimits(objectNoun(definitions, schema, plan), schema);
  if (schema.kind !== "array") return describeSchema(schema);
  if (plan?.as === "tuple") {
    return withLimits(
      `an object with ${listOf(plan.rest ? [...plan.keys, plan.rest] : plan.keys, "and")}`,
      schema,
    );
  }
  // One level only: a recursive type has no end.
  const items = (schema.prefixItems ?? [schema.items]).map((item, index) => {
    const itemPlan =
      plan?.as === "list" ? (schema.prefixItems ? plan.prefix?.[index] : plan.items) : undefined;
    return item.kind === "ref" || item.kind === "union"
      ? describeSchema(resolve(definitions.document, item))
      : describeShown(definitions, item, itemPlan ?? undefined);
  });
  if (schema.prefixItems) return withLimits(`an array [${items.join("; ")}]`, schema);
  return withLimits("an array", schema) + (schema.items.kind === "any" ? "" : `, each item ${items[0]}`);
}

function planOfBranch(plan: Plan | undefined, branch: Schema): Plan | undefined {
  if (plan?.as !== "union") return plan;
  return plan.cases.find(({ when }) => when === (branch.check ?? branch.kind))?.plan;
}

function objectNoun(definitions: Definitions, schema: ObjectSchema, plan: Plan | undefined): string {
  if (plan?.as === "pairs") return 'an array of {"key": …, "value": …} pairs';
  const tags = tagsOf(schema).filter(({ values }) => values.length === 1);
  const fields = schema.properties.flatMap(({ name, required }) => {
    const tag = tags.find(({ key }) => key === name);
    return required ? [wireName(plan, name) + (tag ? ` ${JSON.stringify(tag.values[0])}` : "")] : [];
  });
  if (fields.length > 0) return `an object with ${listOf(fields, "and")}`;
  const [values, others] = undeclaredSchemas(schema);
  const isMap = schema.properties.length === 0 && values && !others && values.kind !== "any" && !plan;
  return isMap
    ? `an object whose values are each ${describeSchema(resolve(definitions.document, values))}`
    : "an object";
}

function withLimits(noun: string, schema: Schema): string {
  return [noun, ...limitsOf(schema).map(([keyword, value]) => describeLimit(keyword, value))].join(", ");
}

/** The key under which an object with this plan carries a field. */
export function wireName(plan: Plan | undefined, name: string): string {
  return (plan?.as === "object" && plan.fields.find((field) => field.name === name)?.wire) || name;
}
