import { type Fields, listOf, textOf } from "../providers/fields.js";
import type { Scripter, Turn } from "./script.js";

const STATUSES = ["completed", "incomplete", "failed", "cancelled", "queued", "in_progress"];

function response({ id, model, reasoning, signature, text, calls, reason = "in_progress" }: Turn): Fields {
  const summary = [{ type: "summary_text", text: reasoning }];
  const content = [{ type: "output_text", text, annotations: [] }];
  const output = [
    ...(reasoning ? [{ type: "reasoning", id: `rs_${id}`, summary, encrypted_content: signature }] : []),
    ...(text ? [{ type: "message", id: `msg_${id}`, role: "assistant", status: "completed", content }] : []),
    ...calls.map((call, index) => ({
      type: "function_call",
      id: `fc_${id}_${index}`,
      call_id: call.id,
      name: call.name,
      arguments: call.text,
      status: "completed",
    })),
  ];
  const end = STATUSES.includes(reason)
    ? { status: reason }
    : { status: "incomplete", incomplete_details: { reason } };
  const usage = { input_tokens: 0, output_tokens: 0, total_tokens: 0 };
  return { id, object: "response", created_at: 0, model, ...end, output, usage };
}

function itemEvents(item: Fields, index: number, split: (text: string) => string[]): Fields[] {
  const at = { item_id: item.id, output_index: index };
  const added = (start: Fields): Fields => ({
    type: "response.output_item.added",
    output_index: index,
    item: { ...item, ...start, status: "in_progress" },
  });
  if (item.type === "reasoning") return [added({ summary: [], encrypted_content: null })];
  if (item.type === "function_call") {
    return [
      added({ arguments: "" }),
      ...split(textOf(item.arguments)).map((delta) => ({
        type: "response.function_call_arguments.delta",
        ...at,
        delta,
      })),
      { type: "response.function_call_arguments.done", ...at, arguments: item.arguments },
    ];
  }
  const [part] = listOf(item.content);
  const inPart = { ...at, content_index: 0 };
  return [
    added({ content: [] }),
    { type: "response.content_part.added", ...inPart, part: { ...part, text: "" } },
    ...split(textOf(part?.text)).map((delta) => ({ type: "response.output_text.delta", ...inPart, delta })),
    { type: "response.content_part.done", ...inPart, part },
  ];
}

export const openai: Scripter = {
  reasons: {
    calls: "completed",
    finished: "completed",
    "cut-off": "max_output_tokens",
    refused: "content_filter",
    failed: "failed",
  },
  whole: response,
  stream(turn, split) {
    const whole = response(turn);
    const last = whole.status === "completed" || whole.status === "incomplete" ? whole.status : "failed";
    const opening = {
      id: turn.id,
      object: "response",
      created_at: 0,
      model: turn.model,
      status: "in_progress",
      output: [],
    };
    return [
      { type: "response.created", response: opening },
      ...listOf(whole.output).flatMap((item, index) => [
        ...itemEvents(item, index, split),
        { type: "response.output_item.done", output_index: index, item },
      ]),
      ...(turn.reason ? [{ type: `response.${last}`, response: whole }] : []),
    ].map((event, index) => ({ ...event, sequence_number: index }));
  },
};

export const openaiChat: Scripter = {
  reasons: {
    calls: "tool_calls",
    finished: "stop",
    "cut-off": "length",
    refused: "content_filter",
    failed: "error",
  },
  whole({ id, model, reasoning, text, calls, reason }) {
    const toolCalls = calls.map((call) => ({
      id: call.id,
      type: "function",
      function: { name: call.name, arguments: call.text },
    }));
    const message = {
      role: "assistant",
      content: text || null,
      ...(reasoning && { reasoning_content: reasoning }),
      ...(calls.length > 0 && { tool_calls: toolCalls }),
    };
    return {
      id,
      object: "chat.completion",
      model,
      choices: [{ index: 0, message, finish_reason: reason ?? null }],
    };
  },
  stream({ id, model, reasoning, text, calls, reason }, split) {
    const chunk = (delta: Fields, end: string | null): Fields => ({
      id,
      object: "chat.completion.chunk",
      model,
      choices: [{ index: 0, delta, finish_reason: end }],
    });
    const deltas = [
      { role: "assistant" },
      ...split(reasoning).map((piece) => ({ reasoning_content: piece })),
      ...split(text).map((content) => ({ content })),
      ...calls.flatMap((call, index) => [
        {
          tool_calls: [
            { index, id: call.id, type: "function", function: { name: call.name, arguments: "" } },
          ],
        },
        ...split(call.text).map((piece) => ({ tool_calls: [{ index, function: { arguments: piece } }] })),
      ]),
    ];
    return [...deltas.map((delta) => chunk(delta, null)), ...(reason ? [chunk({}, reason)] : [])];
  },
};
