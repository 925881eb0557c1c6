import type { Binding } from "../../runtime/core/backend.js";
import type { SchemaDocument } from "../../runtime/core/schema.js";
import type { WrittenContract } from "../load/contract-format.js";
import type { Reading } from "./reading.js";

export function readBinding(
  { backend, name }: WrittenContract,
  _input: SchemaDocument | undefined,
  _reading: Reading,
): Binding | undefined {
  if (!backend) return undefined;
  const { fields: written, ...binding } = backend;
  const fields = Object.entries(written ?? {}).map(([field, how]) => [
    field,
    typeof how === "string" ? { in: how } : how,
  ]);
  return {
    ...binding,
    ...(binding.request === undefined && { tool: binding.tool ?? name }),
    ...(fields.length > 0 && { fields: Object.fromEntries(fields) }),
  };
}
