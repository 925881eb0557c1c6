import { BackendError } from "../core/backend-error.js";
import { isContentPart, textOfParts } from "./content.js";
import {
  executorOf,
  reportedError,
  requireMethod,
  type WrapContext,
  type WrappedExecutor,
} from "./executor.js";
import { parseInput } from "./parse.js";
import { progressReporter } from "./progress.js";

interface LangChainTool {
  name: string;
  schema: unknown;
  invoke(call: object, config: object): Promise<unknown>;
}

interface Command {
  update?: Record<string, unknown> | [string, unknown][];
  goto?: unknown;
  resume?: unknown;
}

/**
 * An executor for a LangChain tool. Its config has `ctx.context` as `context`, and as `configurable` the
 * conversation's id as `thread_id` and whatever `ctx.context.configurable` holds.
 *
 * @example
 * export const refund: RefundExecutor = fromLangChainTool(refundTool);
 */
export function fromLangChainTool<Output>(original: object | undefined): WrappedExecutor<Output> {
  const tool = requireMethod<LangChainTool>(original, "invoke", "fromLangChainTool");
  return executorOf(async (input) => {
    // `invoke` parses the input itself, so this result is not passed on.
    await parseInput(tool.schema, input);
    return async (ctx) => {
      const call = { type: "tool_call", id: ctx.callId, name: tool.name, args: structuredClone(input) };
      return resultOf(await tool.invoke(call, configOf(ctx)), ctx);
    };
  });
}

function configOf(ctx: WrapContext): object {
  const { configurable, store } = Object(ctx.context);
  const report = progressReporter(ctx);
  return {
    signal: ctx.signal,
    toolCallId: ctx.callId,
    context: ctx.context,
    configurable: { thread_id: ctx.conversationId, ...configurable },
    store,
    writer: report,
    callbacks: [{ awaitHandlers: true, handleToolEvent: report }],
  };
}

function resultOf(returned: unknown, ctx: WrapContext): unknown {
  const { lg_name: kind, tool_call_id: callId, status, content } = Object(returned);
  if (kind === "Command") return resultOf(onlyMessageOf(returned as Command), ctx);
  if (callId === undefined) return returned;
  const isParts = Array.isArray(content) && content.length > 0 && content.every(isContentPart);
  const result = isParts ? textOfParts(content, ctx) : content;
  if (status === "error") throw reportedError(typeof result === "string" ? result : JSON.stringify(result));
  return typeof content === "string" ? unstringified(content) : result;
}

/** No graph is there to carry out the rest of a command, so to answer with its message would be to claim too much. */
function onlyMessageOf({ update = {}, goto = [], resume }: Command): unknown {
  const { messages = [], ...state } = Array.isArray(update) ? Object.fromEntries(update) : update;
  const [message, ...others] = [messages].flat();
  if (message && resume === undefined && [others, Object.keys(state), goto].flat().length === 0)
    return message;
  throw new BackendError(
    "unclear",
    "The tool returned a Command that changes a graph's state or course, which toolc cannot carry out.",
  );
}

/** LangChain turns data into JSON text. It is turned back only where the model then reads the very same text. */
function unstringified(text: string): unknown {
  if (!/^[[{]/.test(text)) return text;
  try {
    const value: unknown = JSON.parse(text);
    return JSON.stringify(value) === text ? value : text;
  } catch {
    return text;
  }
}
