import { randomUUID } from "node:crypto";
import { isBackendError } from "../../core/backend-error.js";
import { isError } from "../../core/built-ins.js";
import { callKey } from "../../ledger/keys.js";
import { isUnsettled } from "../../ledger/records.js";
import type { Transaction } from "../../ledger/transaction.js";
import { recordResend } from "../../ledger/transitions.js";
import { ABORTED, EXECUTION_FAILED } from "../api/failures.js";
import { callExecutor, declaredFailure } from "../executor/execute.js";
import type { Abandoned, Exit } from "../executor/invoke.js";
import { prepareRetry } from "../executor/retry.js";
import { type Answer, refusal, storedRefusal } from "../state/answer.js";
import { describeError, originOf, reportError } from "../state/call.js";
import type { ClearedWrite } from "../state/decision.js";
import { confirmSlowClaim, extendLease, keepLeaseUntil, leaseOf, recordOf } from "./lease.js";
import { saveOutcome, saveUnknown, withdrawClaim } from "./outcome.js";
import { freshSuccess, successOf, unknownOutcome } from "./results.js";

/** Runs a write that this process has claimed, with its retries, and records how it ends. */
export async function runWrite(first: ClearedWrite, transaction: Transaction): Promise<Answer> {
  const { call, write } = first;
  const obstacle =
    (await confirmSlowClaim(first, transaction)) ?? (call.turn.signal?.aborted ? ABORTED : undefined);
  if (obstacle) return withdrawClaim(first, obstacle);

  // After an unknown attempt, a resend that fails does not show that nothing was changed.
  let isUnknown = write.resend && first.claimed.attempt.resent === true;
  let timeoutStage: Answer["timeoutStage"];
  for (let cleared = first, retries = 0; ; retries++) {
    const { idempotencyKey } = cleared.claimed.attempt;
    // Each attempt gets its own copy of exactly what was checked.
    const exit = await callExecutor(call, "run", JSON.parse(write.inputText), () => idempotencyKey);
    if (exit.how === "returned")
      return { retries, timeoutStage, ...(await succeed(cleared, exit, transaction)) };
    if (exit.how === "timeout") timeoutStage = "run";
    isUnknown ||= exit.how !== "failed";
    if (isUnknown) await saveUnknown(cleared, !("late" in exit), causeOf(cleared, exit));
    if ("late" in exit) void recordLateExit(cleared, exit.late);

    const next = await claimRetry(cleared, transaction, exit, retries, isUnknown);
    if (!next) {
      const answer =
        exit.how === "failed" && !isUnknown ? await fail(cleared, exit, transaction) : giveUp(cleared, exit);
      return { ...answer, retries, timeoutStage };
    }
    if (exit.how === "threw") reportError(call, exit.error, "run");
    cleared = next;
  }
}

/** `transaction` is absent for a result that comes after the caller has been answered. */
async function succeed(
  cleared: ClearedWrite,
  { value, attachments }: Exit & { how: "returned" },
  transaction?: Transaction,
): Promise<Answer> {
  const { call } = cleared;
  const success = successOf(call, value, attachments);
  const cancelled = call.turn.signal?.aborted || undefined;
  await saveOutcome(cleared, { cancelled, ...success.outcome }, transaction);
  return {
    reportsOn: cleared.claimed.attempt.resent && cleared.claimed.id,
    ...freshSuccess(call, success, value),
  };
}

async function fail(
  cleared: ClearedWrite,
  exit: Exit & { how: "failed" },
  transaction?: Transaction,
): Promise<Answer> {
  const { call, write, claimed } = cleared;
  const answer = refusal(declaredFailure(call, exit, "run") ?? EXECUTION_FAILED, "failed");
  const isOvertaken = await saveOutcome(
    cleared,
    { state: "failed", refusal: storedRefusal(answer) },
    transaction,
  );
  // Another delivery has sent it again, and that attempt may succeed.
  return isOvertaken && write.resend ? unknownOutcome(call, claimed.id, true) : answer;
}

/** For the operator. An exception's own text may hold a secret. */
function causeOf({ call }: ClearedWrite, exit: Exit | Abandoned): string | undefined {
  if (exit.how === "timeout") return `It did not end within its timeout of ${call.tool.policy.timeoutMs} ms.`;
  if (exit.how === "aborted") return "It was cancelled while it ran.";
  if (exit.how !== "threw") return undefined;
  const { error } = exit;
  if (isBackendError(error)) return error.message;
  return `Its executor threw ${isError(error) ? error.constructor.name : `a ${typeof error}`}.`;
}

function giveUp({ call, write, claimed }: ClearedWrite, exit: Exit | Abandoned): Answer {
  const toSettle = write.class === "repeatable_write" ? undefined : claimed.id;
  if (exit.how === "timeout" && toSettle)
    call.session.services.listeners.reportTimeout(originOf(call, "run", toSettle));
  const details =
    exit.how === "threw" ? (describeError(call, exit.error, "run", toSettle) ?? exit.detail) : undefined;
  return unknownOutcome(call, claimed.id, true, details);
}

/** The claim under which to try again, if the contract, the budget and the ledger allow it. */
async function claimRetry(
  cleared: ClearedWrite,
  transaction: Transaction,
  exit: Exit | Abandoned,
  retries: number,
  isUnknown: boolean,
): Promise<ClearedWrite | undefined> {
  let { claimed } = cleared;
  const renew = (): boolean => {
    const record = recordOf(cleared, transaction);
    if (!record || !isUnsettled(record) || record.attempt.token !== cleared.claimed.attempt.token)
      return false;
    if (!isUnknown) return extendLease(cleared, transaction, leaseOf(cleared));
    const leaseUntil = transaction.now + leaseOf(cleared);
    claimed = recordResend(transaction, record, { ...record.attempt, token: randomUUID(), leaseUntil });
    return true;
  };
  const granted = await prepareRetry(cleared.call, transaction, exit, retries, {
    key: callKey(claimed.id),
    renew,
  });
  return granted ? { ...cleared, claimed } : undefined;
}

/** Records how an executor ends that has outrun its timeout. */
async function recordLateExit(cleared: ClearedWrite, late: Promise<Exit>): Promise<void> {
  const exit = await keepLeaseUntil(cleared, late);
  if (exit.how === "returned") await succeed(cleared, exit);
  else if (exit.how === "failed") await fail(cleared, exit);
  else {
    reportError(cleared.call, exit.error, "run");
    await saveUnknown(cleared, true, `After its timeout: ${causeOf(cleared, exit)}`);
  }
}
