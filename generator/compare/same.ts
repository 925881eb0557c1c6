import type { SchemaDocument } from "../../runtime/core/schema.js";
import type { Contract } from "../ir/contract.js";
import { withoutOrigins } from "../schema/origins.js";

/** Whether two schemas are written alike, wherever they are written. */
export function isSameSchema(a: SchemaDocument | undefined, b: SchemaDocument | undefined): boolean {
  return JSON.stringify(a && withoutOrigins(a)) === JSON.stringify(b && withoutOrigins(b));
}

export function haveSameSchemas(a: Contract, b: Contract): boolean {
  return isSameSchema(a.input, b.input) && isSameSchema(a.output, b.output);
}
