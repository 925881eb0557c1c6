import { writeOutput } from "../../arguments/output.js";
import { hasSensitiveParts, maskSensitive } from "../../arguments/sensitivity.js";
import type { Json } from "../../core/json.js";
import type { CallRecord, StoredInput, StoredOutput } from "../../ledger/records.js";
import type { Outcome } from "../../ledger/transitions.js";
import type { Attachments } from "../../results/attachments.js";
import { outcomeUnknown, withDetails } from "../api/failures.js";
import { shownWith } from "../executor/content.js";
import { checkAttachments, checkOutput, outputLimit, shownResult } from "../executor/output.js";
import { type Answer, refusal } from "../state/answer.js";
import { type CallWithTool, type ReceivedCall, reportError, type ValidCall } from "../state/call.js";
import { type LoadedTool, versionOf } from "../tools/catalogue.js";
import { shownName } from "../tools/offers.js";
import { downgradeOutput, upgradeInput } from "../tools/shims.js";

/** The ledger keeps an output that was withheld from the model up to this size. */
const RAW_OUTPUT_BYTES = 2 ** 20;
const NOT_AGAIN = "This action had already been done, so it was not done again.";
const NO_RESULT = "The action succeeded, but its result cannot be shown. Do not repeat it.";
const NO_ATTACHMENTS = "The action succeeded, but the files that went with its result cannot be shown.";

interface Success {
  readonly outcome: Outcome & { state: "succeeded" };
  /** The code of what was wrong with the output or the attachments. */
  readonly withheld?: string | undefined;
  readonly attachments?: Attachments | undefined;
}

/** What the ledger keeps of a write's output. */
export function successOf(
  call: CallWithTool,
  returned: unknown,
  attachments: Attachments | undefined,
): Success {
  const checked = checkOutput(call, returned);
  if ("failure" in checked) {
    const copy = writeOutput(undefined, returned, RAW_OUTPUT_BYTES);
    return {
      outcome: { state: "succeeded", rawOutput: "text" in copy ? copy.text : undefined },
      withheld: checked.failure.code,
    };
  }
  const sensitive = hasSensitiveOutput(call.tool) || undefined;
  const fault = checkAttachments(call, attachments);
  return {
    withheld: fault?.code,
    attachments: fault ? undefined : attachments,
    outcome: {
      state: "succeeded",
      output: {
        version: call.tool.newest.contract.version,
        text: checked.text,
        sensitive,
        attached: fault || attachments?.list.length ? true : undefined,
      },
    },
  };
}

export function freshSuccess(
  call: ReceivedCall,
  { outcome, withheld, attachments }: Success,
  returned: unknown,
): Answer {
  const answer = storedSuccess(call, outcome, "unmasked", attachments !== undefined);
  if (attachments && answer.output !== undefined) return shownWith(call, answer, attachments, returned);
  if (!withheld) return answer;
  if (outcome.output) return { ...answer, withheld };
  return { ...answer, withheld, rawOutput: outcome.rawOutput === undefined ? returned : answer.rawOutput };
}

/**
 * A stored success as an answer. Only `unmasked` shows sensitive parts. `duplicate`: another call did the work, and
 * the model must not think that it was done twice.
 */
export function storedSuccess(
  call: ReceivedCall,
  record: Pick<CallRecord, "output" | "rawOutput">,
  as: "unmasked" | "masked" | "duplicate",
  hasAttachments = false,
): Answer {
  const found = showStored(call, record.output, as === "unmasked");
  const replayed = as === "duplicate" || undefined;
  if (!found) {
    const message = replayed ? `${NOT_AGAIN} Its result cannot be shown.` : NO_RESULT;
    const raw =
      as === "unmasked" || !mayHoldSecrets(call, record)
        ? (record.rawOutput ?? record.output?.text)
        : undefined;
    const result = JSON.stringify({ succeeded: true, replayed, message });
    return { state: "succeeded", result, replayed, rawOutput: raw && JSON.parse(raw) };
  }
  const { shown, fits, newestOutput } = found;
  const told = replayed
    ? { replayed, message: `${NOT_AGAIN} This is the result from then.`, result: shown }
    : record.output?.attached && !hasAttachments
      ? { succeeded: true, message: NO_ATTACHMENTS, result: shown }
      : shown;
  const { result, cut } = shownResult(call, told);
  return {
    state: "succeeded",
    result,
    cut,
    output: fits ? shown : undefined,
    replayed,
    newestOutput,
  };
}

