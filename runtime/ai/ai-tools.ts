import { jsonSchema, type Tool as SdkTool, type ToolApprovalStatus } from "ai";
import type {
  CallProgress,
  CallResult,
  Json,
  ModelProvider,
  ModelTask,
  Tools,
} from "../gateway/api/index.js";
import { checkOptionNames } from "../gateway/api/options.js";
import { resultText } from "../gateway/api/showing.js";
import { hostTask, type TaskHost } from "../gateway/host.js";
import { modelOutputOf } from "./attachments.js";
import { admit, recordDenials, respondedTo } from "./history.js";
import { watched } from "./model.js";
import { INTERRUPTED, isProgress, ProgressFeed } from "./progress.js";
import { outputOf } from "./results.js";
import type { Link, Step } from "./step.js";
import type { AiTools, AiToolsOptions, ApprovalQuestion, CallPart } from "./types.js";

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
  const host = hostTask(task);
  if ((host.info.provider ?? "mcp") === "mcp")
    throw new TypeError("aiTools needs a task that was opened with a model's `provider`.");
  checkOptionNames("aiTools", options, ["onCall", "onProgress", "approver", "prepareStep"]);
  const untyped = options as unknown as AiToolsOptions;
  const loop = new Loop(task, host, untyped);
  return {
    tools: loop.tools() as AiTools<T>["tools"],
    prepareStep: (step) => loop.prepareStep(step),
    toolApproval: (question) => loop.toolApproval(question),
    repairToolCall: ({ toolCall, error }) => loop.reword(toolCall, error),
    stopWhen: ({ steps }) => loop.isOver(steps.length),
  };
}

/**
 * The SDK asks about approval before it executes anything, and the gateway knows what needs one only once the calls
 * before it have run. So the turn runs at that question, and `execute` hands over its answers. Where the
 * application has replaced a hook, `execute` delivers each call by itself.
 */
class Loop {
  readonly #link: Link;
  readonly #options: AiToolsOptions;
  #step: Step | undefined;
  /** By call id: arguments that the SDK could not parse, and results that the model has yet to be given. */
  readonly #unparsed = new Map<string, string>();
  readonly #results = new Map<string, CallResult>();
  readonly #feeds = new Map<string, ProgressFeed>();

  constructor(task: Link["task"], host: TaskHost, options: AiToolsOptions) {
    const onProgress = (progress: CallProgress): unknown => {
      this.#feedOf(progress.id).push(progress);
      return options.onProgress?.(progress);
    };
    this.#link = { task, host, onCall: options.onCall, onProgress, usedIds: new Set() };
    this.#options = options;
  }

  tools(): Record<string, SdkTool> {
    const entries = this.#link.host
      .listTools()
      .map(({ name, description, schema, strict, examples }): [string, SdkTool] => [
        name,
        {
          description,
          // With no `validate`, the SDK passes every value on.
          inputSchema: jsonSchema(() => JSON.parse(JSON.stringify(schema))),
          strict,
          inputExamples: examples?.map((input) => ({ input: structuredClone(input) })),
          execute: (input, { toolCallId, abortSignal }) =>
            this.#feedOf(toolCallId).before(
              this.#execute(toolCallId, name, input, abortSignal).then(outputOf),
            ),
          toModelOutput: async ({ toolCallId, output }) =>
            modelOutputOf(
              this.#results.get(toolCallId) ?? { result: await this.#textOf(name, output ?? null) },
            ),
        },
      ]);
    return Object.fromEntries(entries);
  }

  async prepareStep(step: Parameters<AiTools["prepareStep"]>[0]): ReturnType<AiTools["prepareStep"]> {
    const { approver, prepareStep } = this.#options;
    if (step.stepNumber === 0) await recordDenials(this.#link, step.initialMessages, approver);
    const own = prepareStep && (await prepareStep(step as Parameters<typeof prepareStep>[0]));
    const model = watched(own?.model ?? step.model, this.#link, (next) => {
      this.#step = next;
    });
    return { ...own, model };
  }

  async toolApproval(question: ApprovalQuestion): Promise<ToolApprovalStatus> {
    const { toolCallId: id, toolName: name, input } = question.toolCall;
    if (!this.#link.host.findTool(name)) return ownApproval(question);
    const step = this.#step;
    if (respondedTo(question.messages).some(({ call }) => call.id === id)) {
      this.#step = undefined;
      return admit(this.#link, { id, name, arguments: input }, this.#options.approver);
    }
    if (!step?.calls.has(id)) return undefined;
    // A call that reports progress needs no approval, and the SDK shows progress only from `execute`.
    const answer = await Promise.race([this.#feedOf(id).reported(), step.answer(id)]);
    if (!answer) return undefined;
    const { approval, result } = answer;
    // The SDK does not execute the calls of a response that ended badly, and would leave them without results.
    if (step.ending !== "calls") return { type: "denied", reason: result };
    return approval && "user-approval";
  }

  /** Repairs nothing: it only puts the gateway's feedback in place of the SDK's, which quotes the arguments. */
  async reword(toolCall: CallPart, error: Error): Promise<CallPart | null> {
    const { toolCallId: id, toolName: name, input } = toolCall;
    const call = this.#step?.calls.get(id);
    if (this.#link.host.findTool(name)) {
      this.#unparsed.set(id, input);
      return { ...toolCall, input: "{}" };
    }
    if (call && this.#step) {
      const { result } = await this.#step.answerAlone(call);
      Object.assign(error, { message: result, toString: () => result });
    }
    return null;
  }

  /** A task that has stopped gets one more step, without tools, for the model's last word. */
  isOver(steps: number): boolean {
    const { signal, budget } = this.#link.host.info;
    if (signal?.aborted || steps > budget.turns + 1) return true;
    return this.#step ? this.#step.isLast : this.#link.task.stop !== undefined;
  }

  /** A history that was stored as UI messages has only the whole output. */
  async #textOf(name: string, output: Json): Promise<string> {
    return isProgress(output) ? INTERRUPTED : resultText(await this.#link.host.cutOutput(name, output));
  }

  #feedOf(id: string): ProgressFeed {
    const feed = this.#feeds.get(id) ?? new ProgressFeed();
    this.#feeds.set(id, feed);
    return feed;
  }

  async #execute(
    id: string,
    name: string,
    input: unknown,
    signal: AbortSignal | undefined,
  ): Promise<CallResult> {
    const step = this.#step;
    const { onCall, onProgress } = this.#link;
    const taken = step?.calls.get(id);
    const sent = this.#unparsed.get(id) ?? (typeof input === "string" ? JSON.stringify(input) : input);
    this.#unparsed.delete(id);
    const answer = await (step && taken
      ? step.answerAlone(taken)
      : this.#link.host.call({ id, name, arguments: sent }, { signal, onCall, onProgress }));
    this.#results.set(id, answer);
    this.#feeds.delete(id);
    return answer;
  }
}

/** A `toolApproval` function overrides every tool's `needsApproval`, which must hold for the application's own. */
async function ownApproval({
  toolCall,
  tools,
  toolsContext,
  messages,
}: ApprovalQuestion): Promise<ToolApprovalStatus> {
  const { toolCallId, toolName, input } = toolCall;
  const rule = tools?.[toolName]?.needsApproval;
  const context = (toolsContext as Record<string, unknown> | undefined)?.[toolName];
  const needed =
    typeof rule === "function" ? await rule(input as never, { toolCallId, messages, context }) : rule;
  return needed ? "user-approval" : undefined;
}
