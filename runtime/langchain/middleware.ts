import { AIMessage } from "@langchain/core/messages";
import { type AgentMiddleware, createMiddleware } from "langchain";
import type { ModelProvider, ModelTask, Tools } from "../gateway/api/index.js";
import { Loop } from "./loop.js";
import { overhear } from "./overhear.js";
import type { LangChainOptions } from "./types.js";

/**
 * Middleware for LangChain's `createAgent` that puts a task between the model and its tools.
 * Open the task for the API that the model speaks.
 *
 * @example
 * const task = await gateway.task({ provider: "openai", conversation, id: messageId, principal: user });
 * const agent = createAgent({ model, middleware: [toolcMiddleware(task)] });
 */
export function toolcMiddleware<T extends Tools, P extends ModelProvider, Extra>(
  task: ModelTask<T, P, Extra>,
  options: LangChainOptions<T> = {},
): AgentMiddleware<undefined, undefined, unknown> {
  const loop = new Loop("toolcMiddleware", task, options as unknown as LangChainOptions);
  // There is no `wrapToolCall`: with one, LangChain lets the errors of the application's own tools end the run.
  return createMiddleware({
    name: "toolc",
    tools: loop.tools,
    beforeModel: {
      canJumpTo: ["tools", "end"],
      async hook(state) {
        const { messages, next } = await loop.beforeModel(state.messages);
        return { messages, jumpTo: next === "model" ? undefined : next };
      },
    },
    async wrapModelCall(request, handler) {
      const direct = request.tools.find((tool) => "returnDirect" in tool && tool.returnDirect);
      // LangChain would end the run before the turn's approvals are asked for, or throw after its writes.
      if (direct)
        throw new TypeError(
          `The tool ${direct.name} has \`returnDirect\`, which cannot be used beside toolcMiddleware. End the run from a \`beforeModel\` hook in its place.`,
        );
      const names = request.tools.flatMap(({ name }) => (typeof name === "string" ? name : []));
      const { messages, toolChoice = request.toolChoice } = loop.prepare(request.messages, {
        model: (request.model as { model?: string }).model,
        toolCount: request.tools.length,
        isAuto: (request.toolChoice ?? "auto") === "auto",
      });
      const [response, heard] = await overhear(async () => handler({ ...request, messages, toolChoice }));
      const history = request.state.messages;
      if (AIMessage.isInstance(response)) return loop.check(response, heard, history, names);
      // A structured response, which LangChain has already made into the agent's answer. It may come with calls.
      const { messages: said = [] } = response as { messages?: AIMessage[] };
      const last = said.at(-1);
      if (last?.tool_calls?.length) said.splice(-1, 1, await loop.check(last, heard, history, names));
      else await loop.finish(history);
      return response;
    },
    afterModel: {
      canJumpTo: ["model"],
      async hook(state) {
        const { messages, next } = await loop.afterModel(state.messages);
        // A jump to the tools would pass by the hooks of other middleware, which may yet refuse a call.
        return { messages, jumpTo: next === "model" ? next : undefined };
      },
    },
    afterAgent: {
      canJumpTo: ["tools"],
      hook: ({ messages }) => (loop.takeStalled(messages) ? { jumpTo: "tools" } : undefined),
    },
  });
}
