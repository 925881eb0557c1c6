import type { Json } from "../core/json.js";
import { callKey } from "../ledger/keys.js";
import { type Outcome, recordOutcome } from "../ledger/outcomes.js";
import { type CallRecord, isUnsettled, type VersionedJson } from "../ledger/records.js";
import { disabledIn, SWITCHES_KEY } from "../ledger/switches.js";
import { attemptOf } from "../ledger/table.js";
import { Transaction } from "../ledger/transaction.js";
import { type Answer, refusal, storedRefusal, unknownOutcome, written } from "./answers.js";
import type { LoadedTool } from "./catalogue.js";
import type { Delivery } from "./delivery.js";
import { callExecutor, checkOutput, declaredFailure, earnRetry } from "./execute.js";
import { ABORTED, EXECUTION_FAILED, type Failure, NOT_CARRIED_OUT, TOOL_DISABLED } from "./failures.js";
import { announceSettled } from "./inquiry.js";
import type { Ending } from "./invoke.js";
import { changeConversation, conversationIn } from "./session.js";

/** An executor that has not come back this long after its timeout is taken to be stuck for good. */
const LONGEST_OVERRUN_MS = 60 * 60_000;
/** The kill switch takes hold within this time. */
const SWITCH_STALE_AFTER_MS = 1000;

/** A write that this process has claimed, from its start until its outcome is in the ledger. */
export class WriteAttempt {
  readonly #delivery: Delivery;
  readonly #tool: LoadedTool;
  readonly #claimed: CallRecord;
  readonly #key: string;
  readonly #action: string;

  constructor(delivery: Delivery, { claimed, action }: { claimed: CallRecord; action: string }) {
    this.#action = action;
    this.#delivery = delivery;
    this.#tool = delivery.tool as LoadedTool;
    this.#claimed = claimed;
    this.#key = callKey(claimed.id);
  }

