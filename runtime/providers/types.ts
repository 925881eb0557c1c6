import type { JsonObject } from "../core/json.js";
import type { Provider } from "../core/wire.js";
import type { ToolEntries } from "../values/tool-list.js";

// These types mirror the official SDKs by shape alone. What goes to an SDK is narrow enough for it, and what
// comes from one is wide enough. Messages name the common blocks; any others travel with them unchanged.

/** The providers that have conversations, which is all but MCP. */
export type ModelProvider = Exclude<Provider, "mcp">;

/** TypeScript takes two enums of one name and the same members for each other, and no string for either. */
export declare enum FunctionCallingConfigMode {
  AUTO = "AUTO",
  ANY = "ANY",
  NONE = "NONE",
  VALIDATED = "VALIDATED",
}

/** A literal inferred as `const` is read-only throughout, which no SDK accepts. */
type Writable<T> = T extends (...args: never) => unknown ? T : { -readonly [K in keyof T]: Writable<T[K]> };
export type ToolsOf<P extends Provider, Extra> = (ToolEntries[P] | Writable<Extra>)[];

interface Requests<Extra> {
  openai: { tools?: ToolsOf<"openai", Extra>; tool_choice?: "auto" | "none" | "required" };
  "openai-chat": { tools?: ToolsOf<"openai-chat", Extra>; tool_choice?: "auto" | "none" | "required" };
  anthropic: { tools?: ToolsOf<"anthropic", Extra>; tool_choice?: { type: "auto" } | { type: "none" } };
  gemini: {
    config: {
      tools?: ToolsOf<"gemini", Extra>;
      toolConfig?: { functionCallingConfig: { mode: FunctionCallingConfigMode } };
    };
  };
  "gemini-interactions": {
    tools?: ToolsOf<"gemini-interactions", Extra>;
    generation_config?: { tool_choice: "auto" | "validated" | "none" | "any" };
  };
  bedrock: { toolConfig?: { tools: ToolsOf<"bedrock", Extra> } };
}

type List = readonly object[];
type Labels = { id?: string | undefined; model?: string | undefined; usage?: unknown };

interface Responses {
  openai: Labels & { status?: string; output: List };
  "openai-chat": Labels & { choices: readonly { message: object }[] };
  anthropic: Labels & { content: List; stop_reason: string | null };
  gemini: { responseId?: string; modelVersion?: string; candidates?: List; usageMetadata?: unknown };
  "gemini-interactions": Labels & { status: string; steps?: List | undefined };
  bedrock: { output: { message?: object } | undefined; stopReason: string | undefined; usage?: unknown };
}

interface Events {
  openai: { type: string };
  "openai-chat": { choices: readonly { delta?: object }[] };
  anthropic: { type: string };
  gemini: Responses["gemini"];
  "gemini-interactions": { event_type: string };
  bedrock: Partial<Record<BedrockEventName, object>>;
}

type BedrockEventName =
  `message${"Start" | "Stop"}` | `contentBlock${"Start" | "Delta" | "Stop"}` | "metadata";

interface Messages {
  openai:
    | {
        type: "message";
        id: string;
        role: "assistant";
        status: "completed" | "incomplete";
        content: (
          | { type: "output_text"; text: string; annotations: [] }
          | { type: "refusal"; refusal: string }
        )[];
      }
    | { type: "message"; role: "user"; content: string }
    | { type: "reasoning"; id: string; summary: { type: "summary_text"; text: string }[] }
    | { type: "function_call"; call_id: string; name: string; arguments: string }
    | { type: "function_call_output"; call_id: string; output: string };
  "openai-chat":
    | {
        role: "assistant";
        content?: string | null;
        tool_calls?: { id: string; type: "function"; function: { name: string; arguments: string } }[];
      }
    | { role: "user"; content: string }
    | { role: "tool"; tool_call_id: string; content: string };
  anthropic:
    | {
        role: "assistant";
        content: (
          | { type: "text"; text: string }
          | { type: "thinking"; thinking: string; signature: string }
          | { type: "tool_use"; id: string; name: string; input: JsonObject }
        )[];
      }
    | {
        role: "user";
        content: (
          | { type: "tool_result"; tool_use_id: string; content: string; is_error?: true }
          | { type: "text"; text: string }
        )[];
      };
  gemini: {
    role: "model" | "user";
    parts: {
      text?: string;
      thought?: boolean;
      thoughtSignature?: string;
      functionCall?: { id?: string; name: string; args?: JsonObject };
      functionResponse?: { id?: string; name: string; response: { output: string } | { error: string } };
    }[];
  };
  "gemini-interactions":
    | { type: "model_output"; content?: { type: "text"; text: string }[] }
    | { type: "user_input"; content: { type: "text"; text: string }[] }
    | { type: "thought"; signature?: string }
    | { type: "function_call"; id: string; name: string; arguments: JsonObject }
    | { type: "function_result"; call_id: string; name: string; result: string; is_error?: true };
  bedrock: {
    role: "assistant" | "user";
    content: (
      | { text: string }
      | {
          reasoningContent:
            | { reasoningText: { text: string; signature?: string } }
            | { redactedContent: Uint8Array };
        }
      | { toolUse: { toolUseId: string; name: string; input: JsonObject } }
      | { toolResult: { toolUseId: string; content: { text: string }[]; status?: "error" } }
    )[];
  };
}

/** The tool fields of a request. `Extra` is the type of the tools that the provider runs itself. */
export type ProviderRequest<P extends ModelProvider, Extra = never> = Requests<Extra>[P];
export type ProviderResponse<P extends ModelProvider> = Responses[P];
export type ProviderEvent<P extends ModelProvider> = Events[P];
export type ProviderMessage<P extends ModelProvider> = Messages[P];

type Sequence<Event> = AsyncIterable<Event> | Iterable<Event>;

/** A stream of events, or for Bedrock also the answer to `ConverseStreamCommand` that holds one. */
export type ProviderStream<P extends ModelProvider> =
  Sequence<Events[P]> | (P extends "bedrock" ? { stream?: Sequence<Events[P]> | undefined } : never);
