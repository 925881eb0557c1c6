import { isObject } from "../core/json.js";
import { asObject } from "./arguments.js";
import { type Fields, fieldsOf, joinText, listOf, without } from "./fields.js";
import { ContentAssembler, isContentResponse } from "./gemini-stream.js";
import type { Protocol } from "./protocol.js";
import { type Answer, type FoundCall, type ReadingRules, toReading, wrongResponse } from "./reading.js";
import { hadId, resultMessages } from "./results.js";

const RULES: ReadingRules = {
  endings: {
    STOP: "normal",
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
        return [turn, ...resultMessages("gemini", [...answers.values()])];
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

function echoPart(part: Fields, answer: Answer | undefined): Fields {
  if (!answer) return part;
  const functionCall = without(fieldsOf(part.functionCall), "id", "partialArgs", "willContinue");
  if (hadId(part)) functionCall.id = answer.id;
  functionCall.name = answer.name;
  if ("args" in functionCall) functionCall.args = asObject(answer.arguments);
  return { ...part, functionCall };
}
