import { isObject, type JsonObject } from "../core/json.js";
import { toolChoiceOf } from "../gateway/session.js";
import { MAX_DEPTH } from "../providers/arguments.js";
import { parseJson } from "../values/parse-json.js";
import { eitherSignal, type Link } from "./step.js";
import type { ModelRequest } from "./types.js";

type Message = ModelRequest["prompt"][number];
type ResultPart = Extract<Message, { role: "tool" }>["content"][number];

/** What the model is really sent. The SDK is not told of the tool choice: it would throw where the gateway answers. */
export function requestFor(request: ModelRequest, { session, signal }: Link): ModelRequest {
  const type = toolChoiceOf(session);
  // Other providers refuse a forced call with some models or schemas.
  const mayForce = session.provider?.startsWith("openai") && request.toolChoice?.type === "auto";
  return {
    ...request,
    prompt: request.prompt.map((message, index) => withTidyResults(message, request.prompt[index - 1])),
    toolChoice: type === "none" || (type === "required" && mayForce) ? { type } : request.toolChoice,
    abortSignal: eitherSignal(request.abortSignal, signal),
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
  const parsed = parseJson(value, MAX_DEPTH);
  const { error, succeeded } = !parsed.fault && isObject(parsed.value) ? parsed.value : ({} as JsonObject);
  if (succeeded === true) return { ...part, output: { type: "text", value } };
  return isObject(error) && "retryable" in error
    ? { ...part, output: { type: "error-json", value: error } }
    : part;
}
