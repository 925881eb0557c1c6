import type { JsonObject } from "./json.js";
import type { Codec } from "./plan.js";

export const PROVIDERS = [
  "openai",
  "openai-chat",
  "anthropic",
  "gemini",
  "gemini-interactions",
  "bedrock",
  "mcp",
] as const;
export type Provider = (typeof PROVIDERS)[number];

/** One version of a tool as one provider is shown it. */
export interface WireTool {
  name: string;
  description: string;
  schema: JsonObject;
  /** Absent where the arguments travel unchanged. */
  codec?: Codec;
  /** Whether the schema fits the provider's strict mode. Absent: the provider is sent no such flag. */
  strict?: boolean;
  /** Where strict mode is limited per request: what this tool uses, and what a request may use. */
  quota?: { uses: StrictUsage; limits: StrictUsage };
  /** Encoded inputs, for a provider that takes them. */
  examples?: JsonObject[];
  outputSchema?: JsonObject;
  annotations?: McpAnnotations;
}

export interface StrictUsage {
  tools: number;
  optionalFields: number;
  unions: number;
}

export interface McpAnnotations {
  readOnlyHint: boolean;
  destructiveHint: boolean;
  idempotentHint: boolean;
  openWorldHint: boolean;
}
