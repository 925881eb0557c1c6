import type { AgentOutputItem, ModelRequest } from "@openai/agents";
import { argumentText, matchCalls, uniqueId } from "../frameworks/calls.js";
import { endingWithoutCalls } from "../frameworks/ending.js";
import type { Ending } from "../gateway/api/index.js";
import type { HostedCall, TaskHost } from "../gateway/host.js";
import { isCall } from "./history.js";
import { asRefusal, isOtherJson, normalized, parseObject, REFUSAL_TOOL } from "./refusal.js";
import type { CallItem } from "./types.js";

/** A response as the gateway has read it. */
export interface Reading {
  ending: Ending;
  /** The calls that are the gateway's to answer. */
  calls: HostedCall[];
  text: string;
  /** As the SDK is to have it. */
  output: AgentOutputItem[];
}

/** The SDK answers these and asks the model again. */
const CLIENT_CALLS = ["function_call", "computer_call", "shell_call", "apply_patch_call"];

/** `raw` is the provider's body, or its events. `usedIds` has the call ids so far, and gains this response's. */
export async function readResponse(
  host: TaskHost,
  request: ModelRequest,
  { output: given, raw }: { output: readonly AgentOutputItem[]; raw: unknown },
  usedIds: Set<string>,
): Promise<Reading> {
  const shown = request.tools.flatMap((tool) =>
    tool.type === "function" && tool.name !== REFUSAL_TOOL.name ? tool : [],
  );
  const ours = shown.filter(({ name, namespace }) => !namespace && host.findTool(name));
  const others = [
    ...shown.filter((tool) => !ours.includes(tool)).map(({ name }) => name),
    ...request.handoffs.map(({ toolName }) => toolName),
  ];
  const isOurs = (name: string): boolean => ours.some((tool) => tool.name === name);
  const isOthers = ({ name, namespace }: CallItem): boolean =>
    others.includes(name) && (namespace !== undefined || !isOurs(name));

  const read = (await host.read(raw, others)) ?? readingOf(given);
  const parsed = given.map((item) => (isCall(item) ? { id: item.callId, name: item.name } : undefined));
  const { matches, lost } = matchCalls(parsed, read.calls, (name) => others.includes(name));
  const calls: HostedCall[] = [];
  const take = (call: HostedCall, { namespace: _, ...item }: Partial<CallItem> = {}): CallItem => {
    const { name } = call;
    const id = uniqueId(item.callId ?? call.id, usedIds);
    const sent = normalized(argumentText(call));
    // The gateway does not know which of its tools the application has hidden.
    const mustNotRun = host.findTool(name) && (!isOurs(name) || isOtherJson(sent));
    const fault = call.fault ?? (mustNotRun ? "unsupported" : undefined);
    calls.push({ id, name, arguments: sent, fault });
    const taken: CallItem = { ...item, type: "function_call", callId: id, name, arguments: sent };
    return read.ending === "calls" && !fault && isOurs(name) && parseObject(sent) ? taken : asRefusal(taken);
  };
  const output = given.flatMap((item, index): AgentOutputItem | [] => {
    if (!isCall(item)) return item;
    if (isOthers(item)) return { ...item, callId: uniqueId(item.callId, usedIds) };
    const call = matches[index];
    return call ? take(call, item) : [];
  });
  output.push(...lost.map((call) => take(call)));

  const parts = output.flatMap((item) => ("role" in item && item.role === "assistant" ? item.content : []));
  const goesOn = parts.length === 0 || output.some(({ type = "" }) => CLIENT_CALLS.includes(type));
  return {
    ending: calls.length > 0 ? read.ending : endingWithoutCalls(read.ending, goesOn),
    calls,
    text: parts.map((part) => (part.type === "output_text" ? part.text : "")).join(""),
    output,
  };
}

/** For a `Model` of the application's own, which has no response that the gateway can read. */
function readingOf(output: readonly AgentOutputItem[]): Pick<Reading, "ending" | "calls"> {
  const calls = output.filter(isCall);
  const isWhole = calls.every(({ status = "completed" }) => status === "completed");
  return {
    ending: isWhole ? "calls" : "incomplete",
    calls: calls.map(({ callId, name, arguments: sent }) => ({ id: callId, name, arguments: sent })),
  };
}
