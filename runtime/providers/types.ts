import type { Provider } from "../core/wire.js";

// These types mirror the official SDKs by shape alone. What goes to an SDK is narrow enough for it, and what
// comes from one is wide enough.

/** The providers that have conversations, which is all but MCP. */
export type ModelProvider = Exclude<Provider, "mcp">;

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

export type ProviderResponse<P extends ModelProvider> = Responses[P];
export type ProviderEvent<P extends ModelProvider> = Events[P];

type Sequence<Event> = AsyncIterable<Event> | Iterable<Event>;

/** A stream of events, or for Bedrock also the answer to `ConverseStreamCommand` that holds one. */
export type ProviderStream<P extends ModelProvider> =
  Sequence<Events[P]> | (P extends "bedrock" ? { stream?: Sequence<Events[P]> | undefined } : never);
