import { assemble } from "../../runtime/providers/assemble.js";
import { protocolFor } from "../../runtime/providers/protocols.js";
import { REQUESTS } from "../../runtime/providers/request.js";
import { bodyOf, refusalOf } from "../support/provider-rules.js";

export const listed = (name, wire = {}, write = false) => ({
  wire: {
    name,
    description: `The ${name} tool.`,
    schema: { type: "object", properties: {} },
    strict: true,
    ...wire,
  },
  write,
});

export const stored = (value) => JSON.parse(JSON.stringify(value));

export const read = (provider, response) => protocolFor(provider).read(response);

export const readStream = async (provider, events) => read(provider, await assemble(provider, events));

export const runnable = ({ ending, calls }) =>
  ending === "calls" ? calls.filter((call) => !call.fault) : [];

/** The messages when every call is answered with an error that names its position. */
export const refusedAll = (reading) =>
  reading.messages(reading.calls.map((_, position) => ({ text: `result-${position}.`, isError: true })));

/** The rule broken by a history of a question, these messages and another question, or undefined. */
export function historyFault(provider, messages) {
  const { userMessage } = protocolFor(provider);
  const history = [userMessage("Hello"), ...messages, userMessage("And now?")];
  return refusalOf(provider, bodyOf(provider, history, REQUESTS[provider]([listed("ping")], "auto", [])));
}

/** A Chat stream with one chunk for each fragment of a call. */
export const chatStream = (fragments, reason = "tool_calls") => [
  ...fragments.map(({ name, text, ...fragment }) => ({
    id: "r1",
    choices: [{ index: 0, delta: { tool_calls: [{ ...fragment, function: { name, arguments: text } }] } }],
  })),
  { id: "r1", choices: [{ index: 0, delta: {}, finish_reason: reason }] },
];

/** A Gemini stream with one chunk for each part. */
export const geminiStream = (parts) => [
  ...parts.map((part) => ({ candidates: [{ content: { role: "model", parts: [part] } }] })),
  { candidates: [{ finishReason: "STOP" }] },
];

export function deepFreeze(value) {
  if (typeof value === "object" && value !== null && !(value instanceof Uint8Array)) {
    for (const member of Object.values(Object.freeze(value))) deepFreeze(member);
  }
  return value;
}
