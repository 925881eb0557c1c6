import { ToolMessage } from "@langchain/core/messages";
import type { CallResult, ToolCall } from "../gateway/api/index.js";
import { orStandIn } from "../gateway/api/showing.js";

const NOT_YET = "This call has not run: it waits for an approval, or for the calls before it.";

/** `reason` is what a person said in rejecting the call. */
export function resultMessage(name: string, answer: CallResult, reason?: string): ToolMessage {
  // A raw output may be anything, and a checkpointer must be able to store the message.
  const { rawOutput: _, ...artifact } = answer;
  const text = orStandIn(answer.result);
  return new ToolMessage({
    tool_call_id: answer.id,
    name,
    content: reason ? `${text}\n\nThe person who declined it said: ${reason}` : text,
    status: answer.state === "succeeded" ? "success" : "error",
    artifact,
  });
}

export function answerIn({ artifact }: ToolMessage): CallResult | undefined {
  return typeof artifact?.result === "string" && "state" in artifact ? artifact : undefined;
}

export function errorMessage({ id, name }: ToolCall, content: string): ToolMessage {
  return new ToolMessage({ tool_call_id: id, name, content, status: "error" });
}

/** LangChain starts every call that has no result. This stands in for one until the call may start. */
export function standInFor(call: ToolCall, turn: string): ToolMessage {
  const fields = { tool_call_id: call.id, name: call.name, content: NOT_YET, status: "error" as const };
  return new ToolMessage({ ...fields, id: `toolc ${turn} ${call.id}`, response_metadata: { toolc: "held" } });
}

export function isStandIn({ response_metadata: metadata }: ToolMessage): boolean {
  return (metadata as Record<string, unknown>).toolc === "held";
}
