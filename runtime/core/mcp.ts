import type { JsonObject } from "./json.js";

/** What MCP lists of a tool beside its name, description and input. */
export interface McpParts {
  outputSchema?: JsonObject;
  annotations?: McpAnnotations;
}

export interface McpAnnotations {
  readOnlyHint: boolean;
  destructiveHint: boolean;
  idempotentHint: boolean;
  openWorldHint: boolean;
}
