import { type Fields, fieldsOf, isBlank } from "./fields.js";
import type { Answer } from "./reading.js";
import type { ModelProvider } from "./types.js";

const WRITERS: Record<ModelProvider, (answers: readonly Answer[]) => Fields[]> = {
  openai: (answers) => answers.map(functionOutput),
  "openai-chat": (answers) =>
    answers.map(({ id, text }) => ({ role: "tool", tool_call_id: id, content: text })),
  anthropic: (answers) => [{ role: "user", content: answers.map(toolResultBlock) }],
  gemini: (answers) => [{ role: "user", parts: answers.map(functionResponse) }],
  "gemini-interactions": (answers) => answers.map(functionResult),
  bedrock: (answers) => [{ role: "user", content: answers.map(toolResult) }],
};

/** What follows a model's turn in a history: the results of its calls. */
export function resultMessages(provider: ModelProvider, answers: readonly Answer[]): Fields[] {
  return answers.length > 0 ? WRITERS[provider](answers) : [];
}

function functionOutput({ block, id, text }: Answer): Fields {
  const item: Fields = { type: `${block.type}_output`, call_id: id, output: text };
  if (block.caller) item.caller = block.caller;
  return item;
}

function toolResultBlock({ block, id, text, isError }: Answer): Fields {
  const item: Fields = { type: "tool_result", tool_use_id: id, content: text };
  if (isError) item.is_error = true;
  if (block.toolset_name) item.toolset_name = block.toolset_name;
  return item;
}

/** The result stays text, since the provider would take a `$ref` key in an object for a media reference. */
function functionResponse({ block, id, name, text, isError }: Answer): Fields {
  const response = isError ? { error: text } : { output: text };
  return { functionResponse: hadId(block) ? { id, name, response } : { name, response } };
}

/** Gemini pairs calls and results by position, and takes an id only where it gave one. */
export function hadId(block: Fields): boolean {
  return !isBlank(fieldsOf(block.functionCall).id);
}

function functionResult({ id, name, text, isError }: Answer): Fields {
  const step = { type: "function_result", call_id: id, name, result: text };
  return isError ? { ...step, is_error: true } : step;
}

/** Always text: `json` takes objects only, and a `__type` key in one breaks every later request. */
function toolResult({ id, text, isError }: Answer): Fields {
  const toolResult = { toolUseId: id, content: [{ text }] };
  return { toolResult: isError ? { ...toolResult, status: "error" } : toolResult };
}
