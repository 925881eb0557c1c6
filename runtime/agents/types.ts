import type { FunctionTool, Model, protocol, ToolInputParameters } from "@openai/agents";
import type { HandleOptions, TaskBase, Tools } from "../gateway/api/index.js";
import type { TaskHost } from "../gateway/host.js";

export type CallItem = protocol.FunctionCallItem;
export type ResultItem = protocol.FunctionCallResultItem;

export interface AgentToolsOptions<T extends Tools = Tools>
  extends Pick<HandleOptions<T>, "onCall" | "onProgress"> {
  /** The agent's model, or its name at the SDK's default provider. A `Runner`'s own provider is not asked. */
  model: Model | string;
  /** Names the person behind `state.approve`, and lets that decide. Left out, only `gateway.approve` does. */
  approver?: string;
}

/** Options of `new Agent`. */
export interface AgentTools<Context = unknown> {
  /** The given model, with each response checked as one turn. */
  model: Model;
  tools: FunctionTool<Context, ToolInputParameters>[];
}

/** What the parts of one `agentTools` share. */
export interface Link {
  task: Pick<TaskBase, "stop">;
  host: TaskHost;
  approver: string | undefined;
  listeners: Pick<HandleOptions, "onCall" | "onProgress">;
}
