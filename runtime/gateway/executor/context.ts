import type { ExecutorContext, Principal } from "../../core/executor.js";
import type { Session } from "../state/session.js";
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
  declare readonly signal: AbortSignal;
  declare readonly idempotencyKey: string;
  readonly #invocation: Invocation;
  readonly #key: () => string;

  constructor(session: Session, ids: CallIds, invocation: Invocation, key: () => string) {
    this.principal = session.principal;
    this.context = session.context;
    this.conversationId = ids.conversation;
    this.taskId = ids.task;
    this.callId = ids.callId;
    this.fail = (code, details, options): never => invocation.fail(code, details, options);
    this.#invocation = invocation;
    this.#key = key;
    Object.defineProperty(this, "signal", CallContext.#SIGNAL);
    Object.defineProperty(this, "idempotencyKey", CallContext.#KEY);
  }
}
