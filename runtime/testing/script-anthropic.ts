import { parsedOrText } from "../providers/arguments.js";
import type { Fields } from "../providers/fields.js";
import type { Scripter, Turn } from "./script.js";

function message({ id, model }: Turn, content: Fields[], reason: string | undefined): Fields {
  const usage = { input_tokens: 1, output_tokens: 1 };
  return { id, type: "message", role: "assistant", model, content, stop_reason: reason ?? null, usage };
}

export const anthropic: Scripter = {
  reasons: {
    calls: "tool_use",
    finished: "end_turn",
    "cut-off": "max_tokens",
    paused: "pause_turn",
    malformed: "schema_enforcement_failed",
    refused: "refusal",
    failed: "error",
  },
  whole(turn) {
    const { reasoning, signature, text, calls } = turn;
    const content = [
      ...(reasoning ? [{ type: "thinking", thinking: reasoning, signature }] : []),
      ...(text ? [{ type: "text", text }] : []),
      ...calls.map((call) => ({
        type: "tool_use",
        id: call.id,
        name: call.name,
        input: parsedOrText(call.text),
      })),
    ];
    return message(turn, content, turn.reason);
  },
  stream(turn, split) {
    const { reasoning, signature, text, calls, reason } = turn;
    const blocks: [start: Fields, deltas: Fields[]][] = [];
    if (reasoning) {
      const deltas = split(reasoning).map((thinking) => ({ type: "thinking_delta", thinking }));
      blocks.push([
        { type: "thinking", thinking: "", signature: "" },
        [...deltas, { type: "signature_delta", signature }],
      ]);
    }
    if (text)
      blocks.push([
        { type: "text", text: "" },
        split(text).map((piece) => ({ type: "text_delta", text: piece })),
      ]);
    for (const call of calls) {
      const deltas = split(call.text).map((piece) => ({ type: "input_json_delta", partial_json: piece }));
      blocks.push([{ type: "tool_use", id: call.id, name: call.name, input: {} }, deltas]);
    }
    const end = { type: "message_delta", delta: { stop_reason: reason }, usage: { output_tokens: 1 } };
    return [
      { type: "message_start", message: message(turn, [], undefined) },
      ...blocks.flatMap(([start, deltas], index) => [
        { type: "content_block_start", index, content_block: start },
        ...deltas.map((delta) => ({ type: "content_block_delta", index, delta })),
        { type: "content_block_stop", index },
      ]),
      ...(reason ? [end, { type: "message_stop" }] : []),
    ];
  },
};
