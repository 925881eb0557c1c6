import { jsonSchema, type Tool as SdkTool } from "ai";
import type { ModelProvider, ModelTask, Tools } from "../gateway/api/index.js";
import { checkOptionNames } from "../gateway/api/options.js";
import { hostTask, type ListedTool } from "../gateway/host.js";
import { modelOutputOf } from "./attachments.js";
import { Loop } from "./loop.js";
import { checkSdkVersion } from "./model.js";
import { withoutEarlyOutputs } from "./progress.js";
import type { AiTools, AiToolsOptions } from "./types.js";

/**
 * Options for the AI SDK's `generateText` and `streamText` that put a task between the model and its tools.
 * Open the task for the API that the model speaks.
 *
 * @example
 * const task = await gateway.task({ provider: "openai", conversation, id: messageId, principal: user });
 * const { text } = await generateText({ model: openai("gpt-5"), messages, ...aiTools(task) });
 */
export function aiTools<T extends Tools, P extends ModelProvider, Extra>(
  task: ModelTask<T, P, Extra>,
  options: AiToolsOptions<T> = {},
): AiTools<T> {
  checkSdkVersion();
  const host = hostTask(task);
  if ((host.info.provider ?? "mcp") === "mcp")
    throw new TypeError("aiTools needs a task that was opened with a model's `provider`.");
  checkOptionNames("aiTools", options, ["onCall", "onProgress", "approver", "prepareStep"]);
  const untyped = options as unknown as AiToolsOptions;
  const loop = new Loop(task, host, untyped);
  const tools = host.listTools().map((listed) => [listed.name, toolFor(listed, loop)]);
  return {
    tools: Object.fromEntries(tools) as AiTools<T>["tools"],
    prepareStep: (step) => loop.prepareStep(step),
    toolApproval: (question) => loop.toolApproval(question),
    repairToolCall: ({ toolCall, error }) => loop.reword(toolCall, error),
    stopWhen: ({ steps }) => loop.isOver(steps.length),
    experimental_transform: () => withoutEarlyOutputs((name) => host.findTool(name) !== undefined),
  };
}

function toolFor({ name, description, schema, strict, examples }: ListedTool, loop: Loop): SdkTool {
  return {
    description,
    // With no `validate`, the SDK passes every value on.
    inputSchema: jsonSchema(() => JSON.parse(JSON.stringify(schema))),
    strict,
    inputExamples: examples?.map((input) => ({ input: structuredClone(input) })),
    execute: (input, { toolCallId, abortSignal }) => loop.execute(toolCallId, name, input, abortSignal),
    toModelOutput: async ({ toolCallId, output }) =>
      modelOutputOf(await loop.show(toolCallId, name, output ?? null)),
  };
}
