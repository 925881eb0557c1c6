import { writeOutput } from "../../arguments/output.js";
import type { Json } from "../../core/json.js";
import type { CallRecord } from "../../ledger/records.js";
import { outcomeUnknown } from "../api/failures.js";
import { type Answer, refusal } from "../state/answer.js";
import { type CallWithTool, type ReceivedCall, reportError } from "../state/call.js";
import { versionOf } from "../tools/catalogue.js";
import { shownName } from "../tools/offers.js";
import { downgradeOutput, upgradeInput } from "../tools/shims.js";

const NOT_AGAIN = "This action had already been done, so it was not done again.";
const NO_RESULT = "The action succeeded, but its result cannot be shown. Do not repeat it.";

/** `duplicate`: another delivery did the work, and the model must not think that it was done twice. */
export function succeeded(call: ReceivedCall, stored: CallRecord["output"], duplicate: boolean): Answer {
  const found = outputOf(call, stored);
  const replayed = duplicate || undefined;
  if (!found) {
    const message = duplicate ? `${NOT_AGAIN} Its result cannot be shown.` : NO_RESULT;
    return { state: "succeeded", result: JSON.stringify({ succeeded: true, replayed, message }), replayed };
  }
  const { output } = found;
  const told = duplicate
    ? { replayed, message: `${NOT_AGAIN} This is the result from then.`, result: output }
    : output;
  const newestOutput = stored?.version === call.tool?.newest.contract.version ? found.stored : undefined;
  return { state: "succeeded", result: JSON.stringify(told), output, replayed, newestOutput };
}

/** `own`: the unknown write is this very call, and not an earlier one that blocks it. */
export function unknownOutcome(
  { session: { offers }, tool }: ReceivedCall,
  write: string,
  own: boolean,
): Answer {
  const { class: kind, statusTool } = tool?.policy.idempotency ?? {};
  const offered = statusTool && offers.byTool.has(statusTool) ? shownName(offers, statusTool) : undefined;
  const failure = outcomeUnknown(own, kind === "idempotent_write", offered);
  return { ...refusal(failure, own ? "outcome_unknown" : "rejected"), unknownWrite: write };
}

/** A stored output in the shape of the version that was called. Undefined if that cannot be had. */
function outputOf(
  call: ReceivedCall,
  stored: CallRecord["output"],
): { output: Json; stored: Json } | undefined {
  if (!stored) return undefined;
  const { tool, offer } = call;
  let value = JSON.parse(stored.text) as Json;
  if (stored.unchecked) {
    const version = tool && versionOf(tool, stored.version);
    const checked = version && writeOutput(version.output, value, call.session.services.limits.resultBytes);
    if (!checked || "failure" in checked) return undefined;
    value = checked.output;
  }
  if (!tool || !offer || stored.version <= offer.version) return { output: value, stored: value };
  try {
    return { output: downgradeOutput(tool, stored.version, offer.version, value), stored: value };
  } catch (error) {
    reportError(call, error, "shim");
    return undefined;
  }
}

/** A record's input in the newest shape. Undefined if this process cannot give it that shape. */
export function storedInput(call: CallWithTool, { input }: CallRecord): Json | undefined {
  if (!input || !versionOf(call.tool, input.version)) return undefined;
  try {
    const upgraded = upgradeInput(call.tool, input.version, JSON.parse(input.text));
    return upgraded.refusedBy ? undefined : upgraded.input;
  } catch (error) {
    reportError(call, error, "shim");
    return undefined;
  }
}
