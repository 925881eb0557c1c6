import { HELD } from "../api/failures.js";
import { type Answer, refusal } from "../state/answer.js";
import type { CheckedCall, Delivery } from "../state/call.js";
import { AGAIN, type Decision, refuse } from "../state/decision.js";
import { withView } from "../state/turn.js";
import { runWrite } from "../write/attempt.js";
import { claimWrite } from "../write/claim.js";
import { checkRepeat } from "../write/repeats.js";
import { checkApproval, lapsedApproval } from "./approval.js";
import { checkChoices } from "./choices.js";
import { commitDecision, type Review } from "./commit.js";
import { checkGates } from "./gates.js";
import { checkPrerequisites } from "./prerequisites.js";
import { runRead } from "./read.js";
import { recordAnswer } from "./record.js";
import { answerRedelivery } from "./redelivery.js";

/** Takes a call that `check.ts` has checked to its answer. `onWrite` is told that a write will run. Never rejects. */
export async function answerCall(call: CheckedCall, onWrite: () => void): Promise<Answer> {
  const { decision, delivery } = await commitDecision(call, applyChecks);
  if (decision.do === "refuse") {
    // All of a turn's approvals are raised together.
    const isHeld = decision.answer.failure === HELD && !call.failure;
    return (isHeld && (await raiseApproval(call))) || decision.answer;
  }
  if (decision.do === "answer") return recordAnswer(call, delivery, decision.answer);
  if (decision.do === "read")
    return recordAnswer(call, delivery, await runRead(decision.call, delivery), decision.approval);
  onWrite();
  return recordAnswer(call, delivery, await runWrite(decision, delivery.transaction));
}

/** Asks for a call's approval now, if it passes the checks before that. Whatever else they find is left for later. */
export async function raiseApproval(given: CheckedCall): Promise<Answer | undefined> {
  const call = withView(given, { isAhead: true });
  const { decision } = await commitDecision(call, async (_, delivery, review) => {
    const found = await applyChecks(call, delivery, review);
    if (found.do === "again" || (found.do === "answer" && found.answer.approval)) return found;
    delivery.transaction.reset();
    return { do: "answer", answer: refusal(HELD) };
  });
  return decision.do === "answer" && decision.answer.approval ? decision.answer : undefined;
}

/** The checks of docs/reference/gateway.md, in order. If another process changes a record meanwhile, they run again. */
async function applyChecks(call: CheckedCall, delivery: Delivery, review: Review): Promise<Decision> {
  const { hooks, recovery } = review;
  const stored = await answerRedelivery(call, delivery, hooks, recovery);
  if (stored) return stored;
  if (call.turn.held && !call.turn.isAhead) return refuse(HELD);

  // 1 and 2. Protocol, parse and schema.
  if (call.failure) return refuse(call.failure);
  const notChosen = checkChoices(call);
  if (notChosen) return refuse(notChosen);
  const { write } = call;
  if (write && call.turn.forLaterWrites) return refuse(call.turn.forLaterWrites);

  // 3. Authorization.
  const permission = await hooks.authorize(call);
  const denial = typeof permission === "object" ? permission : lapsedApproval(delivery);
  if (denial) return refuse(denial);

  // 4. Repeats.
  const verdict = write && (await checkRepeat(call, write, delivery, recovery, permission === "ask"));
  if (verdict && verdict.do !== "run" && verdict.do !== "resend") return verdict;

  // 5. The kill switch and the budget. A resend under the first key needs no more: it is the same action.
  const barrier = checkGates(call, delivery);
  if (barrier) return refuse(barrier);
  if (write?.resend && verdict?.do === "resend") return claimWrite(call, write, delivery, verdict);

  // 6. Business rules: `x-from`, `dependsOn`, and the executor's `check`.
  const objection =
    (await checkPrerequisites(call, delivery)) ?? (await hooks.check(call, verdict?.idempotencyKey));
  if (hooks.outdatedRecords()) return AGAIN;
  if (objection) return refuse(objection);

  // 7. Approval.
  const run = verdict?.do === "run" ? verdict : undefined;
  const wasAsked = (delivery.record?.approval ?? delivery.record?.joins) !== undefined;
  const repeatOnly = permission !== "ask";
  const needsApproval = !repeatOnly || run?.askUser === true || wasAsked;
  const approval = needsApproval ? await checkApproval(call, delivery, run, repeatOnly) : undefined;
  if (typeof approval === "object") return approval;

  return write && verdict ? claimWrite(call, write, delivery, verdict) : { do: "read", call, approval };
}
