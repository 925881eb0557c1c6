import type { ModelMessage, ToolApprovalStatus } from "ai";
import { INTERRUPTED } from "../frameworks/calls.js";
import type { CallProgress, CallResult, Json } from "../gateway/api/index.js";
import { resultText } from "../gateway/api/showing.js";
import type { TaskHost } from "../gateway/host.js";
import { admit, respondedTo, resume, withUnansweredDeclined } from "./history.js";
import { releasing, watched } from "./model.js";
import { isProgress, ProgressFeed } from "./progress.js";
import { outputOf } from "./results.js";
import type { Round } from "./round.js";
import type { Link, Step } from "./step.js";
import type { AiTools, AiToolsOptions, ApprovalQuestion, CallPart } from "./types.js";

/**
 * The hooks of the SDK's loop. A response is checked, and its approvals are asked for, as it leaves the model;
 * an executor runs only in `execute`. Where the application has replaced `prepareStep`, each call stands alone.
 */
export class Loop {
  readonly #link: Link;
  readonly #prepareStep: AiToolsOptions["prepareStep"];
  #step: Step | undefined;
  /** The turn that was taken up from a history. Either of two hooks may be the first to see that. */
  #resumed: { from: ModelMessage | undefined; round: Promise<Round | undefined> } | undefined;
  #resumedRound: Round | undefined;
  #modelSteps = 0;
  /** By call id: arguments that the SDK could not parse. */
  readonly #unparsed = new Map<string, string>();
  /** By call id: the gateway's answer, and its output as it was before any wrapper had it. */
  readonly #answers = new Map<string, { answer: CallResult; json: string }>();
  readonly #feeds = new Map<string, ProgressFeed>();

  constructor(task: Link["task"], host: TaskHost, options: AiToolsOptions) {
    const { approver, onCall } = options;
    const onProgress = (progress: CallProgress): unknown => {
      this.#feeds.get(progress.id)?.push(progress);
      return options.onProgress?.(progress);
    };
    this.#link = { task, host, approver, onCall, onProgress, usedIds: new Set(), told: new Map() };
    this.#prepareStep = options.prepareStep;
  }

