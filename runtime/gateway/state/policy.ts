import type { Write } from "../../ledger/decide.js";
import type { Caller } from "../api/host.js";
import type { Limits } from "../api/index.js";

const DAY_MS = 24 * 60 * 60_000;

/** All that differs between a task's calls and calls without a task, as MCP makes them. */
export interface SessionPolicy extends Pick<Write, "confirmer" | "windowMs"> {
  /** Whether the ledger keeps a task, with its pins, budget and stop. */
  readonly keepsTask: boolean;
  /** Whether the caller has said where the task, and the conversation, begin and end. */
  readonly knowsTask: boolean;
  readonly knowsConversation: boolean;
  /** Who decides approvals: the adapter or the application, or only the application. `nobody`: the caller would, but cannot be asked. */
  readonly approver: "anyone" | "application" | "nobody";
  /** For how long a result meets an `x-from` or a `dependsOn`. Undefined: for as long as its conversation lasts. */
  readonly memoryMs: number | undefined;
}

export function taskPolicy({ duplicateWindowMs }: Limits): SessionPolicy {
  return {
    keepsTask: true,
    knowsTask: true,
    knowsConversation: true,
    confirmer: "model",
    approver: "anyone",
    windowMs: duplicateWindowMs,
    memoryMs: undefined,
  };
}

export function tasklessPolicy(
  limits: Limits,
  { task, conversation, canAsk, approver, duplicateWindowMs }: Caller,
): SessionPolicy {
  return {
    keepsTask: false,
    knowsTask: task !== undefined,
    knowsConversation: conversation !== undefined,
    confirmer: canAsk ? "user" : "nobody",
    approver: approver !== "caller" ? "application" : canAsk ? "anyone" : "nobody",
    windowMs: duplicateWindowMs ?? limits.duplicateWindowMs,
    memoryMs: conversation === undefined ? DAY_MS : undefined,
  };
}
