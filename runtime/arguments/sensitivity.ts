import type { Json, Place } from "../core/json.js";
import type { Rule, Schema, SchemaDocument } from "../core/schema.js";
import { children, resolve, rulesOf } from "../values/schema-tree.js";
import type { ArgumentForm } from "./form.js";
import { stepInto } from "./places.js";
import { placeAfter } from "./renames.js";

/** `inside`: at or under an `x-sensitive` node. `around`: a value there may contain one. */
type Sensitivity = "inside" | "around" | "none";

/** The worst that any branch, rule or newer version says about a place. */
export function sensitivityAt(form: ArgumentForm, start: Place): Sensitivity {
  const verdicts = [sensitivityIn(form.version.input, start)];
  let place = start;
  for (const version of form.later) {
    const next = placeAfter(version, place);
    const verdict = sensitivityIn(version.input, next);
    verdicts.push(verdict === "around" && next.length < place.length ? "inside" : verdict);
    place = next;
  }
  return verdicts.includes("inside") ? "inside" : verdicts.includes("around") ? "around" : "none";
}

export function sensitivityIn(document: SchemaDocument, place: Place): Sensitivity {
  if (!holdsSensitive(document, document.root)) return "none";
  let schemas = withVariants(document, [document.root]);
  for (const key of place) {
    if (schemas.some(isMarked)) return "inside";
    schemas = withVariants(document, stepInto(document, schemas, key));
  }
  if (schemas.some(isMarked)) return "inside";
  return schemas.some((schema) => holdsSensitive(document, schema)) ? "around" : "none";
}

const MASK = "[hidden]";

export function hasSensitiveParts(document: SchemaDocument): boolean {
  return holdsSensitive(document, document.root);
}

/** A copy in which a fixed text stands for each part that any branch or rule calls sensitive. */
export function maskSensitive(
  document: SchemaDocument,
  value: Json,
  replace: (secret: Json) => Json = () => MASK,
): Json {
  const mask = (given: readonly Schema[], part: Json): Json => {
    const schemas = withVariants(document, given);
    if (schemas.some(isMarked)) return replace(part);
    if (typeof part !== "object" || !part || !schemas.some((schema) => holdsSensitive(document, schema)))
      return part;
    const maskChild = (child: Json, key: string | number): Json =>
      mask(stepInto(document, schemas, key), child);
    if (Array.isArray(part)) return part.map(maskChild);
    return Object.fromEntries(Object.entries(part).map(([key, child]) => [key, maskChild(child, key)]));
  };
  return mask([document.root], value);
}

/** Each string and number in a value's sensitive parts, as text. */
export function sensitiveTexts(document: SchemaDocument, value: Json): string[] {
  const texts: string[] = [];
  const collect = (part: Json): Json => {
    if (typeof part === "string" || typeof part === "number") texts.push(String(part));
    else for (const child of Object.values(part ?? {})) collect(child);
    return MASK;
  };
  maskSensitive(document, value, collect);
  return texts;
}

/** Every schema that speaks of a place: through each branch, and inside rules. */
export function variantsAt(document: SchemaDocument, place: Place): Schema[] {
  return place.reduce(
    (schemas, key) => withVariants(document, stepInto(document, schemas, key)),
    withVariants(document, [document.root]),
  );
}

function isMarked(schema: Schema): boolean {
  return schema.sensitive === true;
}

/** The other schemas that speak of the same value. */
function variantsOf(document: SchemaDocument, schema: Schema): Schema[] {
  if (schema.kind === "ref") return [resolve(document, schema)];
  return schema.kind === "union" ? schema.branches : rulesOf(schema).flatMap(schemasOfRule);
}

function schemasOfRule(rule: Rule): Schema[] {
  if (rule.rule === "if") return [rule.condition, rule.consequent, rule.alternative];
  if (rule.rule === "contains") return [{ kind: "array", items: rule.schema }];
  if ("schemas" in rule) return rule.schemas;
  return "schema" in rule ? [rule.schema] : [];
}

function reach(start: readonly Schema[], next: (schema: Schema) => Schema[]): Schema[] {
  const reached = new Set(start);
  for (const schema of reached) for (const other of next(schema)) reached.add(other);
  return [...reached];
}

function withVariants(document: SchemaDocument, schemas: readonly Schema[]): Schema[] {
  return reach(schemas, (schema) => variantsOf(document, schema));
}

const holders = new WeakMap<Schema, boolean>();

function holdsSensitive(document: SchemaDocument, start: Schema): boolean {
  let holds = holders.get(start);
  if (holds === undefined) {
    holds = reach([start], (schema) => [...variantsOf(document, schema), ...children(schema)]).some(isMarked);
    holders.set(start, holds);
  }
  return holds;
}
