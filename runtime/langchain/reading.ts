import { type AIMessage, AIMessageChunk } from "@langchain/core/messages";
import type { Ending, JsonObject } from "../gateway/api/index.js";
import type { HostedCall, ReadResponse, TaskHost } from "../gateway/host.js";
import type { Overheard } from "./overhear.js";

type Fields = Record<string, unknown>;

/** The providers' reasons, and LangChain's for them. Any other is a failure. */
const ENDINGS: [reason: RegExp, Ending][] = [
  [/^(stop|stop_sequence|end_turn|tool_calls?|tool_use|function_call)$/i, "calls"],
  [/^(length|max_tokens|(model_)?context_(window_)?exceeded)$/i, "cut-off"],
  [/^(refusal|content_filter(ed)?|safety|guardrail_intervened)$/i, "refused"],
  [/^pause_turn$/, "paused"],
];

/** The ending and all the calls of a response, by the gateway's own reader where LangChain has kept enough of it. */
export async function read(
  host: TaskHost,
  message: AIMessage,
  heard: Overheard,
  others: string[],
): Promise<ReadResponse> {
  const metadata: Fields = message.response_metadata;
  if (isFromResponsesApi(message)) {
    const reading = await host.read(metadata, others);
    // LangChain also makes calls of the items for custom tools and computer use.
    const more = (message.tool_calls ?? []).flatMap(({ id = "", name, ...rest }) =>
      "isCustomTool" in rest || "isComputerTool" in rest ? { id, name, fault: "unsupported" as const } : [],
    );
    const isRead = ({ id }: HostedCall): boolean => reading?.calls.some((call) => call.id === id) === true;
    if (reading) return { ...reading, calls: [...reading.calls, ...more.filter((call) => !isRead(call))] };
  }
  const calls = await withoutWithdrawn(host, message, callsOf(message, heard));
  return { ending: endingOf(message, heard), calls };
}

/** Anthropic withdraws the calls before a `fallback` block. */
async function withoutWithdrawn(
  host: TaskHost,
  message: AIMessage,
  calls: HostedCall[],
): Promise<HostedCall[]> {
  if (typeof message.content === "string") return calls;
  const blocks = message.content.map(
    (block) => (block.type === "non_standard" ? block.value : block) as Fields,
  );
  if (blocks.some(({ type }) => type === "fallback")) {
    const content = blocks.map((block) =>
      block.type === "tool_call" ? { ...block, type: "tool_use" } : block,
    );
    const reading = await host.read({ type: "message", content, stop_reason: "tool_use" });
    return calls.filter(({ id }) => reading?.calls.some((call) => call.id === id));
  }
  // In chunks, LangChain leaves that block out, as it does any that it does not know. Only the gap shows.
  const gap = blocks.findLastIndex(({ index }, at) => Number(index) > Number(blocks[at - 1]?.index) + 1);
  const doubtful = blocks.filter(({ type }, at) => type === "tool_use" && at < gap).map(({ id }) => id);
  return calls.map((call) => (doubtful.includes(call.id) ? { ...call, fault: "unfinished" } : call));
}

export function isFromResponsesApi({ response_metadata: metadata }: AIMessage): boolean {
  return Array.isArray((metadata as Fields).output);
}

/** The arguments as a LangChain tool call has them, which is always an object. */
export function argsOf({ arguments: sent }: HostedCall): JsonObject {
  try {
    const value = typeof sent === "string" ? JSON.parse(sent) : sent;
    return typeof value === "object" && value !== null && !Array.isArray(value) ? value : {};
  } catch {
    return {};
  }
}

/** With the model's own text, where the message still has it. */
function callsOf(message: AIMessage, heard: Overheard): HostedCall[] {
  const written = message.additional_kwargs.tool_calls ?? [];
  const chunks = AIMessageChunk.isInstance(message)
    ? (message.tool_call_chunks ?? [])
    : [...(heard.written?.values() ?? [])];
  // The events of a stream may give a call's arguments only in its last block.
  const argsFor = (id: string): unknown => message.tool_calls?.find((call) => call.id === id)?.args;
  if (chunks.some(({ name }) => name))
    return chunks.flatMap(({ id = "", name, args }) =>
      name ? { id, name, arguments: args || argsFor(id) } : [],
    );
  if (written.length > 0) return written.map(({ id = "", function: sent }) => ({ id, ...sent }));
  const blocks = typeof message.content === "string" ? [] : (message.content as Fields[]);
  const invalid = message.invalid_tool_calls?.length
    ? message.invalid_tool_calls
    : blocks.filter(({ type }) => type === "invalid_tool_call");
  return [...(message.tool_calls ?? []), ...invalid].map(({ id, name, args }) => ({
    id: String(id ?? ""),
    name: String(name ?? ""),
    arguments: args,
  }));
}

function endingOf(message: AIMessage, heard: Overheard): Ending {
  const facts: Fields = { ...message.additional_kwargs, ...message.response_metadata };
  const reason =
    facts.finish_reason ??
    heard.finishReason ??
    facts.stop_reason ??
    facts.stopReason ??
    facts.finishReason ??
    facts.done_reason ??
    facts.normalized_finish_reason;
  if (facts.refusal) return "refused";
  if (typeof reason === "string") return ENDINGS.find(([pattern]) => pattern.test(reason))?.[1] ?? "failed";
  // These always give a reason, unless the stream broke off. Other models, such as fakes, may never give one.
  const givesReason =
    heard.written || facts.model_provider === "openai" || facts.model_provider === "anthropic";
  return givesReason ? "incomplete" : "calls";
}
