import { setTimeout as sleep } from "node:timers/promises";
import { isBackendError } from "../../core/backend-error.js";
import { isRetried } from "../../core/contract.js";
import type { Transaction } from "../../ledger/transaction.js";
import { canSpend, spend } from "../state/budget.js";
import { reportError, type ValidCall } from "../state/call.js";
import { changeTask, isDisabled, isOverdue, taskIn } from "../state/session.js";
import type { Abandoned, Exit } from "./invoke.js";

const LONGEST_BACKOFF_MS = 10_000;

/** A write's part in the commit that pays for its retry. `renew` calls the retry off by returning false. */
export interface Lease {
  readonly key: string;
  renew(): boolean;
}

/** If the exit calls for another attempt and nothing forbids it: pauses, pays for it, and returns true. */
export async function prepareRetry(
  call: ValidCall,
  transaction: Transaction,
  exit: Exit | Abandoned,
  retries: number,
  lease?: Lease,
): Promise<boolean> {
  const { session, turn, tool } = call;
  const { budget } = session;
  if (retries + 1 >= tool.policy.attempts || !isWorthRetrying(call, exit)) return false;
  if (!canSpend(taskIn(session, transaction), budget)) return false;

  const backoffMs = Math.min(session.services.limits.backoffMs * 2 ** retries, LONGEST_BACKOFF_MS);
  const retryAfterMs = retryAfterOf(exit) ?? 0;
  // A longer wait is the model's or the user's to decide on.
  if (retryAfterMs > Math.max(LONGEST_BACKOFF_MS, tool.policy.timeoutMs)) return false;
  try {
    await sleep(Math.max(retryAfterMs, backoffMs * (0.5 + Math.random() / 2)), undefined, {
      signal: turn.signal,
    });
    transaction.reset();
    return await transaction.run(lease ? [...session.commonKeys, lease.key] : session.commonKeys, () => {
      const task = taskIn(session, transaction);
      const paid = spend(task, budget);
      if (!paid || task.stop || isOverdue(session, task, transaction.now)) return false;
      if (isDisabled(session, transaction, tool.name) || lease?.renew() === false) return false;
      changeTask(session, transaction, () => paid);
      return true;
    });
  } catch (error) {
    if (!turn.signal?.aborted) reportError(call, error, "ledger");
    return false;
  }
}

function retryAfterOf(exit: Exit | Abandoned): number | undefined {
  if (exit.how === "failed") return exit.retryAfterMs;
  return exit.how === "threw" && isBackendError(exit.error) ? exit.error.retryAfterMs : undefined;
}

function isWorthRetrying({ tool: { policy, writes } }: ValidCall, exit: Exit | Abandoned): boolean {
  if (!isRetried(policy.idempotency)) return false;
  const { resend = false } = policy.idempotency;
  if (exit.how === "threw" && exit.retry !== undefined) return exit.retry;
  if (exit.how !== "failed") return resend || (exit.how === "timeout" && !writes);
  const error = exit.backendError ?? policy.errors.find(({ code }) => code === exit.code);
  return error?.kind === "TEMPORARY_UNAVAILABLE" && !error.stop;
}
