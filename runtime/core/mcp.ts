import type { Json, JsonObject } from "./json.js";

/** What MCP lists of a tool beside its name, description and input. */
export interface McpParts {
  title?: string;
  /** Of any type, as in 2026-07-28. For older clients the SDK wraps what is not an object. */
  outputSchema?: JsonObject;
  /** Always present in a tool's MCP form, and never in another. */
  annotations?: McpAnnotations;
  /** The entry's `_meta`. */
  meta?: JsonObject;
}

export interface McpAnnotations {
  readOnlyHint: boolean;
  destructiveHint: boolean;
  idempotentHint: boolean;
  openWorldHint: boolean;
  [other: string]: Json;
}

export function isMcpForm(wire: McpParts | undefined): boolean {
  return wire?.annotations !== undefined;
}
