import { callKey } from "../../ledger/keys.js";
import { type ClaimedCall, isClaimed, isUnsettled } from "../../ledger/records.js";
import { disabledIn, SWITCHES_KEY } from "../../ledger/switches.js";
import { Transaction } from "../../ledger/transaction.js";
import { markUnknown, type Outcome, recordOutcome, renewLease } from "../../ledger/transitions.js";
import { ABORTED, EXECUTION_FAILED, type Failure, NOT_CARRIED_OUT, TOOL_DISABLED } from "../api/failures.js";
import { callExecutor, checkOutput, declaredFailure } from "../executor/execute.js";
import type { Exit } from "../executor/invoke.js";
import { prepareRetry } from "../executor/retry.js";
import { type Answer, refusal, storedRefusal } from "../state/answer.js";
import { reportError } from "../state/call.js";
import type { ClearedWrite } from "../state/decision.js";
import { changeConversation, conversationIn } from "../state/session.js";
import { announceSettled } from "./recovery.js";
import { succeeded, unknownOutcome } from "./results.js";

/** An executor that has not come back this long after its timeout is taken to be stuck for good. */
const LONGEST_OVERRUN_MS = 60 * 60_000;
/** The kill switch takes hold within this time. */
const SWITCH_STALE_AFTER_MS = 1000;

/** Runs a write that this process has claimed, and records how it ends. */
export async function runWrite(cleared: ClearedWrite, transaction: Transaction): Promise<Answer> {
  const { call, claimed } = cleared;
  const { leaseMs } = call.session.services.limits;
  const claimMs = performance.now() - cleared.readAt;
  const isSlow = claimMs > Math.min(leaseMs / 2, SWITCH_STALE_AFTER_MS);
  const obstacle =
    (isSlow && (await confirm(cleared, transaction, claimMs))) || (call.turn.signal?.aborted && ABORTED);
  if (obstacle) return withdrawClaim(cleared, obstacle);

  const lease = {
    key: callKey(claimed.id),
    renew: () => extend(cleared, transaction, call.tool.policy.timeoutMs + leaseMs),
  };
  for (let retries = 0; ; retries++) {
    // Each attempt gets its own copy of exactly what was recorded.
    const input = JSON.parse(claimed.input?.text ?? "");
    const exit = await callExecutor(call, "run", input, () => claimed.attempt.idempotencyKey);
    if (exit.how === "failed" && (await prepareRetry(call, transaction, exit, retries, lease))) continue;
    if (!("late" in exit)) return { ...(await conclude(cleared, exit, transaction, false)), retries };
    await saveUnknown(cleared, false);
    void outlast(cleared, exit.late);
    return { ...unknownOutcome(call, claimed.id, true), retries, timeoutStage: "run" };
  }
}

/** Frees a claim whose executor was never started, or that may have been committed unawares. */
export async function withdrawClaim(cleared: ClearedWrite, failure: Failure): Promise<Answer> {
  const answer = refusal(failure);
  const transaction = new Transaction(cleared.call.session.services.ledger);
  await saveOutcome(cleared, { state: "failed", refusal: storedRefusal(answer) }, transaction, true);
  return answer;
}

/** Renews a claim that was slow to come back, allowing `delayMs` for the renewal to come back in turn. */
async function confirm(
  cleared: ClearedWrite,
  transaction: Transaction,
  delayMs: number,
): Promise<Failure | undefined> {
  const { session, tool } = cleared.call;
  const { leaseMs } = session.services.limits;
  const since = performance.now();
  transaction.reset();
  const renew = (): boolean => extend(cleared, transaction, delayMs + tool.policy.timeoutMs + leaseMs);
  if (!(await transaction.run([callKey(cleared.claimed.id), SWITCHES_KEY], renew).catch(() => false)))
    return NOT_CARRIED_OUT;
  if (disabledIn(transaction).includes(tool.name)) return TOOL_DISABLED;
  const tookMs = performance.now() - since;
  return tookMs > delayMs + leaseMs / 2 ? confirm(cleared, transaction, 2 * tookMs) : undefined;
}

