import { Command, END } from "@langchain/langgraph";
import type { ModelProvider, ModelTask, Tools } from "../gateway/api/index.js";
import { Loop } from "./loop.js";
import { noteOf } from "./note.js";
import { overhear } from "./overhear.js";
import type { LangChainOptions, ToolcNodes } from "./types.js";

/** What `toolcMiddleware` does, as nodes for a `StateGraph` whose state has `messages`. */
export function toolcNodes<T extends Tools, P extends ModelProvider, Extra>(
  task: ModelTask<T, P, Extra>,
  options: LangChainOptions<T> = {},
): ToolcNodes {
  const loop = new Loop("toolcNodes", task, options as unknown as LangChainOptions);
  return {
    tools: loop.tools,
    model(ask, otherTools = []) {
      const names = otherTools.map(({ name }) => name);
      return async ({ messages }) => {
        const step = loop.prepare(messages, {
          model: undefined,
          toolCount: loop.tools.length + names.length,
          isAuto: true,
        });
        const [response, heard] = await overhear(() => ask(step.messages, step.toolChoice));
        return { messages: [await loop.check(response, heard, messages, names)] };
      };
    },
    async route(state) {
      const { messages, next } = await (noteOf(state.messages.at(-1))
        ? loop.afterModel(state.messages)
        : loop.beforeModel(state.messages));
      return new Command({ update: { messages }, goto: next === "end" ? END : next });
    },
  };
}
