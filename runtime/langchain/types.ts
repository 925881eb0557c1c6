import type { AIMessage, BaseMessage } from "@langchain/core/messages";
import type { StructuredToolInterface } from "@langchain/core/tools";
import type { Command } from "@langchain/langgraph";
import type { ActionRequest, HITLRequest } from "langchain";
import type { Approval, HandleOptions, Tools } from "../gateway/api/index.js";

export interface LangChainOptions<T extends Tools = Tools>
  extends Pick<HandleOptions<T>, "onCall" | "onProgress"> {
  /** Names the person who answers interrupts, and lets their decisions approve. Left out, only `gateway.approve` does. */
  approver?: string;
}

/** The value of an interrupt: LangChain's human-in-the-loop request, with the gateway's approval in each action. */
export interface ApprovalRequest<T extends Tools = Tools> extends HITLRequest {
  actionRequests: (ActionRequest & { approval: Approval<T> })[];
  /** What was wrong with the last answer, if that is why it is asked again. */
  error?: string;
}

/** Sends one request. `toolChoice` is the `tool_choice` to bind with the tools. */
export type AskModel = (
  messages: BaseMessage[],
  toolChoice: "none" | "required" | undefined,
) => Promise<AIMessage>;

/** The parts of a `StateGraph` whose nodes are named `toolc`, `model` and `tools`. */
export interface ToolcNodes {
  /** For the model and for the `ToolNode`. */
  tools: StructuredToolInterface[];
  /** Makes the `model` node. `otherTools` are the application's own, if `ask` binds any. */
  model(
    ask: AskModel,
    otherTools?: readonly { name: string }[],
  ): (state: { messages: BaseMessage[] }) => Promise<{ messages: BaseMessage[] }>;
  /** The `toolc` node, to which the start and both other nodes lead. It says where to go next. */
  route(state: { messages: BaseMessage[] }): Promise<Command>;
}
