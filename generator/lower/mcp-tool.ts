import type { ToolPolicy } from "../../runtime/core/contract.js";
import type { JsonObject } from "../../runtime/core/json.js";
import type { McpAnnotations, McpParts } from "../../runtime/core/mcp.js";
import type { Schema, SchemaDocument } from "../../runtime/core/schema.js";
import { alternatives, forEachSchema, rulesOf, someSchema } from "../../runtime/values/schema-tree.js";
import { toJsonSchema } from "../../runtime/values/to-json-schema.js";
import type { Contract } from "../ir/contract.js";

/** What MCP lists of a tool beside its name, description and input. */
export function mcpParts({ output, policy }: Contract): McpParts {
  const outputSchema = output && wholeOutput(output);
  return { ...(outputSchema && { outputSchema }), annotations: annotationsOf(policy) };
}

/** Older MCP revisions take only an object as an output schema. */
function wholeOutput(document: SchemaDocument): JsonObject | undefined {
  const isObject = alternatives(document, document.root).every(({ kind }) => kind === "object");
  return isObject ? { type: "object", ...toJsonSchema(forClients(document)) } : undefined;
}

/**
 * MCP clients throw away a result that their validator refuses, and theirs divide decimals in binary or read
 * only draft 7. A schema that they would misread is loosened. The gateway checks against the contract's own.
 */
function forClients(document: SchemaDocument): SchemaDocument {
  const isFraction = (schema: Schema): boolean =>
    schema.kind === "number" && (schema.multipleOf ?? 1) % 1 !== 0;
  const mayBeMisread = (schema: Schema): boolean =>
    isFraction(schema) ||
    (schema.kind === "array" && schema.prefixItems !== undefined) ||
    rulesOf(schema).length > 0;
  if (!someSchema(document, document.root, mayBeMisread)) return document;
  const copy = structuredClone(document);
  forEachSchema(copy, (schema) => {
    if (schema.kind === "number" && isFraction(schema)) delete schema.multipleOf;
    if (schema.kind === "array" && schema.prefixItems) schema.items = { kind: "any" };
    // Under these, a looser part could make the whole stricter.
    if (schema.kind === "union") delete schema.exclusive;
    if ("rules" in schema) delete schema.rules;
  });
  return copy;
}

/** A contract does not say that a write only adds, or that a tool stays inside one system, so neither is claimed. */
function annotationsOf({ idempotency }: ToolPolicy): McpAnnotations {
  const reads = idempotency.class === "read_only";
  return {
    readOnlyHint: reads,
    destructiveHint: !reads,
    idempotentHint: reads || idempotency.class === "idempotent_write",
    openWorldHint: true,
  };
}
