import type { ToolMessage } from "@langchain/core/messages";
import { type StructuredToolInterface, type ToolRunnableConfig, tool } from "@langchain/core/tools";
import type { Provider } from "../gateway/api/index.js";
import { withOptions } from "../gateway/api/showing.js";
import type { ListedTool } from "../gateway/host.js";

export type Execute = (name: string, input: unknown, config: ToolRunnableConfig) => Promise<ToolMessage>;

export function toolFor(listed: ListedTool, provider: Provider, execute: Execute): StructuredToolInterface {
  const { name, description } = listed;
  const run = (input: unknown, config: ToolRunnableConfig): Promise<ToolMessage> =>
    execute(name, input, config);
  const own = structuredClone(listed);
  const shown = tool(run, { name, description, schema: own.schema, extras: extrasFor(own, provider) });
  // LangChain checks a call against the schema that it shows, and throws. So calls go to a twin that takes any object.
  const open = tool(run, { name, description, schema: { type: "object" } });
  shown.call = open.call.bind(open) as typeof shown.call;
  return shown;
}

/** Each provider's package has its own way to say that one tool is strict. */
function extrasFor(listed: ListedTool, provider: Provider): Record<string, unknown> | undefined {
  const { name, description, schema: parameters, strict, examples, options } = listed;
  if (provider === "anthropic")
    return withOptions({ strict, ...(examples?.length && { input_examples: examples }) }, options);
  if (provider !== "openai" && provider !== "openai-chat") return undefined;
  const chat = { type: "function", function: { name, description, parameters, strict } };
  // `ChatOpenAI` chooses its API for each request. For Responses it reads only an outer `strict`; for Chat
  // Completions it sends this object as it is, where that key is unknown.
  const definition = withOptions({ ...chat, strict: strict ?? false }, options);
  const sent = provider === "openai-chat" ? withOptions(chat, options) : chat;
  return { providerToolDefinition: Object.defineProperty(definition, "toJSON", { value: () => sent }) };
}
