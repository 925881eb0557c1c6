import type { JsonObject } from "../gateway/api/index.js";
import { checkToolCount, choiceFor } from "../gateway/api/showing.js";
import { withFilesPlaced } from "./attachments.js";
import { withProviderOptions } from "./provider-options.js";
import type { Link } from "./step.js";
import type { ModelRequest } from "./types.js";

type Message = ModelRequest["prompt"][number];
type ResultPart = Extract<Message, { role: "tool" }>["content"][number];

/** What the model is really sent. The SDK is not told of the tool choice: it would throw where the gateway answers. */
export function requestFor(
  request: ModelRequest,
  link: Link,
  model: { provider: string; modelId: string },
): ModelRequest {
  const { host } = link;
  const type = choiceFor(model.modelId, host.toolChoice);
  const { provider, signal } = host.info;
  const { abortSignal } = request;
  const rules = host.listTools()[0]?.request;
  checkToolCount(String(provider), request.tools?.length ?? 0, rules?.maxTools);
  // Other providers refuse a forced call with some models or schemas.
  const mayForce = (): boolean =>
    provider?.startsWith("openai") === true &&
    request.toolChoice?.type === "auto" &&
    rules?.forcedChoice !== false;
  return {
    ...request,
    tools: withProviderOptions(request.tools, host, model.provider),
    prompt: request.prompt.flatMap((message, index) =>
      withFilesPlaced(
        withTidyResults(withoutWithdrawn(message), request.prompt[index - 1]),
        link,
        model.modelId,
      ),
    ),
    toolChoice: type === "none" || (type === "required" && mayForce()) ? { type } : request.toolChoice,
    abortSignal: signal && abortSignal ? AbortSignal.any([signal, abortSignal]) : (signal ?? abortSignal),
  };
}

/** Anthropic refuses the reasoning of a model that then declined and was replaced. */
function withoutWithdrawn(message: Message): Message {
  if (message.role !== "assistant") return message;
  const handover = message.content.findLastIndex(
    (part) => part.type === "custom" && part.kind === "anthropic.fallback",
  );
  return {
    ...message,
    content: message.content.filter((part, index) => index > handover || part.type !== "reasoning"),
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
