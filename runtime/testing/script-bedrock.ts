import { parsedOrText } from "../providers/arguments.js";
import type { Fields } from "../providers/fields.js";
import type { Scripter } from "./script.js";

export const bedrock: Scripter = {
  reasons: {
    calls: "tool_use",
    finished: "end_turn",
    "cut-off": "max_tokens",
    malformed: "malformed_tool_use",
    refused: "guardrail_intervened",
    failed: "internalServerException",
  },
  whole({ reasoning, signature, text, calls, reason }) {
    const content = [
      ...(reasoning ? [{ reasoningContent: { reasoningText: { text: reasoning, signature } } }] : []),
      ...(text ? [{ text }] : []),
      ...calls.map((call) => ({
        toolUse: { toolUseId: call.id, name: call.name, input: parsedOrText(call.text) },
      })),
    ];
    return { output: { message: { role: "assistant", content } }, ...(reason && { stopReason: reason }) };
  },
  stream({ reasoning, signature, text, calls, reason }, split) {
    const blocks: [start: Fields | undefined, deltas: Fields[]][] = [];
    if (reasoning) {
      const pieces = [...split(reasoning).map((piece) => ({ text: piece })), { signature }];
      blocks.push([undefined, pieces.map((reasoningContent) => ({ reasoningContent }))]);
    }
    if (text) blocks.push([undefined, split(text).map((piece) => ({ text: piece }))]);
    for (const call of calls) {
      const deltas = split(call.text).map((input) => ({ toolUse: { input } }));
      blocks.push([{ toolUse: { toolUseId: call.id, name: call.name } }, deltas]);
    }
    const end = reason?.endsWith("Exception")
      ? { [reason]: { message: reason } }
      : { messageStop: { stopReason: reason } };
    return [
      { messageStart: { role: "assistant" } },
      ...blocks.flatMap(([start, deltas], contentBlockIndex) => [
        ...(start ? [{ contentBlockStart: { contentBlockIndex, start } }] : []),
        ...deltas.map((delta) => ({ contentBlockDelta: { contentBlockIndex, delta } })),
        { contentBlockStop: { contentBlockIndex } },
      ]),
      ...(reason ? [end] : []),
    ];
  },
};
