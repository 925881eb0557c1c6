import { isObject } from "../core/json.js";
import { asObject } from "./arguments.js";
import { type Fields, fieldsOf, isBlank, joinText, listOf, without } from "./fields.js";
import { ContentAssembler, isContentResponse } from "./gemini-stream.js";
import type { Protocol } from "./protocol.js";
import { type Answer, type FoundCall, type ReadingRules, toReading, wrongResponse } from "./reading.js";
import { geminiMode, offer } from "./request.js";
import type { FunctionCallingConfigMode } from "./types.js";

const RULES: ReadingRules = {
  endings: {
    STOP: "calls",
    MAX_TOKENS: "cut-off",
    CONTINUATION: "cut-off",
    MALFORMED_FUNCTION_CALL: "malformed",
    MALFORMED_RESPONSE: "malformed",
    UNEXPECTED_TOOL_CALL: "malformed",
    TOO_MANY_TOOL_CALLS: "malformed",
    SAFETY: "refused",
    RECITATION: "refused",
    LANGUAGE: "refused",
    BLOCKLIST: "refused",
    PROHIBITED_CONTENT: "refused",
    SPII: "refused",
    MODEL_ARMOR: "refused",
    JAILBREAK: "refused",
    IMAGE_SAFETY: "refused",
    IMAGE_PROHIBITED_CONTENT: "refused",
    IMAGE_RECITATION: "refused",
  },
  legalName: /^[A-Za-z_][\w.:-]{0,127}$/,
};

/** Gemini's generateContent. Only the first candidate is read. */
export const gemini: Protocol<"gemini"> = {
  request(listed, choice, extraTools) {
    const tools = offer("gemini", listed, extraTools);
    if (!tools) return { config: {} };
    // A mode is refused where no function is declared.
    if (listed.length === 0) return { config: { tools } };
    const mode = geminiMode(listed, choice).toUpperCase() as FunctionCallingConfigMode;
    return { config: { tools, toolConfig: { functionCallingConfig: { mode } } } };
  },
  assembler: (onText) => new ContentAssembler(onText),
  userMessage: (text) => ({ role: "user", parts: [{ text }] }),
  read(value) {
    const response = fieldsOf(value);
    if (!isContentResponse(response))
      throw wrongResponse("gemini", "`candidates` or `promptFeedback`", value);
    const candidate = fieldsOf(listOf(response.candidates)[0]);
    const content = fieldsOf(candidate.content);
    const parts = listOf(content.parts);
    return toReading(RULES, {
      response: without(response, "sdkHttpResponse"),
      id: response.responseId,
      model: response.modelVersion,
      reason: candidate.finishReason ?? fieldsOf(response.promptFeedback).blockReason,
      time: response.createTime,
      stamp: [response.createTime, response.usageMetadata],
      calls: parts.filter((part) => isObject(part.functionCall)).map(findCall),
      text: () => joinText(parts.filter((part) => !part.thought)),
      messages(answers) {
        const kept = parts.filter(hasData).map((part) => echoPart(part, answers.get(part)));
        if (kept.length === 0) return [];
        const turn = { ...content, role: "model", parts: kept };
        return answers.size > 0 ? [turn, { role: "user", parts: [...answers.values()].map(result) }] : [turn];
      },
    });
  },
};

function findCall(block: Fields): FoundCall {
  const { id, name, args, willContinue, partialArgs } = fieldsOf(block.functionCall);
  const fault = name && (willContinue || partialArgs) ? "unfinished" : undefined;
  return { block, id, name, arguments: args, fault };
}

function hasData(part: Fields): boolean {
  return Boolean(part.text) || Object.keys(part).some((key) => key !== "text" && key !== "thought");
}

/** The provider pairs calls and results by position, and takes an id only where it gave one. */
function hadId(block: Fields): boolean {
  return !isBlank(fieldsOf(block.functionCall).id);
}

function echoPart(part: Fields, answer: Answer | undefined): Fields {
  if (!answer) return part;
  const functionCall = without(fieldsOf(part.functionCall), "id", "partialArgs", "willContinue");
  if (hadId(part)) functionCall.id = answer.id;
  functionCall.name = answer.name;
  if ("args" in functionCall) functionCall.args = asObject(answer.arguments);
  return { ...part, functionCall };
}

/** The result stays text, since the provider would take a `$ref` key in an object for a media reference. */
function result({ block, id, name, text, isError }: Answer): Fields {
  const response = isError ? { error: text } : { output: text };
  return { functionResponse: hadId(block) ? { id, name, response } : { name, response } };
}