async function conclude(
  cleared: ClearedWrite,
  exit: Exit,
  transaction: Transaction,
  late: boolean,
): Promise<Answer> {
  const { call, claimed } = cleared;
  if (exit.how === "threw") {
    reportError(call, exit.error, "run");
    await saveUnknown(cleared, true);
    return unknownOutcome(call, claimed.id, true);
  }
  if (exit.how === "failed") {
    const answer = refusal(declaredFailure(call, exit, "run") ?? EXECUTION_FAILED, "failed");
    await saveOutcome(cleared, { state: "failed", refusal: storedRefusal(answer) }, transaction, late);
    return answer;
  }
  const checked = checkOutput(call, exit.value);
  const output =
    "failure" in checked ? undefined : { version: call.tool.newest.contract.version, text: checked.text };
  await saveOutcome(cleared, { state: "succeeded", output }, transaction, late);
  return {
    ...succeeded(call, output, false),
    withheld: "failure" in checked ? checked.failure.code : undefined,
  };
}

/** Keeps the lease of an executor that has outrun its timeout, and records how it ends. */
async function outlast(cleared: ClearedWrite, late: Promise<Exit>): Promise<void> {
  const { services } = cleared.call.session;
  const { leaseMs } = services.limits;
  const giveUpAt = performance.now() + LONGEST_OVERRUN_MS;
  const timer = setInterval(
    () => {
      if (services.closed || performance.now() > giveUpAt) return clearInterval(timer);
      const transaction = new Transaction(services.ledger);
      transaction
        .run([callKey(cleared.claimed.id)], () => extend(cleared, transaction, leaseMs))
        .then(
          (unsettled) => unsettled || clearInterval(timer),
          (error) => reportError(cleared.call, error, "ledger"),
        );
    },
    Math.min(leaseMs / 4, 60_000),
  ).unref();
  const exit = await late;
  clearInterval(timer);
  await conclude(cleared, exit, new Transaction(services.ledger), true);
}

function ownRecord({ claimed }: ClearedWrite, transaction: Transaction): ClaimedCall | undefined {
  const record = transaction.getCall(claimed.id);
  return isClaimed(record) && record.attempt.token === claimed.attempt.token ? record : undefined;
}

/** False if the attempt has ended or been settled meanwhile. */
function extend(cleared: ClearedWrite, transaction: Transaction, forMs: number): boolean {
  const record = ownRecord(cleared, transaction);
  return record !== undefined && renewLease(transaction, record, forMs);
}

function saveUnknown(cleared: ClearedWrite, ended: boolean): Promise<void> {
  const { services } = cleared.call.session;
  return services.save(() => {
    const transaction = new Transaction(services.ledger);
    return transaction.run([callKey(cleared.claimed.id)], () => {
      const record = ownRecord(cleared, transaction);
      if (!record || !isUnsettled(record)) return;
      const isOver = ended || record.attempt.leaseUntil === 0;
      markUnknown(transaction, record, isOver ? 0 : transaction.now + services.limits.leaseMs);
    });
  });
}

/** `late`: the caller has gone, or is told something other than this outcome. */
function saveOutcome(
  cleared: ClearedWrite,
  outcome: Outcome,
  first: Transaction,
  late: boolean,
): Promise<void> {
  const { call, claimed } = cleared;
  const { session } = call;
  // Only a commit that changes the conversation notices that it is out of date. Otherwise it is read again.
  if (claimed.attempt.lane === undefined && conversationIn(session, first).succeeded.includes(claimed.tool))
    first.reset();
  let unused: Transaction | undefined = first;
  return session.services.save(async () => {
    const transaction = unused ?? new Transaction(session.services.ledger);
    unused = undefined;
    const resolved = await transaction.run([callKey(claimed.id), ...session.commonKeys], async () => {
      const record = ownRecord(cleared, transaction);
      if (record?.resolved?.through === "rerun" && outcome.state === "succeeded") {
        // It has landed after its rerun, and so may have undone a later write.
        changeConversation(session, transaction, (conversation) => ({
          ...conversation,
          lastWrite: undefined,
        }));
      }
      if (!record || record.state === "succeeded" || record.state === outcome.state) return false;
      if (record.state === "failed" && call.write) {
        // A success overrules a finding of failure, and takes the action back from any rerun.
        await transaction.load([call.write.action]);
        transaction.put("action", call.write.action, session.keys.owner, { call: record.id });
      }
      const wasUnknown = late || record.state !== "executing";
      await recordOutcome(transaction, record, outcome, wasUnknown ? { through: "late_result" } : undefined);
      return record.state !== "executing";
    });
    if (resolved) announceSettled(session, claimed, outcome.state, "late_result");
  });
}