  /** `claimMs`: how much of the lease had gone by the time that the claim was confirmed. */
  async run(claimMs: number): Promise<Answer> {
    const delivery = this.#delivery;
    const { session, transaction } = delivery;
    const { leaseMs } = session.services.limits;
    const renew = (): boolean => this.#extend(transaction, this.#tool.policy.timeoutMs + leaseMs);
    if (claimMs > Math.min(leaseMs / 2, SWITCH_STALE_AFTER_MS)) {
      const obstacle = await this.#confirm(claimMs);
      if (obstacle) return this.withdraw(obstacle);
    }
    if (session.signal?.aborted) return this.withdraw(ABORTED);

    // Each attempt gets its own copy of exactly what was recorded.
    const start = (): ReturnType<typeof callExecutor> => {
      const input = JSON.parse((this.#claimed.input as VersionedJson).text) as Json;
      return callExecutor(delivery, "run", input, () => attemptOf(this.#claimed).idempotencyKey);
    };
    let ending = await start();
    while (ending.how === "failed" && (await earnRetry(delivery, ending, [this.#key], renew)))
      ending = await start();
    if (!("late" in ending)) return this.#conclude(ending, transaction, false);

    delivery.timeoutStage = "run";
    await this.#markUnknown(false);
    void this.#outlast(ending.late);
    return unknownOutcome(delivery, this.#claimed.id, true);
  }

  /** Frees a claim whose executor was never started, or that may have been committed unawares. */
  async withdraw(failure: Failure): Promise<Answer> {
    const answer = refusal(failure);
    const outcome = { state: "failed", refusal: storedRefusal(answer) } as const;
    await this.#record(outcome, new Transaction(this.#delivery.session.services.ledger), true);
    return answer;
  }

  /** Renews a claim that was slow to come back, allowing `delayMs` for the renewal to come back in turn. */
  async #confirm(delayMs: number): Promise<Failure | undefined> {
    const { session, transaction } = this.#delivery;
    const { leaseMs } = session.services.limits;
    const since = performance.now();
    transaction.reset();
    const renew = (): boolean => this.#extend(transaction, delayMs + this.#tool.policy.timeoutMs + leaseMs);
    if (!(await transaction.run([this.#key, SWITCHES_KEY], renew).catch(() => false))) return NOT_CARRIED_OUT;
    if (disabledIn(transaction).includes(this.#tool.name)) return TOOL_DISABLED;
    const tookMs = performance.now() - since;
    return tookMs > delayMs + leaseMs / 2 ? this.#confirm(2 * tookMs) : undefined;
  }

  async #conclude(ending: Ending, transaction: Transaction, late: boolean): Promise<Answer> {
    const delivery = this.#delivery;
    if (ending.how === "threw") {
      delivery.report(ending.error, "run");
      await this.#markUnknown(true);
      return unknownOutcome(delivery, this.#claimed.id, true);
    }
    if (ending.how === "failed") {
      const answer = refusal(declaredFailure(delivery, ending, "run") ?? EXECUTION_FAILED, "failed");
      await this.#record({ state: "failed", refusal: storedRefusal(answer) }, transaction, late);
      return answer;
    }
    const checked = checkOutput(delivery, ending.value);
    const output =
      "failure" in checked ? undefined : { version: this.#tool.newest.contract.version, text: checked.text };
    await this.#record({ state: "succeeded", output }, transaction, late);
    const answer = written(delivery, output, false);
    if ("failure" in checked) answer.withheld = checked.failure.code;
    return answer;
  }

  /** Keeps the lease of an executor that has outrun its timeout, and records how it ends. */
  async #outlast(late: Promise<Ending>): Promise<void> {
    const { services } = this.#delivery.session;
    const { leaseMs } = services.limits;
    const giveUpAt = performance.now() + LONGEST_OVERRUN_MS;
    const timer = setInterval(
      () => {
        if (services.closed || performance.now() > giveUpAt) return clearInterval(timer);
        const transaction = new Transaction(services.ledger);
        transaction
          .run([this.#key], () => this.#extend(transaction, leaseMs))
          .then(
            (unsettled) => unsettled || clearInterval(timer),
            (error) => this.#delivery.report(error, "ledger"),
          );
      },
      Math.min(leaseMs / 4, 60_000),
    ).unref();
    const ending = await late;
    clearInterval(timer);
    await this.#conclude(ending, new Transaction(services.ledger), true);
  }

  #mine(transaction: Transaction): CallRecord | undefined {
    const call = transaction.getCall(this.#claimed.id);
    return call?.attempt?.token === attemptOf(this.#claimed).token ? call : undefined;
  }

  /** False if the attempt has ended or been settled meanwhile. */
  #extend(transaction: Transaction, forMs: number): boolean {
    const call = this.#mine(transaction);
    if (!call || !isUnsettled(call) || attemptOf(call).leaseUntil === 0) return false;
    transaction.putCall({ ...call, attempt: { ...attemptOf(call), leaseUntil: transaction.now + forMs } });
    return true;
  }

  #markUnknown(ended: boolean): Promise<void> {
    const { services } = this.#delivery.session;
    return services.save(() => {
      const transaction = new Transaction(services.ledger);
      return transaction.run([this.#key], () => {
        const call = this.#mine(transaction);
        if (!call || !isUnsettled(call)) return;
        const attempt = attemptOf(call);
        const leaseUntil = ended || attempt.leaseUntil === 0 ? 0 : transaction.now + services.limits.leaseMs;
        transaction.putCall({ ...call, state: "outcome_unknown", attempt: { ...attempt, leaseUntil } });
      });
    });
  }

  /** `late`: the caller has gone, or is told something other than this outcome. */
  #record(outcome: Outcome, first: Transaction, late: boolean): Promise<void> {
    const { session } = this.#delivery;
    // Only a commit that changes the conversation notices that it is out of date. Otherwise it is read again.
    const succeededBefore = conversationIn(session, first).succeeded.includes(this.#claimed.tool);
    if (attemptOf(this.#claimed).lane === undefined && succeededBefore) first.reset();
    let unused: Transaction | undefined = first;
    return session.services.save(async () => {
      const transaction = unused ?? new Transaction(session.services.ledger);
      unused = undefined;
      const resolved = await transaction.run([this.#key, ...session.keys], async () => {
        const call = this.#mine(transaction);
        if (call?.resolved?.through === "rerun" && outcome.state === "succeeded") {
          // It has landed after its rerun, and so may have undone a later write.
          changeConversation(session, transaction, (conversation) => ({
            ...conversation,
            lastWrite: undefined,
          }));
        }
        if (!call || call.state === "succeeded" || call.state === outcome.state) return false;
        if (call.state === "failed") {
          // A success overrules a finding of failure, and takes the action back from any rerun.
          await transaction.load([this.#action]);
          transaction.put("action", this.#action, session.home.owner, { call: call.id });
        }
        const wasUnknown = late || call.state !== "executing";
        await recordOutcome(
          transaction,
          session.home,
          call,
          outcome,
          wasUnknown ? { through: "late_result" } : undefined,
        );
        return call.state !== "executing";
      });
      if (resolved) announceSettled(session, this.#claimed, outcome.state, "late_result");
    });
  }
}
