import type { Place } from "../core/json.js";
import type { Schema, SchemaDocument } from "../core/schema.js";
import { formatPath, type PathStep } from "../values/path.js";
import { alternatives, propertyOf, schemaOfItem, schemaOfKey } from "../values/schema-tree.js";

/** What one key leads to from any of these schemas, through every branch. The value need not be valid. */
export function stepInto(
  document: SchemaDocument,
  parents: readonly Schema[],
  key: string | number,
): Schema[] {
  const found = new Set<Schema>();
  for (const form of formsOf(document, parents)) {
    if (form.kind === "any") found.add(form);
    else if (form.kind === "array" && typeof key === "number") found.add(schemaOfItem(form, key));
    else if (form.kind === "object" && typeof key === "string") {
      const schema = schemaOfKey(form, key);
      if (schema) found.add(schema);
    }
  }
  return [...found];
}

export function formsOf(document: SchemaDocument, schemas: readonly Schema[]): Schema[] {
  return schemas.flatMap((schema) => alternatives(document, schema));
}

export function formsAt(document: SchemaDocument, place: Place): Schema[] {
  const schemas = place.reduce((parents, key) => stepInto(document, parents, key), [document.root]);
  return formsOf(document, schemas);
}

/** A place in the contract's own words: any index is `[]`, and any key that the model chose is `*`. */
export function generalSteps(document: SchemaDocument, place: Place): PathStep[] {
  let parents = [document.root];
  return place.map((key) => {
    const forms = formsOf(document, parents);
    parents = stepInto(document, forms, key);
    if (typeof key === "number") return "items";
    return forms.some((form) => form.kind === "object" && propertyOf(form, key)) ? { key } : "values";
  });
}

export function generalPath(document: SchemaDocument, place: Place): string {
  return formatPath(generalSteps(document, place));
}
