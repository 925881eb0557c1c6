import { createOpenAI } from "@ai-sdk/openai";
import { generateText, streamText } from "ai";
import { modelServer } from "../support/model-server.js";

/** The real provider package, pointed at a loopback server that plays `turns`. More can be pushed later. */
export async function scriptedModel(provider, turns) {
  const { client, requests } = await modelServer(provider, turns);
  const openai = createOpenAI({ baseURL: client.baseURL, apiKey: "test" });
  return { model: provider === "openai" ? openai.responses("m") : openai.chat("m"), requests };
}

/** Runs the SDK's loop to its end, and appends what it says to `messages`. */
export async function converse(streamed, options) {
  const all = { maxRetries: 0, providerOptions: { openai: { store: false } }, ...options };
  const errors = [];
  const result = streamed
    ? streamText({ onError: ({ error }) => void errors.push(error), ...all })
    : await generateText(all);
  const [steps, text, said] = await Promise.all([result.steps, result.text, result.responseMessages]);
  // As a chat's client would store them.
  options.messages?.push(...JSON.parse(JSON.stringify(said)));
  return { steps, text, errors, parts: steps.flatMap(({ content }) => content) };
}

/** The message that answers the history's last request for approval. */
export function approvalResponse(messages, approved = true) {
  const parts = messages.flatMap(({ content }) => content);
  const { approvalId } = parts.findLast(({ type }) => type === "tool-approval-request");
  return { role: "tool", content: [{ type: "tool-approval-response", approvalId, approved }] };
}

/** The results that a request gave the model, as text. */
export const resultsIn = ({ input, messages }) =>
  (input ?? messages).flatMap((item) =>
    item.type === "function_call_output" ? item.output : item.role === "tool" ? item.content : [],
  );

export const codesIn = (request) => resultsIn(request).map((text) => JSON.parse(text).error?.code ?? "ok");
