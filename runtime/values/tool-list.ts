import { getOwn, isObject, type Json, type JsonObject } from "../core/json.js";
import type { McpAnnotations } from "../core/mcp.js";
import type { Provider, WireTool } from "../core/wire.js";
import { type ListedTool, overQuota } from "./strict-quota.js";

type RootSchema = { type: "object"; [keyword: string]: Json };
type Named = { name: string; description: string };
type Deferrable = Named & { defer_loading?: boolean };

/**
 * What each provider's `tools` field holds for a tool. A search tool and a cache point are left out of these types:
 * they appear only where a contract asks for them, and other projects may read every entry as a tool.
 */
export interface ToolEntries {
  openai: Deferrable & { type: "function"; parameters: RootSchema; strict: boolean };
  "openai-chat": { type: "function"; function: Named & { parameters: RootSchema; strict?: boolean } };
  anthropic: Deferrable & { input_schema: RootSchema; strict?: boolean; input_examples?: JsonObject[] };
  gemini: { functionDeclarations: (Named & { parametersJsonSchema: RootSchema })[] };
  "gemini-interactions": Deferrable & { type: "function"; parameters: RootSchema };
  bedrock: { toolSpec: Named & { inputSchema: { json: RootSchema }; strict?: boolean } };
  mcp: Named & {
    inputSchema: RootSchema;
    outputSchema?: RootSchema;
    annotations?: McpAnnotations;
    title?: string;
    _meta?: JsonObject;
  };
}

const SEARCH_TOOLS: { [P in Provider]?: JsonObject } = {
  openai: { type: "tool_search" },
  anthropic: { type: "tool_search_tool_bm25_20251119", name: "tool_search_tool_bm25" },
  "gemini-interactions": { type: "tool_search" },
};

type ShownTool = WireTool & { schema: RootSchema; outputSchema?: RootSchema };

const ENVELOPES: { [P in Provider]: (tools: ShownTool[]) => ToolEntries[P][] } = {
  // Left unset, this API decides for itself and fills optional fields with empty values.
  openai: each(({ name, description, schema, strict = false, defer }) => ({
    type: "function",
    name,
    description,
    parameters: schema,
    strict,
    defer_loading: defer,
  })),
  "openai-chat": each(({ name, description, schema, strict }) => ({
    type: "function",
    function: { name, description, parameters: schema, strict },
  })),
  anthropic: each(({ name, description, schema, strict, examples, defer }) => ({
    name,
    description,
    input_schema: schema,
    strict,
    input_examples: examples?.length ? examples : undefined,
    defer_loading: defer,
  })),
  gemini: (tools) => [
    {
      functionDeclarations: tools.map(({ name, description, schema, options }) =>
        withOptions({ name, description, parametersJsonSchema: schema }, options),
      ),
    },
  ],
  "gemini-interactions": each(({ name, description, schema, defer }) => ({
    type: "function",
    name,
    description,
    parameters: schema,
    defer_loading: defer,
  })),
  // A model that refuses the flag refuses `false` too. A cache point is an entry of its own.
  bedrock: (tools) =>
    tools.flatMap(({ name, description, schema, strict, options: { cachePoint, ...options } = {} }) => [
      {
        toolSpec: withOptions(
          { name, description, inputSchema: { json: schema }, strict: strict || undefined },
          options,
        ),
      },
      ...(cachePoint ? [{ cachePoint } as unknown as ToolEntries["bedrock"]] : []),
    ]),
  mcp: each(({ name, title, description, schema, outputSchema, annotations, meta }) => ({
    name,
    title,
    description,
    inputSchema: schema,
    outputSchema,
    annotations,
    _meta: meta,
  })),
};

function each<Entry extends object>(envelope: (tool: ShownTool) => Entry): (tools: ShownTool[]) => Entry[] {
  return (tools) => tools.map((tool) => withOptions(envelope(tool), tool.options));
}

/** Merges a tool's `providerOptions` into its entry. Where both have an object, the two are merged in turn. */
export function withOptions<Entry extends object>(entry: Entry, options: JsonObject | undefined): Entry {
  if (!options) return entry;
  const merged = Object.entries(options).map(([key, value]) => {
    const own = getOwn(entry as JsonObject, key);
    return [key, isObject(own) && isObject(value) ? withOptions(own, value) : value];
  });
  return { ...entry, ...Object.fromEntries(merged) };
}

/** A task asks for the same list before each request, and sharing out the quota is slow for a long one. */
const quotas = new WeakMap<readonly ListedTool[], ReturnType<typeof overQuota>>();

/** The entries of these tools, in the order given. They are a fresh copy, since SDKs change what they get. */
export function toolList<P extends Provider>(provider: P, tools: readonly ListedTool[]): ToolEntries[P][] {
  if (tools.length === 0) return [];
  const misses = quotas.get(tools) ?? overQuota(tools);
  quotas.set(tools, misses);
  const shown = tools.map(({ wire }, index) => (misses.has(index) ? { ...wire, strict: false } : wire));
  return JSON.parse(JSON.stringify(ENVELOPES[provider](shown as ShownTool[])));
}

/** A whole `tools` field but for `extraTools`: deferred tools need a search tool, unless those hold one. */
export function toolsField<P extends Provider>(
  provider: P,
  tools: readonly ListedTool[],
  extraTools: readonly unknown[] = [],
): ToolEntries[P][] {
  const entries = toolList(provider, tools);
  const isSearch = (tool: unknown): boolean => isObject(tool) && String(tool.type).startsWith("tool_search");
  if (!tools.some(({ wire }) => wire.defer) || extraTools.some(isSearch)) return entries;
  return [...entries, { ...SEARCH_TOOLS[provider] }] as ToolEntries[P][];
}
