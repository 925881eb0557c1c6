import type { ListedTool } from "../values/strict-quota.js";
import { toolList } from "../values/tool-list.js";
import type { ToolChoice } from "./protocol.js";
import type { FunctionCallingConfigMode, ProviderRequest, ToolsOf } from "./request-types.js";
import type { ModelProvider } from "./types.js";

type Builder<P extends ModelProvider> = <Extra>(
  listed: readonly ListedTool[],
  choice: ToolChoice,
  extraTools: readonly Extra[],
) => ProviderRequest<P, Extra>;

/** Each request is fresh. The tools stay listed under "none", because a history may depend on them. */
export const REQUESTS: { [P in ModelProvider]: Builder<P> } = {
  openai(listed, choice, extraTools) {
    const tools = offer("openai", listed, extraTools);
    return tools ? { tools, tool_choice: choice } : {};
  },
  "openai-chat"(listed, choice, extraTools) {
    const tools = offer("openai-chat", listed, extraTools);
    return tools ? { tools, tool_choice: choice } : {};
  },
  anthropic(listed, choice, extraTools) {
    const tools = offer("anthropic", listed, extraTools);
    // Recent models answer a forced choice with a 400.
    return tools ? { tools, tool_choice: { type: choice === "none" ? "none" : "auto" } } : {};
  },
  gemini(listed, choice, extraTools) {
    const tools = offer("gemini", listed, extraTools);
    if (!tools) return { config: {} };
    // A mode is refused where no function is declared.
    if (listed.length === 0) return { config: { tools } };
    const mode = geminiMode(listed, choice).toUpperCase() as FunctionCallingConfigMode;
    return { config: { tools, toolConfig: { functionCallingConfig: { mode } } } };
  },
  "gemini-interactions"(listed, choice, extraTools) {
    const tools = offer("gemini-interactions", listed, extraTools);
    return tools ? { tools, generation_config: { tool_choice: geminiMode(listed, choice) } } : {};
  },
  // There is no "none", some models refuse a forced choice, and a history with calls needs the tools.
  bedrock(listed, _choice, extraTools) {
    const tools = offer("bedrock", listed, extraTools);
    return tools ? { toolConfig: { tools } } : {};
  },
};

/** The tools of a request, or undefined if there are none: providers refuse an empty list. */
function offer<P extends ModelProvider, Extra>(
  provider: P,
  tools: readonly ListedTool[],
  extraTools: readonly Extra[],
): ToolsOf<P, Extra> | undefined {
  const offered = [...toolList(provider, tools), ...extraTools.map(copyData)];
  return offered.length > 0 ? (offered as ToolsOf<P, Extra>) : undefined;
}

/** Copies plain data, and keeps an SDK's own objects and functions as they are. */
function copyData(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(copyData);
  if (typeof value !== "object" || value === null || value.constructor !== Object) return value;
  return Object.fromEntries(Object.entries(value).map(([key, member]) => [key, copyData(member)]));
}

/** Forcing a call also constrains it, which a schema that is not strict may not survive. */
function geminiMode(tools: readonly ListedTool[], choice: ToolChoice): "none" | "auto" | "validated" | "any" {
  if (choice === "none") return "none";
  if (tools.length === 0 || tools.some(({ wire }) => wire.strict === false)) return "auto";
  return choice === "required" ? "any" : "validated";
}

/** On Bedrock both fields depend on the model. A project whose model refuses them has turned the first off. */
export function takesErrorFlag(provider: ModelProvider, listed: readonly ListedTool[]): boolean {
  return provider !== "bedrock" || listed.some(({ wire }) => wire.strict !== undefined);
}
