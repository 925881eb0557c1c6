import { callKey } from "../../ledger/keys.js";
import { type ClaimedCall, isClaimed } from "../../ledger/records.js";
import { SWITCHES_KEY } from "../../ledger/switches.js";
import { Transaction } from "../../ledger/transaction.js";
import { renewLease } from "../../ledger/transitions.js";
import { type Failure, NOT_CARRIED_OUT, TOOL_DISABLED } from "../api/failures.js";
import { reportError } from "../state/call.js";
import type { ClearedWrite } from "../state/decision.js";
import { isDisabled } from "../state/session.js";

// While a write's lease runs, nobody may conclude that it has failed.

/** An executor that has not come back this long after its timeout is taken to be stuck for good. */
const LONGEST_OVERRUN_MS = 60 * 60_000;
/** The kill switch takes hold within this time. */
const SWITCH_STALE_AFTER_MS = 1000;

export function leaseOf({ call }: ClearedWrite): number {
  return call.tool.policy.timeoutMs + call.session.services.limits.leaseMs;
}

/** The claimed record as it is now. */
export function recordOf({ claimed }: ClearedWrite, transaction: Transaction): ClaimedCall | undefined {
  const record = transaction.getCall(claimed.id);
  return isClaimed(record) ? record : undefined;
}

/** False if the attempt has ended or been settled meanwhile. */
export function extendLease(cleared: ClearedWrite, transaction: Transaction, forMs: number): boolean {
  const record = recordOf(cleared, transaction);
  return record !== undefined && renewLease(transaction, record, forMs);
}

/** Renews a claim that was slow to come back, until it is fresh. Returns why the write must not start, if it must not. */
export async function confirmSlowClaim(
  cleared: ClearedWrite,
  transaction: Transaction,
): Promise<Failure | undefined> {
  const { session, tool } = cleared.call;
  const { leaseMs } = session.services.limits;
  let delayMs = performance.now() - cleared.readAt;
  if (delayMs <= Math.min(leaseMs / 2, SWITCH_STALE_AFTER_MS)) return undefined;
  for (;;) {
    const since = performance.now();
    transaction.reset();
    // The lease allows for this renewal to be as slow as the claim was.
    const renew = (): boolean => extendLease(cleared, transaction, delayMs + leaseOf(cleared));
    if (!(await transaction.run([callKey(cleared.claimed.id), SWITCHES_KEY], renew).catch(() => false)))
      return NOT_CARRIED_OUT;
    if (isDisabled(session, transaction, tool.name)) return TOOL_DISABLED;
    const tookMs = performance.now() - since;
    if (tookMs <= delayMs + leaseMs / 2) return undefined;
    delayMs = 2 * tookMs;
  }
}

/** Keeps the lease of an executor that has outrun its timeout. */
export async function keepLeaseUntil<T>(cleared: ClearedWrite, end: Promise<T>): Promise<T> {
  const { services } = cleared.call.session;
  const { leaseMs } = services.limits;
  const giveUpAt = performance.now() + LONGEST_OVERRUN_MS;
  const renew = (): void => {
    if (services.closed || performance.now() > giveUpAt) {
      clearInterval(timer);
      return;
    }
    const transaction = new Transaction(services.ledger);
    transaction
      .run([callKey(cleared.claimed.id)], () => extendLease(cleared, transaction, leaseMs))
      .then(
        (unsettled) => unsettled || clearInterval(timer),
        (error) => reportError(cleared.call, error, "ledger"),
      );
  };
  const timer = setInterval(renew, Math.min(leaseMs / 4, 60_000));
  timer.unref?.();
  return end.finally(() => clearInterval(timer));
}
