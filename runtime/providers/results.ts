import { type Fields, fieldsOf, isBlank } from "./fields.js";
import { ASSISTANT_FILLER, asWords, MEDIA_PARTS, orStandIn, placeOf, sourceLabel } from "./media.js";
import type { Answer } from "./reading.js";
import type { ModelProvider } from "./types.js";

/** An answer with its attachments as the protocol's parts. */
interface Placed extends Answer {
  inside: Fields[];
  after: Fields[];
  needsAssistant: boolean;
}

const textPart = (text: string): Fields => ({ type: "text", text });
const bareText = (text: string): Fields => ({ text });

const WRITERS: Record<ModelProvider, (results: Placed[]) => Fields[]> = {
  openai: (results) => results.map(functionOutput),
  "openai-chat"(results) {
    const messages = results.map(({ id, text }) => ({ role: "tool", tool_call_id: id, content: text }));
    const content = partsAfter(results, textPart);
    if (content.length === 0) return messages;
    const between = results.some((result) => result.needsAssistant)
      ? [{ role: "assistant", content: ASSISTANT_FILLER }]
      : [];
    return [...messages, ...between, { role: "user", content }];
  },
  anthropic: (results) => [{ role: "user", content: results.map(toolResultBlock) }],
  gemini(results) {
    const parts = partsAfter(results, bareText);
    // Beside the responses, any other part makes their number wrong.
    const message = { role: "user", parts: results.map(functionResponse) };
    return parts.length > 0 ? [message, { role: "user", parts }] : [message];
  },
  "gemini-interactions": (results) => results.map(functionResult),
  bedrock: (results) => [
    { role: "user", content: [...results.map(toolResult), ...partsAfter(results, bareText)] },
  ],
};

/** What follows a model's turn in a history: the results of its calls, and their attachments. */
export function resultMessages(provider: ModelProvider, answers: readonly Answer[]): Fields[] {
  if (answers.length === 0) return [];
  return WRITERS[provider](answers.map((answer) => withParts(provider, answer)));
}

function withParts(provider: ModelProvider, answer: Answer): Placed {
  const placed: Placed = { inside: [], after: [], needsAssistant: false, ...answer };
  placed.text = orStandIn(answer.text);
  answer.attachments?.forEach((file, index) => {
    const place = placeOf(provider, answer.model, file);
    if (place) placed[place.side].push(MEDIA_PARTS[provider](file, place.kind, `${answer.id}-${index + 1}`));
    else placed.text += `\n\n${asWords(file)}`;
    placed.needsAssistant ||= place?.needsAssistant === true;
  });
  return placed;
}

function partsAfter(results: readonly Placed[], toPart: (text: string) => Fields): Fields[] {
  return results.flatMap(({ id, name, after }) =>
    after.length > 0 ? [toPart(sourceLabel(name, id)), ...after] : [],
  );
}

function functionOutput({ block, id, text, inside }: Placed): Fields {
  const output = inside.length > 0 ? [{ type: "input_text", text }, ...inside] : text;
  const item: Fields = { type: `${block.type}_output`, call_id: id, output };
  if (block.caller) item.caller = block.caller;
  return item;
}

function toolResultBlock({ block, id, text, isError, inside }: Placed): Fields {
  const content = inside.length > 0 ? [textPart(text), ...inside] : text;
  const item: Fields = { type: "tool_result", tool_use_id: id, content };
  if (isError) item.is_error = true;
  if (block.toolset_name) item.toolset_name = block.toolset_name;
  return item;
}

/** The result stays text, since the provider would take a `$ref` key in an object for a media reference. */
function functionResponse({ block, id, name, text, isError, inside }: Placed): Fields {
  const response = isError ? { error: text } : { output: text };
  const part: Fields = hadId(block) ? { id, name, response } : { name, response };
  if (inside.length > 0) part.parts = inside;
  return { functionResponse: part };
}

/** Gemini pairs calls and results by position, and takes an id only where it gave one. */
export function hadId(block: Fields): boolean {
  return !isBlank(fieldsOf(block.functionCall).id);
}

function functionResult({ id, name, text, isError, inside }: Placed): Fields {
  const result = inside.length > 0 ? [textPart(text), ...inside] : text;
  const step = { type: "function_result", call_id: id, name, result };
  return isError ? { ...step, is_error: true } : step;
}

/** Never `json`, which takes objects only, and in which a `__type` key breaks every later request. */
function toolResult({ id, text, isError, inside }: Placed): Fields {
  const toolResult = { toolUseId: id, content: [{ text }, ...inside] };
  return { toolResult: isError ? { ...toolResult, status: "error" } : toolResult };
}
