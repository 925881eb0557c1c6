import { digest } from "../../ledger/keys.js";
import { ABORTED, badOutput, EXECUTION_FAILED, type Failure, TIMEOUT, withDetails } from "../api/failures.js";
import { callExecutor, checkOutput, declaredFailure } from "../executor/execute.js";
import type { Abandoned, Exit } from "../executor/invoke.js";
import { prepareRetry } from "../executor/retry.js";
import { type Answer, refusal } from "../state/answer.js";
import { type Delivery, describeError, reportError, type ValidCall } from "../state/call.js";
import { downgradeOutput } from "../tools/shims.js";

/** Runs a read that has passed its checks, with its retries. */
export async function runRead(call: ValidCall, { transaction, id }: Delivery): Promise<Answer> {
  const key = (): string => digest("key", id());
  let timeoutStage: Answer["timeoutStage"];
  for (let retries = 0; ; retries++) {
    const exit = await callExecutor(call, "run", call.args.input, key);
    if (exit.how === "timeout") timeoutStage = "run";
    if (exit.how !== "returned" && (await prepareRetry(call, transaction, exit, retries))) continue;
    const answer =
      exit.how === "returned" ? resultOf(call, exit.value) : refusal(failureOf(call, exit), "failed");
    return retries > 0 || timeoutStage ? { ...answer, retries, timeoutStage } : answer;
  }
}

function resultOf(call: ValidCall, returned: unknown): Answer {
  const { tool, offer } = call;
  const checked = checkOutput(call, returned);
  const { resultBytes } = call.session.services.limits;
  if ("failure" in checked) return refusal(badOutput(checked.failure, resultBytes), "failed");
  const newestOutput = checked.output;
  const { version } = tool.newest.contract;
  if (offer.version === version)
    return { state: "succeeded", result: checked.text, output: newestOutput, newestOutput };
  try {
    const output = downgradeOutput(tool, version, offer.version, newestOutput);
    return { state: "succeeded", result: JSON.stringify(output), output, newestOutput };
  } catch (error) {
    reportError(call, error, "shim");
    return refusal(badOutput({ code: "INVALID_OUTPUT", faults: [] }, resultBytes), "failed");
  }
}

function failureOf(call: ValidCall, exit: Exclude<Exit, { how: "returned" }> | Abandoned): Failure {
  if (call.turn.signal?.aborted) return ABORTED;
  if (exit.how === "failed") return declaredFailure(call, exit, "run") ?? EXECUTION_FAILED;
  if (exit.how !== "threw") return TIMEOUT;
  return withDetails(EXECUTION_FAILED, describeError(call, exit.error, "run"));
}
