import type { ExecutorContext, Principal, Progress } from "../../core/executor.js";
import { Attachments } from "../../results/attachments.js";
import type { CallWithTool } from "../state/call.js";
import type { Invocation } from "./invoke.js";

export interface CallIds {
  conversation: string;
  task: string;
  callId: string;
}

/** An executor's `ctx`. Most executors read neither the signal nor the key, so both are made on demand. */
export class CallContext implements ExecutorContext {
  // Getters of each object's own, so that `{ ...ctx }` keeps them. Sharing the functions keeps that cheap.
  static readonly #SIGNAL = {
    enumerable: true,
    get(this: CallContext): AbortSignal {
      return this.#invocation.controller.signal;
    },
  };
  static readonly #KEY = {
    enumerable: true,
    get(this: CallContext): string {
      return this.#key();
    },
  };

  readonly principal: Principal;
  readonly context: unknown;
  readonly conversationId: string;
  readonly taskId: string;
  readonly callId: string;
  readonly fail: ExecutorContext["fail"];
  readonly attach: ExecutorContext["attach"];
  readonly progress: ExecutorContext["progress"];
  declare readonly signal: AbortSignal;
  declare readonly idempotencyKey: string;
  readonly #invocation: Invocation;
  readonly #key: () => string;

  constructor(call: CallWithTool, isRun: boolean, ids: CallIds, invocation: Invocation, key: () => string) {
    const { session, tool } = call;
    this.principal = session.principal;
    this.context = session.context;
    this.conversationId = ids.conversation;
    this.taskId = ids.task;
    this.callId = ids.callId;
    this.fail = (code, details, options): never => invocation.fail(code, details, options);
    this.attach = (attachment): void => {
      invocation.attachments ??= new Attachments(
        tool.policy.attachments ?? [],
        session.services.limits.attachmentBytes,
      );
      invocation.attachments.add(attachment);
    };
    this.progress = (progress): void => {
      if (isRun && !invocation.isOver) reportProgress(call, progress);
    };
    this.#invocation = invocation;
    this.#key = key;
    Object.defineProperty(this, "signal", CallContext.#SIGNAL);
    Object.defineProperty(this, "idempotencyKey", CallContext.#KEY);
  }
}

/** Never throws, since in a write that would make the outcome unknown. */
function reportProgress({ session, turn, sent, tool }: CallWithTool, given: Progress): void {
  const { onProgress } = turn;
  if (!onProgress) return;
  session.services.listeners.notify("onProgress", () => {
    const { progress, total, message } = given;
    if (!Number.isFinite(progress)) throw new TypeError("ctx.progress needs { progress }, a finite number.");
    return onProgress({
      id: sent.id,
      tool: tool.name,
      progress,
      ...(Number.isFinite(total) && { total }),
      ...(typeof message === "string" && { message: message.toWellFormed() }),
    });
  });
}
