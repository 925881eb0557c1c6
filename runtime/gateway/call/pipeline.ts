import { HELD } from "../api/failures.js";
import type { Answer } from "../state/answer.js";
import type { CheckedCall, Delivery } from "../state/call.js";
import { AGAIN, type Decision, refuse } from "../state/decision.js";
import { runWrite } from "../write/attempt.js";
import { claimWrite } from "../write/claim.js";
import { answerRedelivery } from "../write/redelivery.js";
import { checkRepeat } from "../write/repeats.js";
import { checkApproval, lapsedApproval } from "./approval.js";
import { commitDecision, type Review } from "./commit.js";
import { checkGates } from "./gates.js";
import { checkPrerequisites } from "./prerequisites.js";
import { runRead } from "./read.js";
import { recordAnswer } from "./record.js";

/** Takes a call that `check.ts` has checked to its answer. `onWrite` is told that a write will run. Never rejects. */
export async function answerCall(call: CheckedCall, onWrite: () => void): Promise<Answer> {
  const { decision, delivery } = await commitDecision(call, applyChecks);
  if (decision.do === "refuse") return decision.answer;
  if (decision.do === "answer") return recordAnswer(call, delivery, decision.answer);
  if (decision.do === "read")
    return recordAnswer(call, delivery, await runRead(decision.call, delivery), decision.approved);
  onWrite();
  return recordAnswer(call, delivery, await runWrite(decision, delivery.transaction));
}

/** The checks of docs/gateway.md, in order. If another process changes a record meanwhile, they run again. */
async function applyChecks(
  call: CheckedCall,
  delivery: Delivery,
  { hooks, recovery }: Review,
): Promise<Decision> {
  // A write runs at most once, so its redelivery gets the stored answer.
  const stored = delivery.record && (await answerRedelivery(call, delivery, delivery.record, recovery));
  if (stored) return stored;
  if (call.turn.held) return refuse(HELD);

  // 1 and 2. Protocol, parse and schema.
  if (call.failure) return refuse(call.failure);
  const { write } = call;
  if (write && call.turn.interrupted) return refuse(call.turn.interrupted);

  // 3. Authorization.
  const permission = await hooks.authorize(call);
  if (typeof permission === "object") return refuse(permission);
  const lapsed = lapsedApproval(delivery);
  if (lapsed) return refuse(lapsed);

  // 4. Repeats.
  const verdict = write && (await checkRepeat(call, write, delivery, recovery));
  if (verdict && verdict.do !== "run") return verdict;

  // 5. The kill switch and the budget. 6. Business rules: `x-from`, `dependsOn` and the executor's `check`.
  const objection =
    checkGates(call, delivery) ??
    (await checkPrerequisites(call, delivery)) ??
    (await hooks.check(call, verdict?.idempotencyKey));
  if (hooks.outdatedRecords()) return AGAIN;
  if (objection) return refuse(objection);

  // 7. Approval.
  const needsApproval = permission === "ask" || delivery.record !== undefined;
  const unapproved = needsApproval && (await checkApproval(call, delivery));
  if (unapproved) return unapproved;

  return write && verdict
    ? claimWrite(call, write, delivery, verdict)
    : { do: "read", call, approved: needsApproval };
}
