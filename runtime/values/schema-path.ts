import type { ObjectSchema, Schema, SchemaDocument } from "../core/schema.js";
import type { PathStep } from "./path.js";
import { type Alternative, alternatives, children, schemaOfKey, undeclaredSchemas } from "./schema-tree.js";

/** The schemas that a path reaches, through every branch. Empty if no valid value has anything there. */
export function schemasAt(
  document: SchemaDocument,
  steps: readonly PathStep[],
  start: Schema = document.root,
): Schema[] {
  let found = [start];
  for (const step of steps) {
    const parents = new Set(found.flatMap((schema) => alternatives(document, schema)));
    found = [...parents].flatMap((parent) => stepInto(parent, step)).filter(({ kind }) => kind !== "never");
  }
  return found;
}

export function formsAtPath(document: SchemaDocument, steps: readonly PathStep[]): Alternative[] {
  return schemasAt(document, steps).flatMap((schema) => alternatives(document, schema));
}

export function objectsAt(document: SchemaDocument, steps: readonly PathStep[]): ObjectSchema[] {
  return formsAtPath(document, steps).filter((form) => form.kind === "object");
}

function stepInto(parent: Alternative, step: PathStep): Schema[] {
  if (parent.kind === "any") return [parent];
  if (step === "items") return parent.kind === "array" ? children(parent) : [];
  if (parent.kind !== "object") return [];
  if (step === "values") return undeclaredSchemas(parent);
  const schema = schemaOfKey(parent, step.key);
  return schema ? [schema] : [];
}
