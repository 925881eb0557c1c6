import { setTimeout as sleep } from "node:timers/promises";
import { isObject } from "../../core/json.js";
import { callKey } from "../../ledger/keys.js";
import { type CallRecord, type ClaimedCall, isClaimed, isLive, isUnsettled } from "../../ledger/records.js";
import type { Transaction } from "../../ledger/transaction.js";
import { markUnknown, type Outcome, recordOutcome } from "../../ledger/transitions.js";
import { callExecutor, checkOutput } from "../executor/execute.js";
import type { Answer } from "../state/answer.js";
import { hasTool, type ReceivedCall, reportError } from "../state/call.js";
import { AGAIN } from "../state/decision.js";
import type { Session } from "../state/session.js";
import { storedInput, unknownOutcome } from "./results.js";

const LONGEST_POLL_MS = 100;

/** One call's efforts to learn what became of unsettled writes: first waiting, then `reconcile`. */
export class Recovery {
  /** The writes that it has waited for as long as it may. */
  readonly waited = new Set<string>();
  /** The writes that `reconcile` has been asked about. */
  readonly asked = new Set<string>();
  /** Set once an earlier delivery of this call was seen to have started. It must never be called unrun after that. */
  ownClaim: string | undefined;
  #timeoutStage: Answer["timeoutStage"];
  readonly #call: ReceivedCall;
  readonly #transaction: Transaction;
  readonly #onDelay: () => void;

  constructor(call: ReceivedCall, transaction: Transaction, onDelay: () => void) {
    this.#call = call;
    this.#transaction = transaction;
    this.#onDelay = onDelay;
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
    if (!outcome || (outcome.state === "failed" && !hadEnded)) return AGAIN;
    transaction.reset();
    const recorded = await transaction.run([callKey(write.id)], async () => {
      const current = transaction.getCall(write.id);
      if (!isClaimed(current) || !isUnsettled(current)) return false;
      if (outcome.state === "failed" && current.attempt.leaseUntil > write.attempt.leaseUntil) return false;
      await recordOutcome(transaction, current, outcome, { through: "reconcile" });
      return true;
    });
    if (recorded) announceSettled(this.#call.session, write, outcome.state, "reconcile");
    return AGAIN;
  }

  /** Once anyone has been told that a write is unknown, its success counts as late. */
  giveUp(write: ClaimedCall, own: boolean): Answer {
    if (write.state === "executing") markUnknown(this.#transaction, write, write.attempt.leaseUntil);
    return { ...unknownOutcome(this.#call, write.id, own), timeoutStage: this.#timeoutStage };
  }

  async #ask(write: ClaimedCall): Promise<Outcome | undefined> {
    const call = this.#call;
    if (!hasTool(call) || !call.tool.executor.reconcile) return undefined;
    const input = storedInput(call, write);
    if (input === undefined) return undefined;
    const exit = await callExecutor(call, "reconcile", input, () => write.attempt.idempotencyKey, write);
    if (exit.how === "timeout") this.#timeoutStage = "reconcile";
    if (exit.how === "threw") reportError(call, exit.error, "reconcile");
    if (exit.how !== "returned" || !isObject(exit.value)) return undefined;
    if (exit.value.state === "failed") return { state: "failed" };
    if (exit.value.state !== "succeeded") return undefined;
    const checked = checkOutput(call, exit.value.output);
    const { version } = call.tool.newest.contract;
    return { state: "succeeded", output: "failure" in checked ? undefined : { version, text: checked.text } };
  }
}

export function announceSettled(
  { services, eventBase }: Session,
  { conversation: conversationId, task: taskId, callId, tool, version }: CallRecord,
  state: Outcome["state"],
  through: "late_result" | "reconcile",
): void {
  const about = { conversationId, taskId, callId, tool, version };
  services.listeners.emit({ ...eventBase, type: "settled", ...about, state, through });
}
