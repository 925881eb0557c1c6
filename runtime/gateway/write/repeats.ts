import { type Doubt, decide, isSame, type Resend, type Run, type Withhold } from "../../ledger/decide.js";
import type { ClaimedCall } from "../../ledger/records.js";
import { markReported, recordReplay } from "../../ledger/transitions.js";
import {
  ABORTED,
  alreadyDone,
  confirmRepeat,
  conflict,
  type Failure,
  repeatOfError,
} from "../api/failures.js";
import { refusal } from "../state/answer.js";
import { canSpend } from "../state/budget.js";
import { type Delivery, type DescribedWrite, recordFor, type ValidCall } from "../state/call.js";
import { type Decision, refuse } from "../state/decision.js";
import { changeTask, taskIn } from "../state/session.js";
import { idempotencyKeyOf } from "../tools/catalogue.js";
import { readConfirmations, withDoubt } from "./confirmation.js";
import { doneMeanwhile, loadHistory } from "./history.js";
import type { Recovery } from "./recovery.js";
import { showStored, storedSuccess } from "./results.js";

/** Asks `decide` whether a write may run, and carries out any other verdict. */
export async function checkRepeat(
  call: ValidCall,
  write: DescribedWrite,
  delivery: Delivery,
  recovery: Recovery,
  needsApproval: boolean,
): Promise<Decision | Run | Resend> {
  const { session } = call;
  const { transaction } = delivery;
  const records = await loadHistory(call, write, transaction);
  const verdict = decide(write, {
    newKey: idempotencyKeyOf(call.tool, delivery.id()),
    needsApproval,
    mayResend: canSpend(taskIn(session, transaction), session.budget),
    ...records,
    doneMeanwhile: doneMeanwhile(records, delivery.record),
    ...readConfirmations(call, write, delivery),
    ...recovery.progress(records),
  });
  if (verdict.do === "run" || verdict.do === "resend") return verdict;
  const earlier = verdict.call;
  // It stopped waiting early, so it has not found the earlier write to be unknown.
  if (verdict.do === "block" && call.turn.signal?.aborted) return refuse(ABORTED);
  if (verdict.do === "wait") return recovery.wait(earlier);
  if (verdict.do === "reconcile") return recovery.reconcile(earlier);
  if (verdict.do === "block") return { do: "refuse", answer: recovery.giveUp(earlier) };

  for (const cause of verdict.do === "doubt" ? verdict.causes : [earlier])
    noteReported(call, write, delivery, verdict, cause);
  if (verdict.do === "replay") {
    recordReplay(transaction, recordFor(call, delivery), earlier);
    return { do: "answer", answer: { ...storedSuccess(call, earlier, "duplicate"), reportsOn: earlier.id } };
  }
  if (verdict.do === "doubt" && verdict.mayConfirm)
    changeTask(session, transaction, (task) => withDoubt(task, call, write, verdict));
  const { shown, newestOutput } = showStored(call, earlier.output, false) ?? {};
  const reportsOn = earlier.state === "succeeded" ? earlier.id : undefined;
  return {
    do: "refuse",
    answer: { ...refusal(failureOf(call, write, verdict, shown)), newestOutput, reportsOn },
  };
}

/** A success that came late, or whose caller had gone, holds back other calls only until one is told of it. */
function noteReported(
  { session, turn }: ValidCall,
  write: DescribedWrite,
  { transaction }: Delivery,
  verdict: Withhold | Doubt,
  earlier: ClaimedCall,
): void {
  if (!(earlier.untold || earlier.cancelled) || turn.signal?.aborted) return;
  const { attempt } = earlier;
  if (verdict.do === "doubt" || (verdict.do === "already-done" && write.confirmer !== "model")) {
    markReported(transaction, earlier, { toldTo: earlier.untold && write.ownDigests });
    return;
  }
  // It may belong to another task. From now on it counts as this one's action too.
  const action = write.keyed && attempt.identity === write.identity ? write.action : undefined;
  if (action) transaction.put("action", action, session.keys.owner, { call: earlier.id });
  const actions = attempt.actions && action ? [...new Set([...attempt.actions, action])] : attempt.actions;
  markReported(transaction, earlier, {
    attempt: { ...attempt, actions },
    ...(earlier.untold && { settledAt: transaction.now }),
  });
}

function failureOf(
  call: ValidCall,
  write: DescribedWrite,
  verdict: Withhold | Doubt,
  earlierResult: Parameters<typeof conflict>[0],
): Failure {
  if (verdict.do === "conflict") return conflict(earlierResult, call.fingerprint());
  const earlier = describeEarlier(write, verdict.call);
  if (verdict.do === "doubt") {
    // While it can be confirmed, meeting the doubt again is not the model repeating a mistake.
    return confirmRepeat(
      earlier,
      earlierResult,
      verdict.mayConfirm,
      verdict.mayConfirm ? call.turn.id() : call.fingerprint(),
    );
  }
  if (verdict.call.state === "failed") return repeatOfError(earlier, write.windowMs);
  const isForGood = write.keyed && verdict.call.attempt.identity === write.identity && !verdict.call.untold;
  return alreadyDone(
    earlier,
    earlierResult,
    isForGood ? "never" : write.confirmer === "model" ? "now" : write.windowMs,
  );
}

/** What was done and when, for the model or for the user who is asked. */
export function describeEarlier(write: DescribedWrite, earlier: ClaimedCall): string {
  const { state, resolved, settledAt, createdAt } = earlier;
  const which = isSame(write, earlier) ? "The same call" : "An earlier call to this tool";
  const time = new Date(settledAt ?? createdAt).toISOString();
  if (state === "failed") return `${which} reported an error at ${time}, but may have taken effect.`;
  if (state !== "succeeded")
    return `${which}, at ${time}, may have taken effect, and that is still not known.`;
  return resolved
    ? `${which}, whose outcome was unknown, was found at ${time} to have succeeded.`
    : `${which} succeeded at ${time}.`;
}
