import { isObject, type Json } from "../../runtime/core/json.js";
import type { ObjectSchema, Property, Rule, Schema, SchemaDocument } from "../../runtime/core/schema.js";
import { holdsDefaults } from "../../runtime/values/defaults.js";
import {
  children,
  forEachSchema,
  propertyOf,
  resolve,
  rulesOf,
  schemaOfKey,
  someSchema,
  undeclaredSchemas,
} from "../../runtime/values/schema-tree.js";
import { MAX_BRANCHES } from "./disjoint.js";

/** A verdict that filling in defaults must not overturn: the value fits this schema, or does not. */
interface Verdict {
  schema: Schema;
  fits: boolean;
}

const ANY: Schema = { kind: "any" };

/**
 * Marks each default that could break a rule as `withholdable`, and returns the nodes that have such a rule.
 * The other defaults are proved harmless in any combination, so the types can promise them.
 */
export function markWithholdable(document: SchemaDocument): Schema[] {
  const atRisk: Schema[] = [];
  const visit = (schema: Schema): void => {
    if (!holdsDefaults(document, schema)) return;
    const threats = threatsTo(document, schema);
    for (const property of threats) property.withholdable = true;
    if (threats.length > 0) atRisk.push(schema);
    if (schema.kind === "object")
      for (const property of schema.properties)
        if (isEndless(document, property)) property.withholdable = true;
    children(schema).forEach(visit);
  };
  [document.root, ...Object.values(document.definitions ?? {})].forEach(visit);
  return atRisk;
}

export function holdsWithholdable(document: SchemaDocument, schema: Schema): boolean {
  return defaultsIn(document, schema).some(({ withholdable }) => withholdable);
}

/** Whether a value has a place that a default could go into. */
export function holdsObject(value: Json | undefined): boolean {
  return Array.isArray(value) ? value.some(holdsObject) : isObject(value);
}

/** The defaults at or below a node that could break its own rules. */
function threatsTo(document: SchemaDocument, schema: Schema): Property[] {
  if (schema.kind === "union") {
    if (!schema.exclusive) return [];
    if (schema.branches.length > MAX_BRANCHES) return defaultsIn(document, schema);
    return schema.branches.flatMap((branch) => {
      const others = schema.branches.filter((other) => other !== branch);
      return threats(document, branch, others.map(verdict(false)));
    });
  }
  // Without its parts, which guard themselves.
  if (schema.kind === "array")
    return threats(document, schema, [{ schema: { ...schema, prefixItems: [], items: ANY }, fits: true }]);
  if (schema.kind !== "object") return [];
  const whole: Schema = { ...schema, properties: [], patterns: [], additional: ANY };
  return threats(document, schema, [{ schema: whole, fits: true }]);
}

/** The defaults that are filled into a value of `shape`, and could overturn one of the verdicts on it. */
function threats(document: SchemaDocument, shape: Schema, given: Verdict[]): Property[] {
  if (given.length === 0 || !holdsDefaults(document, shape)) return [];
  if (shape.kind === "union") return shape.branches.flatMap((branch) => threats(document, branch, given));
  const { kind } = resolve(document, shape);
  const verdicts = spelledOut(document, given).filter(({ schema }) => schema.kind === kind);
  if (verdicts.length === 0) return [];
  // Recursion is not followed: all that it can reach is taken to be a threat.
  if (shape.kind === "ref" || verdicts.some(({ schema }) => comparesWholes(schema)))
    return defaultsIn(document, shape);

  const aboutAnyPart = verdicts.flatMap(({ schema, fits }) => [
    ...children(schema).map(verdict(fits)),
    ...rulesOf(schema).flatMap((rule) => (rule.rule === "contains" ? eitherWay(rule.schema) : [])),
  ]);
  if (shape.kind !== "object")
    return children(shape).flatMap((item) => threats(document, item, aboutAnyPart));
  const declared = shape.properties.flatMap((property) => {
    const aboutField = verdicts.flatMap(({ schema, fits }) => {
      const field = schemaOfKey(schema as ObjectSchema, property.name);
      return field ? { schema: field, fits } : [];
    });
    const isThreat = isDefaulted(property) && verdicts.some((one) => noticesKey(one, property.name, shape));
    return [...(isThreat ? [property] : []), ...threats(document, property.schema, aboutField)];
  });
  return [...declared, ...undeclaredSchemas(shape).flatMap((part) => threats(document, part, aboutAnyPart))];
}

/** Whether an object of `shape` could get another verdict by gaining this key. */
function noticesKey({ schema, fits }: Verdict, name: string, shape: ObjectSchema): boolean {
  const object = schema as ObjectSchema;
  if (!fits) return propertyOf(object, name)?.required === true || object.minProperties !== undefined;
  const mostKeys = undeclaredSchemas(shape).length > 0 ? Infinity : shape.properties.length;
  return (
    schemaOfKey(object, name)?.kind !== "any" ||
    (object.maxProperties ?? Infinity) < mostKeys ||
    rulesOf(object).some(({ rule }) => rule === "propertyNames")
  );
}

/** The verdicts with all those on the same value that they rest on. Each once: nested conditions double them. */
function spelledOut(document: SchemaDocument, given: Verdict[]): Verdict[] {
  const [fitted, unfitted] = [new Set<Schema>(), new Set<Schema>()];
  const add = ({ schema: written, fits }: Verdict): void => {
    const schema = resolve(document, written);
    const seen = fits ? fitted : unfitted;
    if (seen.has(schema)) return;
    seen.add(schema);
    if (schema.kind === "union")
      schema.branches.flatMap(schema.exclusive ? eitherWay : verdict(fits)).forEach(add);
    for (const rule of rulesOf(schema)) groundsOf(rule, fits).forEach(add);
  };
  given.forEach(add);
  return [...[...fitted].map(verdict(true)), ...[...unfitted].map(verdict(false))];
}

function groundsOf(rule: Rule, fits: boolean): Verdict[] {
  switch (rule.rule) {
    case "also":
      return [{ schema: rule.schema, fits }];
    case "not":
      return [{ schema: rule.schema, fits: !fits }];
    case "anyOf":
      return rule.schemas.map(verdict(fits));
    case "oneOf":
      return rule.schemas.flatMap(eitherWay);
    case "if":
      return [...eitherWay(rule.condition), ...[rule.consequent, rule.alternative].map(verdict(fits))];
    default:
      return [];
  }
}

function verdict(fits: boolean): (schema: Schema) => Verdict {
  return (schema) => ({ schema, fits });
}

function eitherWay(schema: Schema): Verdict[] {
  return [true, false].map((fits) => ({ schema, fits }));
}

function comparesWholes(schema: Schema): boolean {
  return (
    (schema.kind === "array" && schema.uniqueItems) || rulesOf(schema).some(({ rule }) => rule === "enum")
  );
}

function isDefaulted({ required, schema }: Property): boolean {
  return !required && schema.default !== undefined;
}

function defaultsIn(document: SchemaDocument, shape: Schema): Property[] {
  const found: Property[] = [];
  forEachSchema(document, (node) => node.kind === "object" && found.push(...node.properties), shape);
  return found.filter(isDefaulted);
}

/** An object that is the default of a field inside itself cannot be filled in at every level. */
function isEndless(document: SchemaDocument, property: Property): boolean {
  const { schema } = property;
  if (!isDefaulted(property) || !holdsObject(schema.default)) return false;
  return someSchema(document, schema, (node) => node.kind === "object" && node.properties.includes(property));
}
