import { isObject } from "../core/json.js";
import { asObject } from "./arguments.js";
import { withBase64, withBytes } from "./bedrock-bytes.js";
import { ConverseAssembler } from "./bedrock-stream.js";
import { type Fields, fieldsOf, isBlank, joinText, listOf, without } from "./fields.js";
import type { Ending, Protocol } from "./protocol.js";
import {
  type Answer,
  dropTrailing,
  type FoundCall,
  isBrokenOff,
  type ReadingRules,
  toReading,
  wrongResponse,
} from "./reading.js";
import { resultMessages } from "./results.js";

const RULES: ReadingRules = {
  endings: {
    tool_use: "calls",
    end_turn: "normal",
    stop_sequence: "finished",
    max_tokens: "cut-off",
    model_context_window_exceeded: "cut-off",
    malformed_tool_use: "malformed",
    malformed_model_output: "malformed",
    guardrail_intervened: "refused",
    content_filtered: "refused",
  },
  legalName: /^[\w-]{1,64}$/,
};

/** Amazon Bedrock's Converse. */
export const bedrock: Protocol<"bedrock"> = {
  assembler: (onText) => new ConverseAssembler(onText),
  userMessage: (text) => ({ role: "user", content: [{ text }] }),
  emptyTurn: () => ({ role: "assistant", content: [{ text: "(no answer)" }] }),
  read(value) {
    const given = fieldsOf(value);
    if (!isObject(given.output)) throw wrongResponse("bedrock", "an `output.message`", value);
    const message = fieldsOf(given.output.message);
    const blocks = listOf(message.content).map(withBase64);
    const response = without(given, "$metadata");
    response.output = { message: { ...message, content: blocks } };
    return toReading(RULES, {
      response,
      id: undefined,
      model: undefined,
      reason: given.stopReason,
      stamp: [given.usage, given.metrics],
      calls: blocks.filter(isCall).map(findCall),
      text: () =>
        joinText(blocks.flatMap((block) => [block, ...listOf(fieldsOf(block.citationsContent).content)])),
      messages(answers, ending) {
        const content = echo(blocks, answers, ending);
        if (content.length === 0) return [];
        const turn = { ...message, role: "assistant", content };
        return [turn, ...resultMessages("bedrock", [...answers.values()])];
      },
    });
  },
};

function isCall({ toolUse }: Fields): boolean {
  return isObject(toolUse) && toolUse.type !== "server_tool_use";
}

function findCall(block: Fields): FoundCall {
  const { toolUseId, name, input } = fieldsOf(block.toolUse);
  return { block, id: toolUseId, name, arguments: input };
}

function echo(blocks: Fields[], answers: ReadonlyMap<Fields, Answer>, ending: Ending): Fields[] {
  const answered = isBrokenOff(ending)
    ? new Set(blocks.map((b) => fieldsOf(b.toolResult).toolUseId))
    : undefined;
  const kept: Fields[] = [];
  for (const block of blocks) {
    const { toolUse } = block;
    const answer = answers.get(block);
    if (!isObject(toolUse)) {
      if (!("text" in block) || !isBlank(block.text)) kept.push(withBytes(block));
    } else if (answer || !answered || answered.has(toolUse.toolUseId)) {
      // Responses label a call `tool_use`, but in a request the only `type` is `server_tool_use`.
      const call = answer
        ? { ...without(toolUse, "type"), toolUseId: answer.id, name: answer.name }
        : toolUse;
      kept.push({ ...block, toolUse: { ...call, input: asObject(toolUse.input) } });
    }
  }
  return dropTrailing(kept, (block) => "reasoningContent" in block);
}
