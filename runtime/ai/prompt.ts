import type { JsonObject } from "../gateway/api/index.js";
import { findNote, isNote } from "./notes.js";
import type { ModelRequest } from "./types.js";

type Message = ModelRequest["prompt"][number];
type AssistantPart = Extract<Message, { role: "assistant" }>["content"][number];
type ResultPart = Extract<Message, { role: "tool" }>["content"][number];

/** A history as the model made it and was answered: each turn in one piece, with its results in order. */
export function restored(prompt: readonly Message[], unnoted: ReadonlyMap<string, string>): Message[] {
  const told = new Map([
    ...prompt.flatMap((message) => Object.entries(findNote("told", message) ?? {})),
    ...unnoted,
  ]);
  return withTurnsJoined(prompt).map((message, index, all) => {
    const before = all[index - 1];
    if (message.role !== "tool" || before?.role !== "assistant") return message;
    // The SDK appends an approved call's result after those of later calls, and some providers pair them by position.
    const places = new Map(
      before.content.map((part, place) => [part.type === "tool-call" && part.toolCallId, place]),
    );
    const placeOf = (part: ResultPart): number =>
      (part.type === "tool-result" && places.get(part.toolCallId)) || 0;
    const content = message.content.map((part) => asTold(part, told));
    return { ...message, content: content.sort((a, b) => placeOf(a) - placeOf(b)) };
  });
}

/** Calls that were held came in steps of their own. A provider may have signed the turn that they belong to. */
function withTurnsJoined(prompt: readonly Message[]): Message[] {
  const joined: Message[] = [];
  let order: readonly string[] = [];
  for (const message of prompt) {
    const [before, last] = [joined.at(-2), joined.at(-1)];
    if (message.role === "tool" && last?.role === "tool")
      joined[joined.length - 1] = { ...message, content: [...last.content, ...message.content] };
    else if (message.role !== "assistant") joined.push(message);
    else {
      const content = withoutWithdrawn(message.content).filter((part) => !isNote(part));
      const isRest = content.some((part) => part.type === "tool-call" && order.includes(part.toolCallId));
      if (isRest && before?.role === "assistant" && last?.role === "tool")
        joined[joined.length - 2] = { ...before, content: inOrder([...before.content, ...content], order) };
      else if (content.length > 0) {
        order = findNote("pause", message)?.order ?? [];
        joined.push({ ...message, content: inOrder(content, order) });
      }
    }
  }
  return joined;
}

/** The calls change places among themselves. */
function inOrder(parts: AssistantPart[], order: readonly string[]): AssistantPart[] {
  const placeOf = (part: AssistantPart): number =>
    part.type === "tool-call" ? order.indexOf(part.toolCallId) : -1;
  const calls = parts.filter((part) => placeOf(part) >= 0).sort((a, b) => placeOf(a) - placeOf(b));
  return parts.map((part) => (placeOf(part) >= 0 ? (calls.shift() as AssistantPart) : part));
}

/** Anthropic refuses the reasoning of a model that then declined and was replaced. */
function withoutWithdrawn(parts: AssistantPart[]): AssistantPart[] {
  const handover = parts.findLastIndex(
    (part) => part.type === "custom" && part.kind === "anthropic.fallback",
  );
  return parts.filter((part, index) => index > handover || part.type !== "reasoning");
}

function asTold(part: ResultPart, told: ReadonlyMap<string, string>): ResultPart {
  if (part.type !== "tool-result") return part;
  const text = told.get(part.toolCallId);
  if (text !== undefined) return { ...part, output: { type: "text", value: text } };
  if (part.output.type !== "error-text") return part;
  // The SDK keeps what a tool throws as text, which providers would escape inside an `error` of their own.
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
