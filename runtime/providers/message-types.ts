import type { JsonObject } from "../core/json.js";
import type { ModelProvider } from "./types.js";

// These name the common blocks. Any others travel with them unchanged.

type ImageFormat = "png" | "jpeg" | "gif" | "webp";
type TextPart = { type: "text"; text: string };
type InlineData = { mimeType: string; data: string };

type ResponsesPart =
  | { type: "input_text"; text: string }
  | { type: "input_image"; image_url: string; detail: "auto" }
  | { type: "input_file"; filename: string; file_data: string };

type ChatPart =
  | TextPart
  | { type: "image_url"; image_url: { url: string } }
  | { type: "file"; file: { filename: string; file_data: string } }
  | { type: "input_audio"; input_audio: { data: string; format: "wav" | "mp3" } };

type AnthropicPart =
  | TextPart
  | { type: "image"; source: { type: "base64"; media_type: `image/${ImageFormat}`; data: string } }
  | {
      type: "document";
      title?: string;
      source:
        | { type: "base64"; media_type: "application/pdf"; data: string }
        | { type: "text"; media_type: "text/plain"; data: string };
    };

type InteractionPart =
  TextPart | { type: "image" | "document" | "audio" | "video"; mime_type: string; data: string };

type BedrockPart =
  | { text: string }
  | { image: { format: ImageFormat; source: { bytes: Uint8Array } } }
  | { document: { format: "pdf"; name: string; source: { bytes: Uint8Array } } };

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
    | { type: "function_call_output"; call_id: string; output: string | ResponsesPart[] };
  "openai-chat":
    | {
        role: "assistant";
        content?: string | null;
        tool_calls?: { id: string; type: "function"; function: { name: string; arguments: string } }[];
      }
    | { role: "user"; content: string | ChatPart[] }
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
          | { type: "tool_result"; tool_use_id: string; content: string | AnthropicPart[]; is_error?: true }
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
      functionResponse?: {
        id?: string;
        name: string;
        response: { output: string } | { error: string };
        parts?: { inlineData: InlineData }[];
      };
      inlineData?: InlineData;
    }[];
  };
  "gemini-interactions":
    | { type: "model_output"; content?: { type: "text"; text: string }[] }
    | { type: "user_input"; content: { type: "text"; text: string }[] }
    | { type: "thought"; signature?: string }
    | { type: "function_call"; id: string; name: string; arguments: JsonObject }
    | {
        type: "function_result";
        call_id: string;
        name: string;
        result: string | InteractionPart[];
        is_error?: true;
      };
  bedrock: {
    role: "assistant" | "user";
    content: (
      | BedrockPart
      | {
          reasoningContent:
            | { reasoningText: { text: string; signature?: string } }
            | { redactedContent: Uint8Array };
        }
      | { toolUse: { toolUseId: string; name: string; input: JsonObject } }
      | { toolResult: { toolUseId: string; content: BedrockPart[]; status?: "error" } }
    )[];
  };
}

export type ProviderMessage<P extends ModelProvider> = Messages[P];
