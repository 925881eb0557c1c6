import { isObject } from "../core/json.js";
import { asObject, asText } from "./arguments.js";
import { type Fields, fieldsOf, joinText, listOf, textOf, without } from "./fields.js";
import { ChatAssembler } from "./openai-chat-stream.js";
import type { Protocol } from "./protocol.js";
import { type Answer, type FoundCall, type ReadingRules, toReading, wrongResponse } from "./reading.js";
import { resultMessages } from "./results.js";

const RULES: ReadingRules = {
  endings: {
    tool_calls: "calls",
    stop: "calls",
    // Compatible servers' own words for the end of an answer.
    eos: "finished",
    eos_token: "finished",
    end_turn: "finished",
    stop_sequence: "finished",
    length: "cut-off",
    content_filter: "refused",
    function_call: "malformed",
  },
  legalName: /^[\w-]{1,64}$/,
};

/** OpenAI's Chat Completions, and the servers that imitate it. Only the first choice is read. */
export const openaiChat: Protocol<"openai-chat"> = {
  assembler: (onText) => new ChatAssembler(onText),
  userMessage: (content) => ({ role: "user", content }),
  read(value) {
    const response = fieldsOf(value);
    const choice = Array.isArray(response.choices) ? fieldsOf(response.choices[0]) : undefined;
    if (!choice || (choice.delta && !choice.message)) {
      throw wrongResponse("openai-chat", "a `choices` list, each with a `message`", value);
    }
    const message = fieldsOf(choice.message);
    return toReading(RULES, {
      response,
      id: response.id,
      model: response.model,
      reason: choice.finish_reason,
      time: response.created,
      stamp: [response.created, response.usage],
      calls: findCalls(message),
      text: () => textOf(message.content) || joinText(listOf(message.content)),
      messages: (answers) => toMessages(message, [...answers.values()]),
    });
  },
};

function findCalls(message: Fields): FoundCall[] {
  const calls = listOf(message.tool_calls).map((block): FoundCall => {
    const {
      name,
      arguments: sent,
      input,
    } = fieldsOf(block.type === "custom" ? block.custom : block.function);
    const fault = block.type && block.type !== "function" ? "unsupported" : undefined;
    return { block, id: block.id, name, arguments: sent ?? input, fault };
  });
  const legacy = message.function_call;
  // Some servers repeat their first call in the legacy field.
  if (calls.length > 0 || !isObject(legacy) || !legacy.name) return calls;
  return [{ block: {}, id: "", name: legacy.name, arguments: legacy.arguments, fault: "unsupported" }];
}

function toMessages(message: Fields, answers: Answer[]): Fields[] {
  const turn = message.function_call ? without(message, "function_call") : { ...message };
  turn.role = "assistant";
  if (answers.length > 0) {
    turn.tool_calls = answers.map(echoCall);
    return [turn, ...resultMessages("openai-chat", answers)];
  }
  // Without calls, the list must be absent and the content present.
  if (!turn.content && turn.refusal) turn.content = [{ type: "refusal", refusal: turn.refusal }];
  return turn.content || turn.audio ? [without(turn, "tool_calls")] : [];
}

function echoCall({ block, id, name, arguments: sent, isError }: Answer): Fields {
  if (block.type === "custom") return { ...block, id, custom: { ...fieldsOf(block.custom), name } };
  // Compatible servers parse the history's arguments, and refuse the request if they cannot.
  const broken = isError && Object.keys(asObject(sent)).length === 0;
  const called = { ...fieldsOf(block.function), name, arguments: broken ? "{}" : asText(sent) };
  const tidy = "parsed_arguments" in called ? without(called, "parsed_arguments") : called;
  return { ...block, id, type: "function", function: tidy };
}
