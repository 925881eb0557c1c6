import { createAnthropic } from "@ai-sdk/anthropic";
import { createDeepSeek } from "@ai-sdk/deepseek";
import { createGoogleGenerativeAI } from "@ai-sdk/google";
import { createGroq } from "@ai-sdk/groq";
import { createMistral } from "@ai-sdk/mistral";
import { createOpenAI } from "@ai-sdk/openai";
import { createXai } from "@ai-sdk/xai";

/** The SDK's real provider packages, with the API that each speaks. */
export const PACKAGES = {
  openai: ["openai", (settings, id) => createOpenAI(settings).responses(id)],
  "openai-chat": ["openai-chat", (settings, id) => createOpenAI(settings).chat(id)],
  anthropic: ["anthropic", (settings, id) => createAnthropic(settings)(id)],
  google: ["gemini", (settings, id) => createGoogleGenerativeAI(settings)(id)],
  xai: ["openai", (settings, id) => createXai(settings)(id)],
  deepseek: ["openai-chat", (settings, id) => createDeepSeek(settings)(id)],
  groq: ["openai-chat", (settings, id) => createGroq(settings)(id)],
  mistral: ["openai-chat", (settings, id) => createMistral(settings)(id)],
};

/** A package's model whose requests get these bodies, or lists of events, in turn. Nothing leaves the process. */
export function replaying(name, bodies, id = "m") {
  const requests = [];
  const fetch = async (_, { body }) => {
    const answer = bodies[requests.push(JSON.parse(body)) - 1];
    if (!Array.isArray(answer)) return Response.json(answer);
    const events = answer.map((event) => `data: ${JSON.stringify(event)}\n\n`).join("");
    return new Response(events, { headers: { "content-type": "text/event-stream" } });
  };
  const [provider, create] = PACKAGES[name];
  return { provider, requests, model: create({ apiKey: "test", baseURL: "http://127.0.0.1:9", fetch }, id) };
}
