import { parsedOrText } from "../providers/arguments.js";
import type { Fields } from "../providers/fields.js";
import type { Scripter, Turn } from "./script.js";

function parts({ reasoning, signature, text, calls }: Turn, split: (text: string) => string[]): Fields[] {
  return [
    ...split(reasoning).map((piece) => ({ text: piece, thought: true })),
    ...split(text).map((piece) => ({ text: piece })),
    ...calls.map((call, index) => ({
      functionCall: { ...(call.id && { id: call.id }), name: call.name, args: parsedOrText(call.text) },
      ...(index === 0 && { thoughtSignature: signature }),
    })),
  ];
}

function content({ id, model }: Turn, given: Fields[], reason: string | undefined): Fields {
  const candidate = {
    index: 0,
    content: { role: "model", parts: given },
    ...(reason && { finishReason: reason }),
  };
  return { responseId: id, modelVersion: model, candidates: [candidate] };
}

export const gemini: Scripter = {
  reasons: {
    calls: "STOP",
    finished: "STOP",
    "cut-off": "MAX_TOKENS",
    malformed: "MALFORMED_FUNCTION_CALL",
    refused: "SAFETY",
    failed: "OTHER",
  },
  whole: (turn) =>
    content(
      turn,
      parts(turn, (text) => (text ? [text] : [])),
      turn.reason,
    ),
  stream: (turn, split) => [
    ...parts(turn, split).map((part) => content(turn, [part], undefined)),
    ...(turn.reason ? [content(turn, [{ text: "" }], turn.reason)] : []),
  ],
};

const textPart = (text: string): Fields => ({ type: "text", text });

export const geminiInteractions: Scripter = {
  reasons: { calls: "requires_action", finished: "completed", "cut-off": "incomplete", failed: "failed" },
  whole({ id, model, reasoning, signature, text, calls, reason }) {
    const steps = [
      ...(reasoning ? [{ type: "thought", signature, summary: [textPart(reasoning)] }] : []),
      ...(text ? [{ type: "model_output", content: [textPart(text)] }] : []),
      ...calls.map((call) => ({
        type: "function_call",
        id: call.id,
        name: call.name,
        arguments: parsedOrText(call.text),
      })),
    ];
    return { id, model, status: reason ?? "in_progress", steps };
  },
  stream({ id, model, reasoning, signature, text, calls, reason }, split) {
    const steps: [start: Fields, deltas: Fields[]][] = [];
    if (reasoning) {
      const deltas = split(reasoning).map((piece) => ({ type: "thought_summary", content: textPart(piece) }));
      steps.push([{ type: "thought" }, [...deltas, { type: "thought_signature", signature }]]);
    }
    if (text) steps.push([{ type: "model_output" }, split(text).map(textPart)]);
    for (const call of calls) {
      const deltas = split(call.text).map((piece) => ({ type: "arguments_delta", arguments: piece }));
      steps.push([{ type: "function_call", id: call.id, name: call.name, arguments: {} }, deltas]);
    }
    return [
      { event_type: "interaction.created", interaction: { id, model, status: "in_progress" } },
      ...steps.flatMap(([step, deltas], index) => [
        { event_type: "step.start", index, step },
        ...deltas.map((delta) => ({ event_type: "step.delta", index, delta })),
        { event_type: "step.stop", index },
      ]),
      ...(reason
        ? [{ event_type: "interaction.completed", interaction: { id, model, status: reason } }]
        : []),
    ];
  },
};
