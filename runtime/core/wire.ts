import type { JsonObject, Place } from "./json.js";
import type { McpParts } from "./mcp.js";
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
export interface WireTool extends McpParts {
  name: string;
  /** What this version was called under the tool's earlier names. They can be called, but are not shown. */
  formerNames?: string[];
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
  /** The places in `schema` that get an `enum` at run time. */
  choices?: WireChoice[];
  /** The tool is left to the provider's own tool search. Set only where it has one. */
  defer?: true;
  /** The contract's `providerOptions` for this provider, to be merged into the tool's entry. */
  options?: JsonObject;
  /** The same for all of a provider's tools. Absent for MCP. */
  request?: RequestRules;
}

/** What differs between the servers and models of one protocol, in a request as a whole. */
export interface RequestRules {
  /** Whether a tool choice may force a call. */
  forcedChoice: boolean;
  /** Whether a result may be flagged as an error. */
  errorFlag: boolean;
  maxTools?: number;
  /** Gemini: whether its own tools beside functions need `includeServerSideToolInvocations`. */
  serverToolsFlag?: boolean;
}

export interface WireChoice {
  /** The path of the contract's field. */
  field: string;
  at: Place;
}

export interface StrictUsage {
  tools: number;
  optionalFields: number;
  unions: number;
}
