import { MessagesAssembler } from "./anthropic-stream.js";
import { asObject } from "./arguments.js";
import { type Fields, fieldsOf, isBlank, joinText, listOf, textOf, without } from "./fields.js";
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
    // Not a pause: sent again without its token, which `task.request` does not carry, the history is refused.
    server_timeout: "cut-off",
    pause_turn: "paused",
    compaction: "paused",
    refusal: "refused",
    schema_enforcement_failed: "malformed",
  },
  legalName: /^[\w-]{1,128}$/,
};

const WITHDRAWN_TYPES = ["tool_use", "thinking", "redacted_thinking", "connector_text"];

/** Anthropic's Messages API. */
export const anthropic: Protocol<"anthropic"> = {
  assembler: (onText) => new MessagesAssembler(onText),
  userMessage: (text) => ({ role: "user", content: [{ type: "text", text }] }),
  read(value) {
    const response = fieldsOf(value);
    if (!Array.isArray(response.content)) throw wrongResponse("anthropic", "a `content` list", value);
    const blocks = withoutWithdrawn(listOf(response.content));
    // The provider asks for such a turn to be discarded.
    const discarded = response.stop_reason === "schema_enforcement_failed";
    const isResumable = fieldsOf(fieldsOf(response.stop_details).resumption).type === "available";
    return toReading(RULES, {
      response,
      id: response.id,
      model: response.model,
      reason: response.stop_reason,
      stamp: response.usage,
      calls: blocks.filter((block) => block.type === "tool_use").map(findCall),
      text: () => joinText(blocks),
      messages(answers, ending) {
        // A token continues the turn only from its very blocks.
        const isKept = isResumable && answers.size === 0;
        const content = discarded ? [] : isKept ? blocks : echo(blocks, answers, ending);
        if (content.length === 0) return [];
        const turn = { role: "assistant", content };
        return [turn, ...resultMessages("anthropic", [...answers.values()])];
      },
    });
  },
};

/** Before a `fallback` block is the output of a model that then declined. Its text and finished server calls stand. */
function withoutWithdrawn(blocks: Fields[]): Fields[] {
  const handover = blocks.findLastIndex((block) => block.type === "fallback");
  if (handover < 0) return blocks;
  const answered = new Set(blocks.map((block) => block.tool_use_id));
  const stands = ({ type, id }: Fields): boolean =>
    textOf(type).endsWith("_tool_use") ? answered.has(id) : !WITHDRAWN_TYPES.includes(textOf(type));
  return blocks.filter((block, index) => index >= handover || stands(block));
}

function findCall(block: Fields): FoundCall {
  const fault = block.toolset_name ? "unsupported" : undefined;
  return { block, id: block.id, name: block.name, arguments: block.input, fault };
}

function echo(blocks: Fields[], answers: ReadonlyMap<Fields, Answer>, ending: Ending): Fields[] {
  const answered = isBrokenOff(ending) ? new Set(blocks.map((block) => block.tool_use_id)) : undefined;
  const kept: Fields[] = [];
  for (const block of blocks) {
    const answer = answers.get(block);
    if (answer) kept.push({ ...block, id: answer.id, name: answer.name, input: asObject(answer.arguments) });
    else if (block.type === "text") {
      if (!isBlank(block.text)) kept.push("parsed_output" in block ? without(block, "parsed_output") : block);
    } else if (!textOf(block.type).endsWith("_tool_use")) kept.push(block);
    else if (!answered || answered.has(block.id)) kept.push({ ...block, input: asObject(block.input) });
  }
  return dropTrailing(kept, (block) => block.type === "thinking" || block.type === "redacted_thinking");
}
