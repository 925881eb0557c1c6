import { randomUUID } from "node:crypto";
import type { AIMessage, AIMessageFields, BaseMessage, ToolCall } from "@langchain/core/messages";
import { uniqueId } from "../frameworks/calls.js";
import type { HostedCall, ReadResponse, TaskHost } from "../gateway/host.js";
import { idsIn } from "./history.js";
import type { Overheard } from "./overhear.js";
import { argsOf, read } from "./reading.js";

const CALL_BLOCKS = ["tool_use", "tool_call", "tool_call_chunk", "invalid_tool_call"];

/** The gateway's calls in a response, and the fields with which the graph is to keep it. */
interface TakenDown extends ReadResponse {
  fields: Partial<AIMessageFields> & { tool_calls: ToolCall[] };
}

/**
 * Every call for the gateway goes into `tool_calls`, under an id of its own: LangChain gives one in
 * `invalid_tool_calls` no result, and ends the run. `shown` names the request's tools.
 */
export async function takeDown(
  host: TaskHost,
  message: AIMessage,
  heard: Overheard,
  history: readonly BaseMessage[],
  shown: readonly string[],
): Promise<TakenDown> {
  // The tool of a structured response is bound after any middleware.
  const isOthers = (name: string): boolean =>
    !host.findTool(name) && (shown.includes(name) || name.startsWith("extract-"));
  const reading = await read(host, message, heard, shown.filter(isOthers));
  const usedIds = new Set(history.flatMap(idsIn));
  const calls: HostedCall[] = [];
  const parsed = [...(message.tool_calls ?? [])];
  const tool_calls = reading.calls.flatMap((call): ToolCall | [] => {
    const { name } = call;
    const id = uniqueId(call.id, usedIds);
    if (!isOthers(name) && call.fault !== "unsupported") {
      calls.push({ ...call, id });
      return { type: "tool_call", id, name, args: argsOf(call) };
    }
    const index = parsed.findIndex((one) => one.name === name && (!one.id || one.id === call.id));
    return index < 0 ? [] : { ...(parsed.splice(index, 1)[0] as ToolCall), id };
  });
  const isAsSent = reading.calls.every(({ id }, index) => id === tool_calls[index]?.id);
  const fields = {
    // A message would replace an earlier one with the same id.
    id: message.id && !history.some(({ id }) => id === message.id) ? message.id : randomUUID(),
    tool_calls,
    invalid_tool_calls: message.invalid_tool_calls?.filter(({ name = "" }) => isOthers(name)),
    ...withoutOtherCopies(message, isAsSent ? tool_calls : undefined),
  };
  const ending = calls.length > 0 && reading.ending === "finished" ? "calls" : reading.ending;
  return { ending, calls, fields };
}

/** The providers' packages send their own copies of the calls first. Those may stay only for the calls in `kept`. */
function withoutOtherCopies(message: AIMessage, kept: ToolCall[] | undefined): Partial<AIMessageFields> {
  const { content, response_metadata: metadata } = message;
  const { tool_calls: _, ...additional_kwargs } = message.additional_kwargs;
  const { output: __, ...withoutOutput } = metadata;
  const stands = ({ type, id }: { type: string; id?: unknown }): boolean =>
    !CALL_BLOCKS.includes(type) || (type === "tool_use" && kept?.some((call) => call.id === id) === true);
  return {
    content: typeof content === "string" ? content : content.filter(stands),
    additional_kwargs,
    response_metadata: kept ? metadata : withoutOutput,
  };
}
