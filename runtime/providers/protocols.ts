import { getOwn } from "../core/json.js";
import { anthropic } from "./anthropic.js";
import { bedrock } from "./bedrock.js";
import { gemini } from "./gemini.js";
import { geminiInteractions } from "./gemini-interactions.js";
import { openai } from "./openai.js";
import { openaiChat } from "./openai-chat.js";
import type { Protocol } from "./protocol.js";
import type { ModelProvider } from "./types.js";

const PROTOCOLS: { [P in ModelProvider]: Protocol<P> } = {
  openai,
  "openai-chat": openaiChat,
  anthropic,
  gemini,
  "gemini-interactions": geminiInteractions,
  bedrock,
};

export const MODEL_APIS = Object.keys(PROTOCOLS) as ModelProvider[];

export function protocolFor<P extends ModelProvider>(provider: P): Protocol<P> {
  if (getOwn<unknown>(PROTOCOLS, provider)) return PROTOCOLS[provider];
  throw new TypeError(`"${provider}" is not a model API. Use one of: ${MODEL_APIS.join(", ")}.`);
}
