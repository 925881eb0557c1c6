import type { SchemaDocument } from "../../runtime/core/schema.js";
import type { Contract } from "../ir/contract.js";
import { withoutAnnotation } from "../schema/map-schema.js";

/** Whether two schemas are written alike, wherever they are written. */
export function isSameSchema(a: SchemaDocument | undefined, b: SchemaDocument | undefined): boolean {
  return (
    JSON.stringify(a && withoutAnnotation(a, "origin")) ===
    JSON.stringify(b && withoutAnnotation(b, "origin"))
  );
}

export function haveSameSchemas(a: Contract, b: Contract): boolean {
  return isSameSchema(a.input, b.input) && isSameSchema(a.output, b.output);
}
