import { withBase64 } from "../../runtime/providers/bedrock-bytes.js";
import { type Fields, fieldsOf, listOf } from "../../runtime/providers/fields.js";
import type { ModelProvider } from "../../runtime/providers/types.js";

export interface Prompt {
  model: string;
  system: string | undefined;
  messages: readonly object[];
  /** What `task.request` holds. */
  request: Fields;
}

export interface Tokens {
  input: number;
  output: number;
}

/** What a provider's SDK does for an application: the address, the key, and the request around the tools. */
export interface Endpoint {
  /** The variables of the key, in order, and of the address, as the provider's SDK reads them. */
  keyVariables: string[];
  urlVariable: string;
  url(env: NodeJS.ProcessEnv): string;
  path(model: string): string;
  headers(key: string | undefined): Record<string, string | undefined>;
  body(prompt: Prompt): Fields;
  /** Where a response counts its tokens: the object, and the keys in it to add up. */
  usage: { under: string; input: string[]; output: string[] };
}

/** Anthropic demands a limit. */
const MAX_TOKENS = 4096;

const bearer: Endpoint["headers"] = (key) => ({ authorization: key && `Bearer ${key}` });

const OPENAI = {
  keyVariables: ["OPENAI_API_KEY"],
  urlVariable: "OPENAI_BASE_URL",
  url: () => "https://api.openai.com/v1",
  headers: bearer,
};

const GEMINI = {
  keyVariables: ["GOOGLE_API_KEY", "GEMINI_API_KEY"],
  urlVariable: "GOOGLE_GEMINI_BASE_URL",
  url: () => "https://generativelanguage.googleapis.com",
};

export const awsRegion = (env: NodeJS.ProcessEnv): string =>
  env.AWS_REGION || env.AWS_DEFAULT_REGION || "us-east-1";

export const ENDPOINTS: Record<ModelProvider, Endpoint> = {
  openai: {
    ...OPENAI,
    path: () => "/responses",
    body: ({ model, system, messages, request }) => ({
      model,
      instructions: system,
      input: messages,
      ...request,
    }),
    usage: { under: "usage", input: ["input_tokens"], output: ["output_tokens"] },
  },
  "openai-chat": {
    ...OPENAI,
    path: () => "/chat/completions",
    body: ({ model, system, messages, request }) => ({
      model,
      messages: system ? [{ role: "system", content: system }, ...messages] : messages,
      ...request,
    }),
    usage: { under: "usage", input: ["prompt_tokens"], output: ["completion_tokens"] },
  },
  anthropic: {
    keyVariables: ["ANTHROPIC_API_KEY"],
    urlVariable: "ANTHROPIC_BASE_URL",
    url: () => "https://api.anthropic.com",
    path: () => "/v1/messages",
    headers: (key) => ({ "x-api-key": key, "anthropic-version": "2023-06-01" }),
    body: ({ model, system, messages, request }) => ({
      model,
      max_tokens: MAX_TOKENS,
      system,
      messages,
      ...request,
    }),
    usage: {
      under: "usage",
      input: ["input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens"],
      output: ["output_tokens"],
    },
  },
  gemini: {
    ...GEMINI,
    path: (model) => `/v1beta/models/${encodeURIComponent(model.replace(/^models\//, ""))}:generateContent`,
    headers: (key) => ({ "x-goog-api-key": key }),
    body: ({ system, messages, request }) => ({
      contents: messages,
      systemInstruction: system && { role: "user", parts: [{ text: system }] },
      ...fieldsOf(request.config),
    }),
    usage: {
      under: "usageMetadata",
      input: ["promptTokenCount"],
      output: ["candidatesTokenCount", "thoughtsTokenCount"],
    },
  },
  "gemini-interactions": {
    ...GEMINI,
    path: () => "/v1beta/interactions",
    headers: (key) => ({ "x-goog-api-key": key, "api-revision": "2026-05-20" }),
    body: ({ model, system, messages, request }) => ({
      model,
      system_instruction: system,
      input: messages,
      store: false,
      ...request,
    }),
    usage: {
      under: "usage",
      input: ["total_input_tokens"],
      output: ["total_output_tokens", "total_thought_tokens"],
    },
  },
  bedrock: {
    keyVariables: ["AWS_BEARER_TOKEN_BEDROCK"],
    urlVariable: "AWS_ENDPOINT_URL_BEDROCK_RUNTIME",
    url: (env) => `https://bedrock-runtime.${awsRegion(env)}.amazonaws.com`,
    path: (model) => `/model/${encodeURIComponent(model)}/converse`,
    headers: bearer,
    body: ({ system, messages, request }) => ({
      system: system && [{ text: system }],
      messages: listOf(messages).map((one) => ({ ...one, content: listOf(one.content).map(withBase64) })),
      ...request,
    }),
    usage: {
      under: "usage",
      input: ["inputTokens", "cacheReadInputTokens", "cacheWriteInputTokens"],
      output: ["outputTokens"],
    },
  },
};

export function tokensOf({ usage }: Endpoint, response: Fields): Tokens {
  const counts = fieldsOf(response[usage.under]);
  const total = (keys: string[]): number => keys.reduce((sum, key) => sum + (Number(counts[key]) || 0), 0);
  return { input: total(usage.input), output: total(usage.output) };
}
