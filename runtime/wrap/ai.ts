import { textOfParts } from "./content.js";
import {
  afterEffect,
  executorOf,
  reportedError,
  requireMethod,
  type WrapContext,
  type WrappedExecutor,
} from "./executor.js";
import { parse, parseInput } from "./parse.js";
import { progressReporter } from "./progress.js";

interface AiTool {
  inputSchema?: unknown;
  contextSchema?: unknown;
  execute(input: unknown, options: object): unknown;
  toModelOutput?(call: { toolCallId: string; input: unknown; output: unknown }): Promise<ModelOutput>;
}

interface ModelOutput {
  type: string;
  value?: unknown;
  reason?: string;
}

/**
 * An executor for a tool of the AI SDK. `execute` gets the input as its own schema parses it, and `ctx.context`
 * as `context`.
 *
 * @example
 * export const refund: RefundExecutor = fromAiTool(tools.refund);
 */
export function fromAiTool<Output>(original: object | undefined): WrappedExecutor<Output> {
  const tool = requireMethod<AiTool>(original, "execute", "fromAiTool");
  return executorOf(async (given, { context: givenContext }) => {
    const input = await parseInput(tool.inputSchema, given);
    const context = await parse(tool.contextSchema, givenContext);
    if ("problems" in context)
      throw new TypeError(`The task's context does not fit the tool's contextSchema: ${context.problems}`);
    return async (ctx) => {
      const toolCallId = ctx.callId;
      const returned = tool.execute(input, {
        toolCallId,
        messages: [],
        abortSignal: ctx.signal,
        context: context.value,
        experimental_context: context.value,
      });
      const output = await finalOutput(returned, tool, ctx);
      const shown = await afterEffect(async () => tool.toModelOutput?.({ toolCallId, input, output }));
      return shown ? resultOf(shown, ctx) : output;
    };
  });
}

/** A generator's last value is its result. Each is progress, since no one can tell which will be the last. */
async function finalOutput(returned: unknown, tool: AiTool, ctx: WrapContext): Promise<unknown> {
  if (!(Symbol.asyncIterator in Object(returned))) return returned;
  const report = progressReporter(ctx);
  let last: unknown;
  // Progress may reach an MCP client, and `toModelOutput` may be there to hold something back from it.
  for await (last of returned as AsyncIterable<unknown>) report(tool.toModelOutput ? undefined : last);
  return last;
}

function resultOf({ type, value, reason }: ModelOutput, ctx: WrapContext): unknown {
  if (type === "content") return textOfParts(value as unknown[], ctx);
  if (type === "text" || type === "json") return value;
  throw reportedError(typeof value === "string" ? value : (reason ?? JSON.stringify(value ?? type)));
}
