import { setTimeout as sleep } from "node:timers/promises";
import { isObject } from "../../core/json.js";
import { earlierCalls, type History } from "../../ledger/decide.js";
import { callKey } from "../../ledger/keys.js";
import { type CallRecord, type ClaimedCall, isClaimed, isLive, isUnsettled } from "../../ledger/records.js";
import type { Transaction } from "../../ledger/transaction.js";
import { markUnknown, type Outcome, recordOutcome } from "../../ledger/transitions.js";
import { callExecutor } from "../executor/execute.js";
import { announceDoubled, announceSettled } from "../observe/settlements.js";
import type { Answer } from "../state/answer.js";
import { hasTool, type ReceivedCall, reportError, type ValidCall } from "../state/call.js";
import { AGAIN } from "../state/decision.js";
import { storedInput, successOf, unknownOutcome } from "./results.js";

const LONGEST_POLL_MS = 100;
const NO_RESULT = "No result was recorded: its process stopped, or lost the ledger.";

/** One call's efforts to learn what became of unsettled writes: first waiting, then `reconcile`. */
export class Recovery {
  /** The writes that it has waited for as long as it may. */
  readonly waited = new Set<string>();
  /** The writes that `reconcile` has been asked about. */
  readonly asked = new Set<string>();
  /** The write that an earlier delivery of this call started or resent, while that is unsettled. */
  unsettled: ClaimedCall | undefined;
  /** Its id, kept for good: a call that was seen to have started must never be called unrun. */
  startedAs: string | undefined;
  #endedBefore: ReadonlySet<string> | undefined;
  #timeoutStage: Answer["timeoutStage"];
  readonly #call: ReceivedCall;
  readonly #transaction: Transaction;
  readonly #onDelay: () => void;

  constructor(call: ReceivedCall, transaction: Transaction, onDelay: () => void) {
    this.#call = call;
    this.#transaction = transaction;
    this.#onDelay = onDelay;
  }

  /** What it has learnt so far, as `decide` takes it. The first history that it is shown is the one at its arrival. */
  progress(
    history: Pick<History, "own" | "related" | "open" | "now">,
  ): Pick<History, "redelivered" | "waited" | "asked" | "endedBefore"> {
    this.#endedBefore ??= new Set(
      earlierCalls(history)
        .filter(
          (call) => !isLive(call, history.now) && (call.settledAt ?? 0) <= this.#call.session.opening.at,
        )
        .map(({ id }) => id),
    );
    return {
      redelivered: this.unsettled,
      waited: this.waited,
      asked: this.asked,
      endedBefore: this.#endedBefore,
    };
  }

  /** Until the attempt is no longer live, the tool's timeout has passed, or the task is aborted. */
  async wait({ id }: CallRecord): Promise<typeof AGAIN> {
    const { tool, turn } = this.#call;
    const transaction = this.#transaction;
    const deadline = performance.now() + (tool?.policy.timeoutMs ?? 0);
    this.#onDelay();
    for (let pauseMs = 1; !turn.signal?.aborted; pauseMs = Math.min(2 * pauseMs, LONGEST_POLL_MS)) {
      await sleep(pauseMs);
      transaction.reset();
      await transaction.load([callKey(id)]);
      const write = transaction.getCall(id);
      if (!write || !isLive(write, transaction.now)) return AGAIN;
      if (performance.now() < deadline) continue;
      this.#timeoutStage = "wait";
      break;
    }
    this.waited.add(id);
    return AGAIN;
  }

  async reconcile(write: ClaimedCall): Promise<typeof AGAIN> {
    const transaction = this.#transaction;
    this.asked.add(write.id);
    this.#onDelay();
    // "It did not commit" proves nothing unless the attempt had ended before the question was put.
    const hadEnded = !isLive(write, transaction.now);
    const outcome = await this.#ask(write);
    if (!outcome || (outcome.state === "failed" && (!hadEnded || write.attempt.rekeyed))) return AGAIN;
    transaction.reset();
    const recorded = await transaction.run([callKey(write.id)], async () => {
      const current = transaction.getCall(write.id);
      if (!isClaimed(current) || !isUnsettled(current)) return undefined;
      const { token, leaseUntil, idempotencyKey } = current.attempt;
      if (idempotencyKey !== write.attempt.idempotencyKey) return undefined;
      const hasRunSince = token !== write.attempt.token || leaseUntil > write.attempt.leaseUntil;
      if (outcome.state === "failed" && hasRunSince) return undefined;
      return { twin: await recordOutcome(transaction, current, outcome, { through: "reconcile" }) };
    });
    const { session } = this.#call;
    if (recorded) announceSettled(session, write, outcome.state, "reconcile");
    if (recorded?.twin) announceDoubled(session, write, recorded.twin);
    return AGAIN;
  }

  /** Once anyone has been told that a write is unknown, its success counts as late. */
  giveUp(write: ClaimedCall): Answer {
    if (write.state === "executing") markUnknown(this.#transaction, write, undefined, NO_RESULT);
    return {
      ...unknownOutcome(this.#call, write.id, write.id === this.startedAs),
      timeoutStage: this.#timeoutStage,
    };
  }

  async #ask(write: ClaimedCall): Promise<Outcome | undefined> {
    const call = this.#call;
    if (!hasTool(call) || !call.tool.executor.reconcile) return undefined;
    // With another context, `reconcile` would look in the wrong account.
    if (write.input?.context !== (call as Partial<ValidCall>).contextDigest) return undefined;
    const input = storedInput(call, write);
    if (input === undefined) return undefined;
    const exit = await callExecutor(
      call,
      "reconcile",
      input,
      () => write.attempt.idempotencyKey,
      write.ranAs ?? write,
    );
    if (exit.how === "timeout") this.#timeoutStage = "reconcile";
    if (exit.how === "threw") reportError(call, exit.error, "reconcile");
    if (exit.how !== "returned" || !isObject(exit.value)) return undefined;
    if (exit.value.state === "failed") return { state: "failed" };
    if (exit.value.state !== "succeeded") return undefined;
    return successOf(call, exit.value.output, exit.attachments).outcome;
  }
}
