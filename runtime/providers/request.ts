import { isPlain } from "../core/built-ins.js";
import { isObject } from "../core/json.js";
import type { RequestRules } from "../core/wire.js";
import type { ListedTool } from "../values/strict-quota.js";
import { toolsField } from "../values/tool-list.js";
import type { ToolChoice } from "./protocol.js";
import type { FunctionCallingConfigMode, ProviderRequest, ToolsOf } from "./request-types.js";
import type { ModelProvider } from "./types.js";
import { VARIATIONS } from "./variations.js";

type Builder<P extends ModelProvider> = <Extra>(
  listed: readonly ListedTool[],
  choice: ToolChoice,
  extraTools: readonly Extra[],
) => ProviderRequest<P, Extra>;

/** Each request is fresh. The tools stay listed under "none", because a history may depend on them. */
export const REQUESTS: { [P in ModelProvider]: Builder<P> } = {
  openai(...given) {
    const { tools, choice } = offer("openai", ...given);
    return tools ? { tools, tool_choice: choice } : {};
  },
  "openai-chat"(...given) {
    const { tools, choice } = offer("openai-chat", ...given);
    return tools ? { tools, tool_choice: choice } : {};
  },
  anthropic(...given) {
    const { tools, choice } = offer("anthropic", ...given);
    return tools ? { tools, tool_choice: { type: choice === "required" ? "any" : choice } } : {};
  },
  gemini(listed, wanted, extraTools) {
    const { tools, choice } = offer("gemini", listed, wanted, extraTools);
    if (!tools) return { config: {} };
    // A mode is refused where no function is declared.
    if (listed.length === 0) return { config: { tools } };
    const isMixed = extraTools.some(isGeminisOwn) && rulesOf("gemini", listed).serverToolsFlag;
    const usual = geminiMode(listed, choice);
    // That flag does not go with "auto".
    const mode = (
      isMixed && usual === "auto" ? "validated" : usual
    ).toUpperCase() as FunctionCallingConfigMode;
    const toolConfig = {
      functionCallingConfig: { mode },
      ...(isMixed && { includeServerSideToolInvocations: true as const }),
    };
    return { config: { tools, toolConfig } };
  },
  "gemini-interactions"(listed, wanted, extraTools) {
    const { tools, choice } = offer("gemini-interactions", listed, wanted, extraTools);
    return tools ? { tools, generation_config: { tool_choice: geminiMode(listed, choice) } } : {};
  },
  // There is no "none", and a history with calls needs the tools.
  bedrock(...given) {
    const { tools, choice } = offer("bedrock", ...given);
    return tools ? { toolConfig: { tools, ...(choice === "required" && { toolChoice: { any: {} } }) } } : {};
  },
};

/** What the provider's rules let a request hold. `tools` is absent if there are none: an empty list is refused. */
function offer<P extends ModelProvider, Extra>(
  provider: P,
  listed: readonly ListedTool[],
  choice: ToolChoice,
  extraTools: readonly Extra[],
): { tools: ToolsOf<P, Extra> | undefined; choice: ToolChoice } {
  const { forcedChoice, maxTools } = rulesOf(provider, listed);
  const count = listed.length + extraTools.length;
  checkToolCount(provider, count, maxTools);
  const tools = [...toolsField(provider, listed, extraTools), ...extraTools.map(copyData)];
  return {
    tools: count > 0 ? (tools as ToolsOf<P, Extra>) : undefined,
    choice: choice === "required" && !forcedChoice ? "auto" : choice,
  };
}

export function checkToolCount(provider: string, count: number, maxTools: number | undefined): void {
  if (maxTools === undefined || count <= maxTools) return;
  throw new RangeError(
    `A request to ${provider} holds at most ${maxTools} tools, and this task has ${count}. Give gateway.task only the \`tools\` that it needs, or raise \`rules.${provider}.maxTools\` in toolc.yaml for a server that takes more.`,
  );
}

/** The choice as this model takes it. */
export function choiceFor(model: string | undefined, choice: ToolChoice): ToolChoice {
  const isRefused =
    choice === "required" && VARIATIONS.unforcedModels.some((it) => it.model.test(model ?? ""));
  return isRefused ? "auto" : choice;
}

/** Tools that an earlier toolc compiled carry no rules, and are sent as it sent them. */
function rulesOf(provider: ModelProvider, listed: readonly ListedTool[]): RequestRules {
  return (
    listed[0]?.wire.request ?? {
      forcedChoice: provider !== "anthropic" && provider !== "bedrock",
      errorFlag: provider !== "bedrock" || listed.every(({ wire }) => wire.strict !== undefined),
    }
  );
}

/** Copies plain data, and keeps an SDK's own objects and functions as they are. */
function copyData(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(copyData);
  if (typeof value !== "object" || value === null || !isPlain(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, member]) => [key, copyData(member)]));
}

/** Anything but functions, which the SDK also takes as an object with `callTool`. */
function isGeminisOwn(tool: unknown): boolean {
  return (
    isObject(tool) && !("callTool" in tool) && Object.keys(tool).some((key) => key !== "functionDeclarations")
  );
}

/** Forcing a call also constrains it, which a schema that is not strict may not survive. */
function geminiMode(tools: readonly ListedTool[], choice: ToolChoice): "none" | "auto" | "validated" | "any" {
  if (choice === "none") return "none";
  if (tools.length === 0 || tools.some(({ wire }) => wire.strict === false)) return "auto";
  return choice === "required" ? "any" : "validated";
}

export function takesErrorFlag(provider: ModelProvider, listed: readonly ListedTool[]): boolean {
  return rulesOf(provider, listed).errorFlag;
}
