import {
  ABORTED,
  badOutput,
  EXECUTION_FAILED,
  type Failure,
  TIMEOUT,
  withDetails,
  withQuote,
} from "../api/failures.js";
import { shownWith } from "../executor/content.js";
import { callExecutor, declaredFailure } from "../executor/execute.js";
import type { Abandoned, Exit } from "../executor/invoke.js";
import { checkAttachments, checkOutput, outputLimit, shownResult } from "../executor/output.js";
import { prepareRetry } from "../executor/retry.js";
import { type Answer, refusal } from "../state/answer.js";
import { type Delivery, describeError, reportError, type ValidCall } from "../state/call.js";
import { idempotencyKeyOf } from "../tools/catalogue.js";
import { downgradeOutput } from "../tools/shims.js";

/** Runs a read that has passed its checks, with its retries. */
export async function runRead(call: ValidCall, { transaction, id }: Delivery): Promise<Answer> {
  const key = (): string => idempotencyKeyOf(call.tool, id());
  let timeoutStage: Answer["timeoutStage"];
  for (let retries = 0; ; retries++) {
    const exit = await callExecutor(call, "run", call.args.input, key);
    if (exit.how === "timeout") timeoutStage = "run";
    if (exit.how !== "returned" && (await prepareRetry(call, transaction, exit, retries))) continue;
    const answer = exit.how === "returned" ? resultOf(call, exit) : refusal(failureOf(call, exit), "failed");
    return retries > 0 || timeoutStage ? { ...answer, retries, timeoutStage } : answer;
  }
}

function resultOf(call: ValidCall, { value, attachments }: Exit & { how: "returned" }): Answer {
  const { tool, offer } = call;
  const { limits } = call.session.services;
  const checked = checkOutput(call, value);
  if ("failure" in checked) return refusal(badOutput(checked.failure, outputLimit(tool, limits)), "failed");
  const fault = checkAttachments(call, attachments);
  if (fault)
    return refusal(
      badOutput({ code: fault.code, faults: ["attachments"] }, limits.attachmentBytes),
      "failed",
    );
  const newestOutput = checked.output;
  const { version } = tool.newest.contract;
  const isNewest = offer.version === version;
  try {
    const output = isNewest ? newestOutput : downgradeOutput(tool, version, offer.version, newestOutput);
    const shown = shownResult(call, output, isNewest ? checked.text : undefined);
    const answer: Answer = { state: "succeeded", result: shown.result, cut: shown.cut, output, newestOutput };
    return attachments ? shownWith(call, answer, attachments, value) : answer;
  } catch (error) {
    reportError(call, error, "shim");
    return refusal(badOutput({ code: "INVALID_OUTPUT", faults: [] }, limits.resultBytes), "failed");
  }
}

function failureOf(call: ValidCall, exit: Exclude<Exit, { how: "returned" }> | Abandoned): Failure {
  if (call.turn.signal?.aborted) return ABORTED;
  if (exit.how === "failed") return declaredFailure(call, exit, "run") ?? EXECUTION_FAILED;
  if (exit.how !== "threw") return TIMEOUT;
  return withQuote(withDetails(EXECUTION_FAILED, describeError(call, exit.error, "run")), exit.detail);
}
