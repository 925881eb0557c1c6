import { isObject } from "../core/json.js";
import { asObject, asText } from "./arguments.js";
import { type Fields, fieldsOf, isBlank, joinText, listOf, textOf, without } from "./fields.js";
import { CHAT_ENDINGS, finishReasonOf } from "./openai-chat-ending.js";
import { ChatAssembler } from "./openai-chat-stream.js";
import type { Protocol } from "./protocol.js";
import { type Answer, type FoundCall, type ReadingRules, toReading, wrongResponse } from "./reading.js";
import { resultMessages } from "./results.js";
import { VARIATIONS } from "./variations.js";

const RULES: ReadingRules = { endings: CHAT_ENDINGS, legalName: /^[\w-]{1,64}$/ };

const OUTPUT_ONLY_FIELDS = VARIATIONS.outputOnlyFields.map(({ field }) => field);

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
    const calls = findCalls(message);
    const text = textOf(message.content) || joinText(listOf(message.content));
    const isRefusal = isBlank(text) && !isBlank(message.refusal);
    const reason = finishReasonOf(choice);
    // With no reason and nothing said, there is no sign that the model has answered.
    const isVoid = reason === "" && calls.length === 0 && isBlank(text) && !isRefusal;
    return toReading(RULES, {
      response,
      id: response.id,
      model: response.model,
      reason: isVoid ? undefined : reason,
      unanswered: isRefusal ? "refused" : undefined,
      time: response.created,
      stamp: [response.created, response.usage],
      calls,
      text: () => text,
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
  // Some servers fill every field of the format, with blanks where they have nothing.
  const blanks = isBlank(fieldsOf(message.audio).id) ? ["audio"] : [];
  const turn = without(message, "function_call", ...blanks, ...OUTPUT_ONLY_FIELDS);
  turn.role = "assistant";
  if (answers.length > 0) {
    turn.tool_calls = answers.map(echoCall);
    return [turn, ...resultMessages("openai-chat", answers)];
  }
  // Without calls, the list must be absent and the content present.
  if (!turn.content && turn.refusal) turn.content = [{ type: "refusal", refusal: turn.refusal }];
  return turn.content || turn.audio ? [without(turn, "tool_calls")] : [];
}

function echoCall({ block, id, name, arguments: sent }: Answer): Fields {
  if (block.type === "custom") return { ...block, id, custom: { ...fieldsOf(block.custom), name } };
  // Compatible servers parse the history's arguments, and refuse the request if they cannot.
  const isBare = Object.keys(asObject(sent)).length === 0;
  const called = { ...fieldsOf(block.function), name, arguments: isBare ? "{}" : asText(sent) };
  const tidy = "parsed_arguments" in called ? without(called, "parsed_arguments") : called;
  return { ...without(block, "custom"), id, type: "function", function: tidy };
}
