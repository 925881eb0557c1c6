import { decide, type Verdict, type Write } from "../../ledger/decide.js";
import type { ClaimedCall } from "../../ledger/records.js";
import { markReported, recordReplay } from "../../ledger/transitions.js";
import { alreadyDone, conflict } from "../api/failures.js";
import { refusal } from "../state/answer.js";
import { type Delivery, recordFor, type ValidCall } from "../state/call.js";
import { type Decision, refuse } from "../state/decision.js";
import { changeConversation } from "../state/session.js";
import { loadHistory } from "./history.js";
import type { Recovery } from "./recovery.js";
import { succeeded } from "./results.js";

/** Asks `decide` whether a write may run, and carries out any other verdict. */
export async function checkRepeat(
  call: ValidCall,
  write: Write,
  delivery: Delivery,
  recovery: Recovery,
): Promise<Decision | (Verdict & { do: "run" })> {
  const verdict = decide(write, await loadHistory(call, write, delivery, recovery));
  if (verdict.do === "run") {
    // This call, and not the one that was told, may have been meant as the retry.
    return write.lane && call.turn.alreadyDone.includes(write.lane)
      ? refuse(alreadyDone(undefined))
      : verdict;
  }
  const earlier = verdict.call;
  if (verdict.do === "wait") return recovery.wait(earlier);
  if (verdict.do === "reconcile") return recovery.reconcile(earlier);
  if (verdict.do === "refuse") return { do: "refuse", answer: recovery.giveUp(earlier, false) };

  const { transaction } = delivery;
  if (earlier.untold) await adopt(call, write, delivery, earlier);
  const result = succeeded(call, earlier.output, true);
  if (verdict.do === "replay") {
    recordReplay(transaction, recordFor(call, delivery), earlier);
    return { do: "answer", answer: { ...result, reportsOn: earlier.id } };
  }
  const isIncomparable = verdict.do === "tell" && !earlier.untold;
  if (isIncomparable) {
    changeConversation(call.session, transaction, (conversation) => ({
      ...conversation,
      unpinned: conversation.unpinned?.filter((entry) => entry.call !== earlier.id),
    }));
  }
  const failure =
    verdict.do === "tell"
      ? alreadyDone(result.output, isIncomparable)
      : conflict(result.output, call.fingerprint());
  return {
    do: "refuse",
    answer: { ...refusal(failure), newestOutput: result.newestOutput, reportsOn: earlier.id },
  };
}

/** A late success may belong to another task. Once it is reported here, it counts as this one's action too. */
async function adopt(
  { session }: ValidCall,
  write: Write,
  { transaction }: Delivery,
  earlier: ClaimedCall,
): Promise<void> {
  markReported(transaction, earlier);
  changeConversation(session, transaction, (conversation) => ({
    ...conversation,
    open: conversation.open.filter(({ call }) => call !== earlier.id),
  }));
  const action = write.actionFor(earlier.attempt.identity);
  await transaction.load([action]);
  if (action === write.action || !transaction.get("action", action))
    transaction.put("action", action, session.keys.owner, { call: earlier.id });
}
