import { type FunctionTool, getCurrentSpan, type ToolInputParameters } from "@openai/agents";
import type { CallResult, ModelTask, Tools } from "../gateway/api/index.js";
import { checkOptionNames } from "../gateway/api/options.js";
import { hostTask, type ListedTool } from "../gateway/host.js";
import { outputOf } from "./attachments.js";
import { CheckedModel } from "./model.js";
import { REFUSAL_TOOL } from "./refusal.js";
import { Turns } from "./turns.js";
import type { AgentTools, AgentToolsOptions, Link } from "./types.js";

/**
 * The `model` and `tools` of an agent of the OpenAI Agents SDK, which put a task between the two. Open the task for
 * the API that the model speaks.
 *
 * @example
 * const task = await gateway.task({ provider: "openai", conversation, id: messageId, principal: user });
 * const agent = new Agent({ name: "Support", ...agentTools(task, { model: "gpt-5" }) });
 * const { finalOutput } = await run(agent, question);
 */
export function agentTools<T extends Tools, P extends "openai" | "openai-chat", Extra, Context = unknown>(
  task: ModelTask<T, P, Extra>,
  options: AgentToolsOptions<T>,
): AgentTools<Context> {
  const host = hostTask(task);
  if (!host.info.provider?.startsWith("openai"))
    throw new TypeError(
      'agentTools needs a task that was opened with the `provider` "openai" or "openai-chat".',
    );
  if (!options?.model)
    throw new TypeError(
      "agentTools checks the model's responses, so give it the model: agentTools(task, { model }).",
    );
  checkOptionNames("agentTools", options, ["model", "approver", "onCall", "onProgress"]);
  const { model, approver, ...listeners } = options as unknown as AgentToolsOptions;
  const link: Link = { task, host, approver, listeners };
  const turns = new Turns(link);
  return {
    model: new CheckedModel(model, link, turns),
    tools: [...host.listTools(), REFUSAL_TOOL].map((listed) => toolFor(listed, turns)),
  };
}

/** Not made by the SDK's `tool()`, which would change the name and the schema, and parse the arguments. */
function toolFor<Context>(
  { name, description, schema, strict }: Pick<ListedTool, "name" | "description" | "schema" | "strict">,
  turns: Turns,
): FunctionTool<Context, ToolInputParameters> {
  const answers = new Map<string, CallResult>();
  return {
    type: "function",
    name,
    description,
    parameters: JSON.parse(JSON.stringify(schema)),
    strict: strict === true,
    isEnabled: async () => true,
    needsApproval: (_context, input, id = "") => turns.needsApproval({ id, name, arguments: input }),
    async invoke(context, input, details) {
      if (!details?.toolCall)
        throw new TypeError(
          `${name} needs its call. A wrapper must pass on all three arguments of \`invoke\`.`,
        );
      const answer = await turns.run(details.toolCall, input, context, details.signal);
      answers.set(details.toolCall.callId, answer);
      // An exception would end the run, so a failure shows only in the span and in `customData`.
      if (answer.error)
        getCurrentSpan()?.setError({
          message: "Error running tool (non-fatal)",
          data: { tool_name: name, error: answer.error.code },
        });
      return outputOf(answer);
    },
    customDataExtractor({ toolCall }) {
      const answer = answers.get(toolCall.callId);
      answers.delete(toolCall.callId);
      return answer && { state: answer.state, ...(answer.error && { error: answer.error.code }) };
    },
  };
}
