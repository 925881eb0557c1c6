import type { Json, JsonObject } from "../core/json.js";
import type { McpAnnotations } from "../core/mcp.js";
import type { Provider, WireTool } from "../core/wire.js";
import { type ListedTool, overQuota } from "./strict-quota.js";

type RootSchema = { type: "object"; [keyword: string]: Json };
type Named = { name: string; description: string };

/** One entry of each provider's `tools` field. */
export interface ToolEntries {
  openai: Named & { type: "function"; parameters: RootSchema; strict: boolean };
  "openai-chat": { type: "function"; function: Named & { parameters: RootSchema; strict?: boolean } };
  anthropic: Named & { input_schema: RootSchema; strict?: boolean; input_examples?: JsonObject[] };
  gemini: { functionDeclarations: (Named & { parametersJsonSchema: RootSchema })[] };
  "gemini-interactions": Named & { type: "function"; parameters: RootSchema };
  bedrock: { toolSpec: Named & { inputSchema: { json: RootSchema }; strict?: boolean } };
  mcp: Named & { inputSchema: RootSchema; outputSchema?: RootSchema; annotations?: McpAnnotations };
}

type ShownTool = WireTool & { schema: RootSchema; outputSchema?: RootSchema };

const ENVELOPES: { [P in Provider]: (tools: ShownTool[]) => ToolEntries[P][] } = {
  // Left unset, this API decides for itself and fills optional fields with empty values.
  openai: each(({ name, description, schema, strict = false }) => ({
    type: "function",
    name,
    description,
    parameters: schema,
    strict,
  })),
  "openai-chat": each(({ name, description, schema, strict }) => ({
    type: "function",
    function: { name, description, parameters: schema, strict },
  })),
  anthropic: each(({ name, description, schema, strict, examples }) => ({
    name,
    description,
    input_schema: schema,
    strict,
    input_examples: examples?.length ? examples : undefined,
  })),
  gemini: (tools) => [
    {
      functionDeclarations: tools.map(({ name, description, schema }) => ({
        name,
        description,
        parametersJsonSchema: schema,
      })),
    },
  ],
  "gemini-interactions": each(({ name, description, schema }) => ({
    type: "function",
    name,
    description,
    parameters: schema,
  })),
  bedrock: each(({ name, description, schema, strict }) => ({
    toolSpec: { name, description, inputSchema: { json: schema }, strict },
  })),
  mcp: each(({ name, description, schema, outputSchema, annotations }) => ({
    name,
    description,
    inputSchema: schema,
    outputSchema,
    annotations,
  })),
};

function each<Entry>(envelope: (tool: ShownTool) => Entry): (tools: ShownTool[]) => Entry[] {
  return (tools) => tools.map(envelope);
}

/** A task asks for the same list before each request, and sharing out the quota is slow for a long one. */
const quotas = new WeakMap<readonly ListedTool[], ReturnType<typeof overQuota>>();

/** The provider's `tools` field, in the order given. It is a fresh copy, since SDKs change what they get. */
export function toolList<P extends Provider>(provider: P, tools: readonly ListedTool[]): ToolEntries[P][] {
  if (tools.length === 0) return [];
  const misses = quotas.get(tools) ?? overQuota(tools);
  quotas.set(tools, misses);
  const shown = tools.map(({ wire }, index) => (misses.has(index) ? { ...wire, strict: false } : wire));
  return JSON.parse(JSON.stringify(ENVELOPES[provider](shown as ShownTool[])));
}
