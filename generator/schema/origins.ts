import type { Schema, SchemaDocument } from "../../runtime/core/schema.js";
import { mapChildren } from "./map-schema.js";

/** The schema without the places where it was written, as generated code holds it. */
export function withoutOrigins(document: SchemaDocument): SchemaDocument {
  const strip = <T extends Schema>({ origin: _, ...schema }: T): T =>
    mapChildren(schema as Schema, strip) as T;
  const root = strip(document.root);
  if (!document.definitions) return { ...document, root };
  const entries = Object.entries(document.definitions).map(([name, schema]) => [name, strip(schema)]);
  return { ...document, root, definitions: Object.fromEntries(entries) };
}
