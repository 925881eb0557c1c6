import { callKey, digest } from "../ledger/keys.js";
import { type CallRecord, isLive, isUnsettled } from "../ledger/records.js";
import type { Verdict } from "../ledger/table.js";
import { type Answer, finalAnswer, refusal } from "./answers.js";
import { seekApproval, spentApproval } from "./approval.js";
import type { Checked, Delivery } from "./delivery.js";
import { answerFromEarlier, claim, consultTable, describeWrite, type Write } from "./duplicates.js";
import { alreadyDone, type Failure, HELD, together } from "./failures.js";
import { Inquiry } from "./inquiry.js";
import { authorize, checkBusinessRules, checkDependencies, checkGates, type Permission } from "./rules.js";
import { checkSources } from "./sources.js";

/** The application's checks may take this long before the records that they began with are read again. */
const STALE_AFTER_MS = 250;

/** A ruling stands once the transaction in which it was made has committed. */
export type Ruling =
  | { do: "answer"; answer: Answer }
  /** Answers with something that an earlier delivery of the same call brought about. */
  | { do: "repeat"; answer: Answer }
  | { do: "read" }
  | { do: "write"; claimed: CallRecord; action: string }
  /** Time has passed: read everything again. */
  | { do: "again" };

const READ: Ruling = { do: "read" };
const AGAIN: Ruling = { do: "again" };
const refuse = (failure: Failure): Ruling => ({ do: "answer", answer: refusal(failure) });

/** Decides about one delivery, in the order of the checks. It may be asked again after a conflict. */
export class Judge {
  /** The records that must be loaded before `rule`. */
  readonly keys: readonly string[];
  /** Whether the delivery has been seen to be claimed, after which it must never be called unrun. */
  claimedBefore = false;
  readonly #delivery: Delivery;
  readonly #subject: Checked | Failure;
  readonly #write: Write | undefined;
  readonly #mayBeRecorded: boolean;
  #inquiry: Inquiry | undefined;
  #permission: Permission | Failure | undefined;
  /** `null`: the executor's `check` has passed. */
  #objection: Failure | null | undefined;

  constructor(delivery: Delivery, subject: Checked | Failure) {
    this.#delivery = delivery;
    this.#subject = subject;
    this.#write = "input" in subject && subject.tool.writes ? describeWrite(delivery, subject) : undefined;
    delivery.lane = this.#write?.lane;
    // A call to a tool that has gone since may be the redelivery of a write.
    this.#mayBeRecorded = delivery.tool?.writes !== false;
    const { keys } = delivery.session;
    this.keys = this.#mayBeRecorded
      ? [...keys, callKey(delivery.id), ...(this.#write ? [this.#write.action] : [])]
      : keys;
  }

  async rule(): Promise<Ruling> {
    const delivery = this.#delivery;
    const { transaction, turn } = delivery;
    const checked = this.#subject;
    const record = this.#mayBeRecorded ? transaction.getCall(delivery.id) : undefined;
    if (record && isUnsettled(record)) return this.#followUp(record);
    if (
      record &&
      record.state !== "pending_approval" &&
      record.state !== "approved" &&
      record.state !== "denied"
    ) {
      return { do: "repeat", answer: finalAnswer(delivery, record) };
    }
    if (turn.held) return refuse(HELD);
    if (!("input" in checked)) return refuse(checked);

    const write = this.#write;
    if (write && turn.interrupted) return refuse(turn.interrupted);
    const permission = this.#permission ?? authorize(delivery, checked);
    const mayBeSlow = !this.#permission && (permission instanceof Promise || checked.tool.executor.check);
    const slowSince = mayBeSlow ? performance.now() : undefined;
    this.#permission = permission instanceof Promise ? await permission : permission;
    if (typeof this.#permission === "object") return refuse(this.#permission);
    const spent = record && spentApproval(record, transaction.now);
    if (spent) return refuse(spent);

    let run: (Verdict & { do: "run" }) | undefined;
    if (write) {
      this.#inquiry ??= new Inquiry(delivery);
      const verdict = await consultTable(delivery, write, this.#inquiry);
      if (verdict.do === "wait" || verdict.do === "reconcile") return this.#inquire(verdict.do, verdict.call);
      if (verdict.do === "refuse") return { do: "answer", answer: this.#inquiry.giveUp(verdict.call) };
      if (verdict.do !== "run")
        return { do: "answer", answer: await answerFromEarlier(delivery, write, verdict) };
      // This call, and not the one that was told, may have been meant as the retry.
      if (write.lane && turn.alreadyDone?.includes(write.lane)) return refuse(alreadyDone(undefined));
      run = verdict;
    }

    const { tool } = checked;
    const failure =
      checkGates(delivery, checked) ??
      together(
        tool.needsSources ? await checkSources(delivery, checked) : undefined,
        checkDependencies(delivery, checked),
      );
    if (failure) return refuse(failure);
    if (tool.executor.check && this.#objection === undefined) {
      const idempotencyKey = run?.idempotencyKey;
      this.#objection =
        (await checkBusinessRules(delivery, checked, () => idempotencyKey ?? digest("key", delivery.id))) ??
        null;
      // What `check` objects to may be the effect of a duplicate that has overtaken this call.
      if (this.#objection && write) return AGAIN;
    }
    if (this.#objection) return refuse(this.#objection);
    if (slowSince !== undefined && performance.now() - slowSince > STALE_AFTER_MS) return AGAIN;

    if (this.#permission === "ask" || record) {
      const answer = await seekApproval(delivery, checked, write?.inputText ?? JSON.stringify(checked.input));
      if (answer) return { do: "answer", answer };
    }
    return write && run
      ? { do: "write", claimed: claim(delivery, checked, write, run), action: write.action }
      : READ;
  }

  /** A delivery runs at most once, so its redelivery can only find out how that went. */
  async #followUp(record: CallRecord): Promise<Ruling> {
    this.claimedBefore = true;
    this.#inquiry ??= new Inquiry(this.#delivery);
    const { waited, asked } = this.#inquiry;
    if (!waited.has(record.id) && isLive(record, this.#delivery.transaction.now))
      return this.#inquire("wait", record);
    if (!asked.has(record.id)) return this.#inquire("reconcile", record);
    return { do: "repeat", answer: this.#inquiry.giveUp(record) };
  }

  async #inquire(step: "wait" | "reconcile", call: CallRecord): Promise<Ruling> {
    await this.#inquiry?.[step](call);
    this.#permission = undefined;
    this.#objection = undefined;
    return AGAIN;
  }
}
