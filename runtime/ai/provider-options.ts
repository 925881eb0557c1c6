import type { JsonObject, Provider } from "../gateway/api/index.js";
import type { ListedTool, TaskHost } from "../gateway/host.js";
import type { ModelRequest } from "./types.js";

/** The key under which each of the SDK's provider packages looks for its options. */
const PACKAGES: Record<Provider, string> = {
  openai: "openai",
  "openai-chat": "openai",
  anthropic: "anthropic",
  gemini: "google",
  "gemini-interactions": "google",
  bedrock: "bedrock",
  mcp: "mcp",
};

/**
 * A request's tools with their contracts' `providerOptions` and `defer`, in the SDK's spelling. The SDK must know
 * a search tool to read its calls, so tools are deferred only beside one that the application has added.
 */
export function withProviderOptions(
  tools: ModelRequest["tools"],
  host: TaskHost,
  sdkProvider: string,
): ModelRequest["tools"] {
  const canSearch = tools?.some((tool) => tool.type === "provider" && tool.id.includes("tool_search"));
  const key = PACKAGES[host.info.provider as Provider];
  // DeepSeek's package throws on the flag, unless it is set up for the beta API and every tool is strict.
  const refusesStrict = sdkProvider.startsWith("deepseek");
  // Fewer tools may leave room in the provider's quota.
  const all = host.listTools();
  const names = new Set(tools?.map(({ name }) => name));
  const ofAll = strictNames(all);
  const ofStep = all.every(({ name }) => names.has(name)) ? ofAll : strictNames(host.listTools([...names]));
  return tools?.map((given) => {
    if (given.type !== "function" || !host.findTool(given.name)) return given;
    const strict = (ofStep.has(given.name) && !ofAll.has(given.name)) || given.strict;
    const tool = { ...given, strict: refusesStrict ? undefined : strict };
    const { defer, options = {} } = host.findTool(tool.name) ?? {};
    const entries = Object.entries(defer && canSearch ? { ...options, defer_loading: true } : options);
    if (entries.length === 0) return tool;
    const own: JsonObject = Object.fromEntries(
      entries.map(([name, value]) => [camelCase(name), structuredClone(value)]),
    );
    return {
      ...tool,
      providerOptions: { ...tool.providerOptions, [key]: { ...own, ...tool.providerOptions?.[key] } },
    };
  });
}

function strictNames(tools: readonly ListedTool[]): Set<string> {
  return new Set(tools.filter(({ strict }) => strict).map(({ name }) => name));
}

function camelCase(name: string): string {
  return name.replace(/_([a-z])/g, (_, letter: string) => letter.toUpperCase());
}
