import type { ToolPolicy } from "../../runtime/core/contract.js";
import type { JsonObject } from "../../runtime/core/json.js";
import type { McpAnnotations, McpParts } from "../../runtime/core/mcp.js";
import type { Schema, SchemaDocument } from "../../runtime/core/schema.js";
import { alternatives, forEachSchema, rulesOf, someSchema } from "../../runtime/values/schema-tree.js";
import { toJsonSchema } from "../../runtime/values/to-json-schema.js";
import { type Contract, checkedOutputOf, type Metadata } from "../ir/contract.js";
import { defined } from "../schema/conjunction.js";

/** What MCP lists of a tool beside its name, description and input. */
export function mcpParts(contract: Contract): McpParts {
  const { policy, metadata = {} } = contract;
  const output = checkedOutputOf(contract);
  return defined<McpParts>({
    title: metadata.title,
    outputSchema: output && outputSchemaOf(output, policy),
    annotations: annotationsOf(policy, metadata.annotations),
    meta: metaOf(metadata),
  });
}

/**
 * An output schema obliges the server to send structured content, and many clients then show the model nothing
 * else. So there is none for a text, which would be quoted, or where attachments would be hidden. An MCP
 * backend has made that choice for itself.
 */
function outputSchemaOf(
  document: SchemaDocument,
  { attachments, result, backend }: ToolPolicy,
): JsonObject | undefined {
  const kinds = alternatives(document, document.root).map(({ kind }) => kind);
  const wouldHide = attachments && backend?.tool === undefined;
  if (wouldHide || kinds.includes("any") || kinds.every((kind) => kind === "string")) return undefined;
  const schema = toJsonSchema(forClients(document));
  // A result whose lists were cut says so under a further key.
  const mayBeNoted =
    result?.overflow !== "refuse" && someSchema(document, document.root, ({ kind }) => kind === "array");
  if (mayBeNoted && schema.additionalProperties === false) delete schema.additionalProperties;
  return kinds.every((kind) => kind === "object") ? { type: "object", ...schema } : schema;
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

/**
 * The class decides whether a tool writes and whether it is safe to repeat. It does not say that a write only
 * adds, or that a tool stays inside one system, so those are claimed only where the contract's annotations do.
 */
function annotationsOf({ idempotency }: ToolPolicy, written: JsonObject = {}): McpAnnotations {
  const reads = idempotency.class === "read_only";
  const { title, destructiveHint, idempotentHint, openWorldHint, ...others } = written;
  return {
    // A member of the wrong type would make clients refuse the whole list.
    ...(typeof title === "string" && { title }),
    ...others,
    readOnlyHint: reads,
    destructiveHint: typeof destructiveHint === "boolean" ? destructiveHint : !reads,
    idempotentHint: (reads || idempotency.class === "idempotent_write") && idempotentHint !== false,
    openWorldHint: openWorldHint !== false,
  };
}

function metaOf({ tags, owner, deprecated, extensions }: Metadata): JsonObject | undefined {
  const meta: JsonObject = {
    ...(tags?.length && { "toolc/tags": tags }),
    ...(owner && { "toolc/owner": owner }),
    ...(deprecated && { "toolc/deprecated": deprecated }),
    ...extensions,
  };
  return Object.keys(meta).length > 0 ? meta : undefined;
}
