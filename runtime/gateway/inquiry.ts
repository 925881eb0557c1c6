import { setTimeout as sleep } from "node:timers/promises";
import { isObject, type Json } from "../core/json.js";
import { callKey } from "../ledger/keys.js";
import { type Outcome, recordOutcome } from "../ledger/outcomes.js";
import { type CallRecord, homeOf, isLive, isUnsettled } from "../ledger/records.js";
import { attemptOf } from "../ledger/table.js";
import { type Answer, unknownOutcome } from "./answers.js";
import type { Delivery } from "./delivery.js";
import { callExecutor, checkOutput } from "./execute.js";
import { upgradeInput } from "./shims.js";

const LONGEST_POLL_MS = 100;

/** One delivery's efforts to learn what became of unsettled writes: first waiting, then `reconcile`. */
export class Inquiry {
  readonly waited = new Set<string>();
  readonly asked = new Set<string>();
  readonly #delivery: Delivery;

  constructor(delivery: Delivery) {
    this.#delivery = delivery;
  }

  /** Until the attempt is no longer live, the tool's timeout has passed, or the task is aborted. */
  async wait({ id }: CallRecord): Promise<void> {
    const { transaction, tool, session } = this.#delivery;
    const deadline = performance.now() + (tool?.policy.timeoutMs ?? 0);
    for (let pauseMs = 1; !session.signal?.aborted; pauseMs = Math.min(2 * pauseMs, LONGEST_POLL_MS)) {
      await sleep(pauseMs);
      transaction.reset();
      await transaction.load([callKey(id)]);
      const call = transaction.getCall(id);
      if (!call || !isLive(call, transaction.now)) return;
      if (performance.now() < deadline) continue;
      this.#delivery.timeoutStage = "wait";
      break;
    }
    this.waited.add(id);
  }

  async reconcile(call: CallRecord): Promise<void> {
    const { transaction, session } = this.#delivery;
    this.asked.add(call.id);
    // "It did not commit" is old news unless the attempt had ended before the question was put.
    const hadEnded = !isLive(call, transaction.now);
    const outcome = await this.#ask(call);
    if (!outcome || (outcome.state === "failed" && !hadEnded)) return;
    transaction.reset();
    const recorded = await transaction.run([callKey(call.id)], async () => {
      const current = transaction.getCall(call.id);
      if (!current || !isUnsettled(current)) return false;
      if (outcome.state === "failed" && attemptOf(current).leaseUntil > attemptOf(call).leaseUntil)
        return false;
      await recordOutcome(transaction, homeOf(current), current, outcome, { through: "reconcile" });
      return true;
    });
    if (recorded) announceSettled(session, call, outcome.state, "reconcile");
  }

  /** Once anyone has been told that a write is unknown, its success must be told too. */
  giveUp(call: CallRecord): Answer {
    const delivery = this.#delivery;
    if (call.state === "executing") delivery.transaction.putCall({ ...call, state: "outcome_unknown" });
    return unknownOutcome(delivery, call.id, call.id === delivery.id);
  }

  async #ask(call: CallRecord): Promise<Outcome | undefined> {
    const delivery = this.#delivery;
    const { tool } = delivery;
    const input = tool?.executor.reconcile && storedInput(delivery, call);
    if (!tool || input === undefined) return undefined;
    const ending = await callExecutor(
      delivery,
      "reconcile",
      input,
      () => attemptOf(call).idempotencyKey,
      call,
    );
    if (ending.how === "timeout") delivery.timeoutStage = "reconcile";
    if (ending.how === "threw") delivery.report(ending.error, "reconcile");
    if (ending.how !== "returned" || !isObject(ending.value)) return undefined;
    if (ending.value.state === "failed") return { state: "failed" };
    if (ending.value.state !== "succeeded") return undefined;
    const checked = checkOutput(delivery, ending.value.output);
    const { version } = tool.newest.contract;
    return { state: "succeeded", output: "failure" in checked ? undefined : { version, text: checked.text } };
  }
}

/** A record's input in the newest shape. Undefined if this process cannot give it that shape. */
export function storedInput(delivery: Delivery, { input }: CallRecord): Json | undefined {
  const { tool } = delivery;
  if (!input || !tool?.versions.some(({ contract }) => contract.version === input.version)) return undefined;
  const value = JSON.parse(input.text) as Json;
  if (input.version === tool.newest.contract.version) return value;
  try {
    const upgraded = upgradeInput(tool, input.version, value);
    return upgraded.refusedBy ? undefined : upgraded.input;
  } catch (error) {
    delivery.report(error, "shim");
    return undefined;
  }
}

export function announceSettled(
  { services, eventBase }: Delivery["session"],
  { conversation: conversationId, task: taskId, callId, tool, version }: CallRecord,
  state: Outcome["state"],
  through: "late_result" | "reconcile",
): void {
  services.emit({
    ...eventBase,
    type: "settled",
    conversationId,
    taskId,
    callId,
    tool,
    version,
    state,
    through,
  });
}
