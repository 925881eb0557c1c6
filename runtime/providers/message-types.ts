import type { JsonObject } from "../core/json.js";
import type { ModelProvider } from "./types.js";

// These name the common blocks. Any others travel with them unchanged.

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

export type ProviderMessage<P extends ModelProvider> = Messages[P];
