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
  declare readonly signal: AbortSignal;
  declare readonly idempotencyKey: string;
  readonly #invocation: Invocation;
  readonly #key: () => string;
  readonly #call: CallWithTool;
  readonly #isRun: boolean;

  constructor(call: CallWithTool, isRun: boolean, ids: CallIds, invocation: Invocation, key: () => string) {
    this.principal = call.session.principal;
    this.context = call.session.context;
    this.conversationId = ids.conversation;
    this.taskId = ids.task;
    this.callId = ids.callId;
    this.#invocation = invocation;
    this.#key = key;
    this.#call = call;
    this.#isRun = isRun;
    Object.defineProperty(this, "signal", CallContext.#SIGNAL);
    Object.defineProperty(this, "idempotencyKey", CallContext.#KEY);
  }

  // Fields, not assignments in the constructor: V8 takes a function that is assigned to a property for long-lived,
  // and would keep the whole call in memory with it until a full collection.
  readonly fail: ExecutorContext["fail"] = (code, details, options) =>
    this.#invocation.fail(code, details, options);

  readonly attach: ExecutorContext["attach"] = (attachment) => {
    const { tool, session } = this.#call;
    this.#invocation.attachments ??= new Attachments(
      tool.policy.attachments ?? [],
      session.services.limits.attachmentBytes,
    );
    this.#invocation.attachments.add(attachment);
  };

  readonly progress: ExecutorContext["progress"] = (progress) => {
    if (this.#isRun && !this.#invocation.isOver) reportProgress(this.#call, progress);
  };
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