  get #round(): Round | undefined {
    return this.#step ? this.#step.round : this.#resumedRound;
  }

  async prepareStep(step: Parameters<AiTools["prepareStep"]>[0]): ReturnType<AiTools["prepareStep"]> {
    let { messages } = step;
    if (step.stepNumber === 0) {
      await this.#resume(step.initialMessages);
      this.#resumed = undefined;
      this.#modelSteps = 0;
      messages = await withUnansweredDeclined(this.#link, messages);
    }
    const round = this.#round;
    // What the application has chosen for a model's steps must not hide calls that were made already.
    if (round?.holdsCalls) {
      const activeTools = [...round.calls.values()].map(({ toolName }) => toolName);
      return { messages, model: releasing(step.model, round), ...{ activeTools, toolChoice: "auto" } };
    }
    await round?.turn.end();
    this.#modelSteps++;
    const own = await this.#prepareStep?.({ ...step, messages } as Parameters<
      NonNullable<AiToolsOptions["prepareStep"]>
    >[0]);
    const model = watched(own?.model ?? step.model, this.#link, (next) => {
      this.#step = next;
    });
    return { ...own, messages: own?.messages ?? messages, model };
  }

  async toolApproval(question: ApprovalQuestion): Promise<ToolApprovalStatus> {
    const { toolCallId: id, toolName: name, input } = question.toolCall;
    if (this.#link.host.findTool(name)) {
      if (respondedTo(question.messages).some(({ call }) => call.id === id)) {
        await this.#resume(question.messages);
        return admit(this.#link, { id, name, arguments: input }, () => needsOwnApproval(question));
      }
      const round = this.#round;
      // The SDK does not execute the calls of a response that ended badly, and would leave them without results.
      if (round?.calls.has(id) && !round.mayRun)
        return { type: "denied", reason: await refusalOf(round, id) };
      if (round?.needsApproval(id)) return "user-approval";
    }
    return (await needsOwnApproval(question)) ? "user-approval" : undefined;
  }

  /** Repairs nothing: it only puts the gateway's feedback in place of the SDK's, which quotes the arguments. */
  async reword(toolCall: CallPart, error: Error): Promise<CallPart | null> {
    const { toolCallId: id, toolName: name, input } = toolCall;
    const round = this.#round;
    if (this.#link.host.findTool(name)) {
      this.#unparsed.set(id, input);
      return { ...toolCall, input: "{}" };
    }
    if (round?.calls.has(id)) {
      const result = await refusalOf(round, id);
      Object.assign(error, { message: result, toString: () => result });
    }
    return null;
  }

  /** A task that has stopped gets one more step, without tools, for the model's last word. */
  isOver(steps: number): boolean {
    const { signal, budget } = this.#link.host.info;
    if (signal?.aborted) return true;
    if (this.#round?.holdsCalls) return false;
    if ((this.#step ? this.#modelSteps : steps) > budget.turns + 1) return true;
    return this.#step ? this.#step.isLast : !this.#resumedRound && this.#link.task.stop !== undefined;
  }

  execute(id: string, name: string, input: unknown, signal: AbortSignal | undefined): Promise<unknown> {
    const feed = new ProgressFeed();
    this.#feeds.set(id, feed);
    return feed.before(this.#run(id, name, input, signal).then(outputOf));
  }

  /** What the model gets of an output. A wrapper may have changed it, and a history of UI messages has nothing else. */
  async show(id: string, name: string, output: Json): Promise<Pick<CallResult, "result" | "attachments">> {
    const { answer, json } = this.#answers.get(id) ?? {};
    if (answer && json === JSON.stringify(output)) {
      if (answer.replayed) this.#link.told.set(id, answer.result);
      return answer;
    }
    const result = isProgress(output)
      ? INTERRUPTED
      : resultText(await this.#link.host.cutOutput(name, output));
    return { result, attachments: answer?.attachments };
  }

  async #run(id: string, name: string, input: unknown, signal: AbortSignal | undefined): Promise<CallResult> {
    const { host, onCall, onProgress } = this.#link;
    const round = this.#round;
    const unparsed = this.#unparsed.get(id);
    const sent = unparsed ?? (typeof input === "string" ? JSON.stringify(input) : input);
    const answer = await (round?.calls.get(id)?.toolName === name
      ? round.turn.runCall(id, { input: unparsed === undefined ? input : undefined, signal })
      : host.call({ id, name, arguments: sent }, { signal, onCall, onProgress }));
    this.#answers.set(id, { answer, json: JSON.stringify(answer.output) });
    this.#feeds.delete(id);
    return answer;
  }

  async #resume(messages: readonly ModelMessage[]): Promise<void> {
    const from = messages.at(-1);
    if (!this.#resumed || this.#resumed.from !== from)
      this.#resumed = { from, round: resume(this.#link, messages) };
    this.#resumedRound = await this.#resumed.round;
    this.#step = undefined;
  }
}

/** For a call that has failed its check, and so cannot run. */
async function refusalOf({ turn }: Round, id: string): Promise<string> {
  return (await turn.runCall(id)).result;
}

/** A `toolApproval` function overrides every tool's `needsApproval`, which must hold all the same. */
async function needsOwnApproval({
  toolCall,
  tools,
  toolsContext,
  messages,
}: ApprovalQuestion): Promise<boolean> {
  const { toolCallId, toolName, input } = toolCall;
  const rule = tools?.[toolName]?.needsApproval;
  const context = (toolsContext as Record<string, unknown> | undefined)?.[toolName];
  return Boolean(
    typeof rule === "function" ? await rule(input as never, { toolCallId, messages, context }) : rule,
  );
}
