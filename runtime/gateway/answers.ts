import { feedbackText } from "../arguments/feedback.js";
import { writeOutput } from "../arguments/output.js";
import type { Json } from "../core/json.js";
import type { CallState } from "../core/outcome.js";
import type { CallRecord } from "../ledger/records.js";
import type { Delivery } from "./delivery.js";
import { APPROVAL_EXPIRED, type Failure, NOT_CARRIED_OUT, outcomeUnknown } from "./failures.js";
import { shownName } from "./session.js";
import { downgradeOutput } from "./shims.js";
import type { CallResult } from "./types.js";

/** What a delivery is told, with what the task's record and the event need to know about it. */
export interface Answer extends Omit<CallResult, "id" | "tool" | "version"> {
  failure?: Failure;
  /** The output before it was downgraded, where `x-from` looks. */
  newestOutput?: Json;
  withheld?: string;
  /** An earlier delivery of the same call has been accounted for. */
  redelivered?: true;
  /** The ledger's id of the write whose outcome this answer gives. */
  about?: string;
  /** A stored answer that ends its task, though its process may have died before it could see to that. */
  stops?: true;
}

export function refusal(failure: Failure, state: CallState = "rejected"): Answer {
  const { error } = failure;
  const result = feedbackText({ ...failure.say, code: error.code, retryable: error.retryable });
  return { state, result, error: { ...error }, failure };
}

export function unknownOutcome({ session, tool }: Delivery, write: string, own: boolean): Answer {
  const { class: kind, statusTool } = tool?.policy.idempotency ?? {};
  const offered =
    statusTool && session.offers.byTool.has(statusTool) ? shownName(session, statusTool) : undefined;
  const failure = outcomeUnknown(own, kind === "idempotent_write", offered);
  return { ...refusal(failure, own ? "outcome_unknown" : "rejected"), unknownWrite: write };
}

/** A stored output in the shape of the version that this delivery called. Undefined if that cannot be had. */
function outputOf(
  delivery: Delivery,
  stored: CallRecord["output"],
): { output: Json; stored: Json } | undefined {
  if (!stored) return undefined;
  const { tool, offer } = delivery;
  let value = JSON.parse(stored.text) as Json;
  if (stored.unchecked) {
    const version = tool?.versions.find(({ contract }) => contract.version === stored.version);
    const checked =
      version && writeOutput(version.output, value, delivery.session.services.limits.resultBytes);
    if (!checked || "failure" in checked) return undefined;
    value = checked.output;
  }
  if (!tool || !offer || stored.version <= offer.version) return { output: value, stored: value };
  try {
    return { output: downgradeOutput(tool, stored.version, offer.version, value), stored: value };
  } catch (error) {
    delivery.report(error, "shim");
    return undefined;
  }
}

const NOT_AGAIN = "This action had already been done, so it was not done again.";
const NO_RESULT = "The action succeeded, but its result cannot be shown. Do not repeat it.";

/** `duplicate`: another delivery did the work, and the model must not think that it was done twice. */
export function written(delivery: Delivery, stored: CallRecord["output"], duplicate: boolean): Answer {
  const found = outputOf(delivery, stored);
  const replayed = duplicate || undefined;
  if (!found) {
    const message = duplicate ? `${NOT_AGAIN} Its result cannot be shown.` : NO_RESULT;
    return { state: "succeeded", result: JSON.stringify({ succeeded: true, replayed, message }), replayed };
  }
  const { output } = found;
  const told = duplicate
    ? { replayed, message: `${NOT_AGAIN} This is the result from then.`, result: output }
    : output;
  const newestOutput = stored?.version === delivery.tool?.newest.contract.version ? found.stored : undefined;
  return { state: "succeeded", result: JSON.stringify(told), output, replayed, newestOutput };
}

/** What a delivery that has been settled gets, every time. */
export function finalAnswer(delivery: Delivery, record: CallRecord): Answer {
  const again = { redelivered: true, about: record.replayOf ?? record.id } as const;
  if (record.state === "succeeded") {
    return { ...written(delivery, record.output, record.replayOf !== undefined), replayed: true, ...again };
  }
  if (record.refusal) return { ...structuredClone(record.refusal), ...again };
  return {
    ...(record.state === "failed" ? refusal(NOT_CARRIED_OUT, "failed") : refusal(APPROVAL_EXPIRED)),
    ...again,
  };
}

/** The part of an answer that the ledger keeps. It is a copy, since the application gets the original. */
export function storedRefusal({
  state,
  error,
  result,
  unknownWrite,
  failure,
}: Answer): CallRecord["refusal"] {
  const stops = failure?.effect === "stop" || undefined;
  return error && { state, error: structuredClone(error), result, unknownWrite, stops };
}