/** A refusal may quote an earlier result, which format 1 stored unmasked. */
export function withMaskedResult(call: ReceivedCall, version: number, answer: Answer): Answer {
  if (!mayHoldSecrets(call, {})) return answer;
  const mask = (key: string, value: Json): Json | undefined =>
    key === "earlierResult"
      ? showStored(call, { version, text: JSON.stringify(value) }, false)?.shown
      : value;
  return { ...answer, result: JSON.stringify(JSON.parse(answer.result, mask)) };
}

export function mayHoldSecrets({ tool }: ReceivedCall, { output }: Pick<CallRecord, "output">): boolean {
  return output?.sensitive === true || (tool !== undefined && hasSensitiveOutput(tool));
}

function hasSensitiveOutput({ versions }: LoadedTool): boolean {
  return versions.some(({ contract }) => contract.output && hasSensitiveParts(contract.output));
}

interface Shown {
  readonly shown: Json;
  /** False where a mask stands for a value of another type or form. */
  readonly fits: boolean;
  /** Unmasked, for `x-from`. */
  readonly newestOutput: Json | undefined;
}

/** A stored output in the shape of the version that was called. Undefined if it cannot be shown truly and safely. */
export function showStored(
  call: ReceivedCall,
  stored: StoredOutput | undefined,
  reveal: boolean,
): Shown | undefined {
  const { tool, offer } = call;
  const value = stored && readStored(call, stored);
  if (!stored || value === undefined) return undefined;
  const needsMask = !reveal && mayHoldSecrets(call, { output: stored });
  if (!tool || !offer) return needsMask ? undefined : { shown: value, fits: true, newestOutput: undefined };
  const { version: newest } = tool.newest.contract;
  // A step may move or copy a secret to where a mask would miss it.
  if (
    needsMask &&
    !keepsShape(tool, Math.min(stored.version, offer.version), Math.max(stored.version, newest))
  )
    return undefined;
  const converted = convertStored(call, tool, stored.version, offer.version, value);
  if (converted === undefined) return undefined;
  const newestOutput = stored.version === newest ? value : offer.version === newest ? converted : undefined;
  if (!needsMask) return { shown: converted, fits: true, newestOutput };
  const shown = tool.versions.reduce(
    (part, { contract }) => (contract.output ? maskSensitive(contract.output, part) : part),
    converted,
  );
  return { shown, fits: versionOf(tool, offer.version)?.output?.accepts(shown) ?? true, newestOutput };
}

/** An output that a person gave is checked when it is first read with its contract at hand. */
function readStored(call: ReceivedCall, { text, version, unchecked }: StoredOutput): Json | undefined {
  const value = JSON.parse(text) as Json;
  return unchecked ? fitTo(call, version, value) : value;
}

function fitTo({ session, tool }: ReceivedCall, version: number, value: Json): Json | undefined {
  const loaded = tool && versionOf(tool, version);
  const checked = loaded && writeOutput(loaded.output, value, outputLimit(tool, session.services.limits));
  return checked && "output" in checked ? checked.output : undefined;
}

/** Steps lead only from a newer output to an older one, so the other way it passes only if no step lies between. */
function convertStored(
  call: ReceivedCall,
  tool: LoadedTool,
  from: number,
  to: number,
  value: Json,
): Json | undefined {
  if (from === to) return value;
  if (from < to) return keepsShape(tool, from, to) ? fitTo(call, to, value) : undefined;
  try {
    return downgradeOutput(tool, from, to, value);
  } catch (error) {
    reportError(call, error, "shim");
    return undefined;
  }
}

/** Whether this process has every version from one to another, and none has a step that changes the output. */
function keepsShape({ versions }: LoadedTool, first: number, last: number): boolean {
  const way = versions.filter(({ contract }) => contract.version >= first && contract.version <= last);
  return (
    way.length > last - first &&
    !way.slice(1).some(({ contract }) => contract.changes?.some((step) => step.in === "output"))
  );
}

/** `own`: the unknown write is this very call, and not an earlier one that blocks it. */
export function unknownOutcome(
  { session: { offers }, tool }: ReceivedCall,
  write: string,
  own: boolean,
  details?: string,
): Answer {
  const { statusTool } = tool?.policy.idempotency ?? {};
  const offered = statusTool && offers.byTool.has(statusTool) ? shownName(offers, statusTool) : undefined;
  const failure = withDetails(outcomeUnknown(own, tool?.policy.idempotency, offered), details);
  return { ...refusal(failure, own ? "outcome_unknown" : "rejected"), unknownWrite: write };
}

/** `text` is the call's newest input. An operator has no contract at hand, so it is masked now. */
export function inputToStore({ tool, contextDigest: context }: ValidCall, text: string): StoredInput {
  const { version, input } = tool.newest.contract;
  const masked = hasSensitiveParts(input) ? JSON.stringify(maskSensitive(input, JSON.parse(text))) : null;
  return { version, text, context, masked };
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
