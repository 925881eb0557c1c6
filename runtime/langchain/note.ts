import { AIMessage, type AIMessageFields, type BaseMessage } from "@langchain/core/messages";
import type { Approval } from "../gateway/api/index.js";
import type { HostedTurn } from "../gateway/host.js";

/** What a later node needs to know of a response. It may run in another process, so this is kept on the message. */
export interface Note {
  /** The gateway's calls, as the model wrote them. LangChain's own reading mends broken JSON. */
  turn: Pick<HostedTurn, "id" | "model" | "ending" | "calls">;
  /** The ids of all its calls. Other middleware may reorder those on the message. */
  order: string[];
  /** The model is not asked again after this response. */
  isLast: boolean;
  /** A message for the model, after an answer that left something undone. */
  prompt?: string | undefined;
  ticket?: string | undefined;
  /** The ids of the calls that may not start yet. */
  deferred: string[];
  /** Those of them that a person must decide. */
  waiting: { id: string; approval: Approval }[];
  /** Once the person has decided: by call id, what they said in rejecting it. */
  reasons?: Record<string, string>;
}

export function noteOf(message: BaseMessage | undefined): Note | undefined {
  return AIMessage.isInstance(message) ? (message.response_metadata.toolc as Note | undefined) : undefined;
}

/** A copy with the same id, which takes the message's place in a graph's state. */
export function withNote(message: AIMessage, note: Note, changes: Partial<AIMessageFields> = {}): AIMessage {
  const { id, name, content, tool_calls, invalid_tool_calls, additional_kwargs, usage_metadata } = message;
  return new AIMessage({
    ...{ id, name, content, tool_calls, invalid_tool_calls, additional_kwargs, usage_metadata },
    ...changes,
    response_metadata: { ...(changes.response_metadata ?? message.response_metadata), toolc: note },
  } as AIMessageFields);
}
