import { type Fields, fieldsOf, listOf } from "../../providers/fields.js";
import type { ModelProvider } from "../../providers/types.js";

type Result = [id: unknown, text: unknown];

/** Where each provider looks for a result and its call's id. Written apart from the code that puts them there. */
const READERS: Record<ModelProvider, (message: Fields) => Result[]> = {
  openai: ({ type, call_id, output }) =>
    type === "function_call_output" ? [[call_id, firstText(output)]] : [],
  "openai-chat": ({ role, tool_call_id, content }) => (role === "tool" ? [[tool_call_id, content]] : []),
  anthropic: ({ content }) =>
    listOf(content).flatMap((block): Result[] =>
      block.type === "tool_result" ? [[block.tool_use_id, firstText(block.content)]] : [],
    ),
  gemini: ({ parts }) =>
    listOf(parts).flatMap(({ functionResponse }): Result[] => {
      const { id, response } = fieldsOf(functionResponse);
      return functionResponse ? [[id, fieldsOf(response).output ?? fieldsOf(response).error]] : [];
    }),
  "gemini-interactions": ({ type, call_id, result }) =>
    type === "function_result" ? [[call_id, firstText(result)]] : [],
  bedrock: ({ content }) =>
    listOf(content).flatMap(({ toolResult }): Result[] => {
      const { toolUseId, content: parts } = fieldsOf(toolResult);
      return toolResult ? [[toolUseId, firstText(parts)]] : [];
    }),
};

function firstText(content: unknown): unknown {
  return Array.isArray(content) ? listOf(content)[0]?.text : content;
}

/** The results in a turn's messages, in order. Gemini's has no id where its call had none. */
export function resultsIn(provider: ModelProvider, messages: readonly object[]): Result[] {
  return listOf(messages).flatMap(READERS[provider]);
}
