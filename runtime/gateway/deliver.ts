import { callKey } from "../ledger/keys.js";
import { LedgerUnavailable, yieldAfter } from "../ledger/transaction.js";
import { account, accountForRefusal, changesNothing, withoutHope } from "./account.js";
import { type Answer, refusal, unknownOutcome } from "./answers.js";
import { WriteAttempt } from "./attempt.js";
import { checkCall } from "./check-call.js";
import type { Checked, Delivery } from "./delivery.js";
import { runRead } from "./execute.js";
import {
  CHECK_FAILED,
  LEDGER_UNAVAILABLE,
  LEDGER_UNAVAILABLE_AFTER_SUCCESS,
  NOT_CARRIED_OUT,
} from "./failures.js";
import { Judge, type Ruling } from "./judge.js";
import { describeArguments } from "./observe.js";
import type { Scheduler } from "./scheduler.js";
import { assumeLastKnown, refresh } from "./session.js";
import { factsOf } from "./sources.js";

/** Takes one call from its checks to its answer. Never rejects. */
export async function deliver(delivery: Delivery, scheduler: Scheduler): Promise<Answer> {
  const { session, transaction } = delivery;
  let ruling: Ruling | undefined;
  let judge: Judge | undefined;
  let readAt = 0;
  try {
    const subject = checkCall(delivery);
    if ("input" in subject) delivery.checked = subject;
    if (delivery.observed) delivery.described = describeArguments(delivery);
    judge = new Judge(delivery, subject);
    for (let conflicts = 0; ; ) {
      ruling = undefined;
      if (delivery.tool?.writes) readAt = performance.now();
      try {
        await transaction.load(judge.keys);
      } catch (error) {
        if (delivery.tool?.writes !== false) throw error;
        // A read changes nothing, so it goes by the records as they last were.
        delivery.report(error, "ledger");
        assumeLastKnown(session, transaction);
      }
      ruling = await judge.rule();
      if (ruling.do === "again") {
        transaction.reset();
        continue;
      }
      if (ruling.do === "answer" && ruling.answer.state === "rejected") {
        const facts = factsOf(delivery, ruling.answer);
        await transaction.load(facts);
        ruling = { do: "answer", answer: accountForRefusal(delivery, ruling.answer, facts) };
      }
      if (!transaction.changed || (await transaction.commit())) break;
      await yieldAfter(++conflicts);
    }
  } catch (error) {
    return afterBreakdown(delivery, error, ruling, judge?.claimedBefore === true);
  }
  refresh(session, transaction);
  if (ruling.do === "answer" && ruling.answer.state === "rejected") return ruling.answer;

  if (ruling.do === "write") scheduler.decided(delivery);
  let answer: Answer;
  if (ruling.do === "read") answer = await runRead(delivery, delivery.checked as Checked);
  else if (ruling.do === "write")
    answer = await new WriteAttempt(delivery, ruling).run(performance.now() - readAt);
  else answer = ruling.answer;

  // What has happened has happened: if this cannot be noted, the answer still stands.
  try {
    const facts = factsOf(delivery, answer);
    if (!changesNothing(delivery, answer, facts)) {
      const own = delivery.approvedRead ? [callKey(delivery.id)] : [];
      await transaction.run([...session.keys, ...facts, ...own], () => account(delivery, answer, facts));
      refresh(session, transaction);
    }
  } catch (error) {
    delivery.report(error, "ledger");
  }
  return session.task.stop && ruling.do === "read" ? withoutHope(answer) : answer;
}

/** Nothing was started now. `ruling` is the one whose commit failed, and which may have been applied all the same. */
async function afterBreakdown(
  delivery: Delivery,
  error: unknown,
  ruling: Ruling | undefined,
  claimedBefore: boolean,
): Promise<Answer> {
  const outage = error instanceof LedgerUnavailable;
  delivery.report(error, outage ? "ledger" : "check");
  if (claimedBefore) return unknownOutcome(delivery, delivery.id, true);
  if (!outage) return refusal(CHECK_FAILED);
  // What is stored is what a redelivery gets, by when the ledger is back.
  if (ruling?.do === "write") await new WriteAttempt(delivery, ruling).withdraw(NOT_CARRIED_OUT);
  if (ruling?.do !== "answer") return refusal(LEDGER_UNAVAILABLE);
  if (delivery.tool?.writes === false && !ruling.answer.approval) return ruling.answer;
  return refusal(ruling.answer.about ? LEDGER_UNAVAILABLE_AFTER_SUCCESS : LEDGER_UNAVAILABLE);
}
