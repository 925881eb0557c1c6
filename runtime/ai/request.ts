import type { JsonObject } from "../gateway/api/index.js";
import { withFilesPlaced } from "./attachments.js";
import { withProviderOptions } from "./provider-options.js";
import type { Link } from "./step.js";
import type { ModelRequest } from "./types.js";

type Message = ModelRequest["prompt"][number];
type ResultPart = Extract<Message, { role: "tool" }>["content"][number];

/** What the model is really sent. The SDK is not told of the tool choice: it would throw where the gateway answers. */
export function requestFor(request: ModelRequest, link: Link, model: string): ModelRequest {
  const { host } = link;
  const type = host.toolChoice;
  const { provider, signal } = host.info;
  const { abortSignal } = request;
  // Other providers refuse a forced call with some models or schemas.
  const mayForce = (): boolean =>
    provider?.startsWith("openai") === true &&
    request.toolChoice?.type === "auto" &&
    host.listTools()[0]?.request?.forcedChoice !== false;
  return {
    ...request,
    tools: withProviderOptions(request.tools, host),
    prompt: request.prompt.flatMap((message, index) =>
      withFilesPlaced(withTidyResults(message, request.prompt[index - 1]), link, model),
    ),
    toolChoice: type === "none" || (type === "required" && mayForce()) ? { type } : request.toolChoice,
    abortSignal: signal && abortSignal ? AbortSignal.any([signal, abortSignal]) : (signal ?? abortSignal),
  };
}

/** The SDK appends an approved call's result after those of later calls, and some providers pair them by position. */
function withTidyResults(message: Message, before: Message | undefined): Message {
  if (message.role !== "tool" || before?.role !== "assistant") return message;
  const places = new Map(
    before.content.map((part, index) => [part.type === "tool-call" && part.toolCallId, index]),
  );
  const placeOf = (part: ResultPart): number =>
    (part.type === "tool-result" && places.get(part.toolCallId)) || 0;
  return { ...message, content: message.content.map(asFeedback).sort((a, b) => placeOf(a) - placeOf(b)) };
}

/** The SDK keeps what a tool throws as text, which providers would escape inside an `error` of their own. */
function asFeedback(part: ResultPart): ResultPart {
  if (part.type !== "tool-result" || part.output.type !== "error-text") return part;
  const { value } = part.output;
  const { error, succeeded } = parseResult(value);
  if (succeeded === true) return { ...part, output: { type: "text", value } };
  return typeof error?.retryable === "boolean"
    ? { ...part, output: { type: "error-json", value: error } }
    : part;
}

/** The errors of the application's own tools may be any text. */
function parseResult(text: string): { error?: JsonObject | null; succeeded?: unknown } {
  try {
    return JSON.parse(text) ?? {};
  } catch {
    return {};
  }
}
