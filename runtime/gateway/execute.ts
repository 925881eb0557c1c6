import { setTimeout as sleep } from "node:timers/promises";
import { writeOutput } from "../arguments/output.js";
import type { Json } from "../core/json.js";
import { digest } from "../ledger/keys.js";
import { disabledIn } from "../ledger/switches.js";
import { type Answer, refusal } from "./answers.js";
import { isOverdue, spend } from "./budget.js";
import type { LoadedTool } from "./catalogue.js";
import { CallContext, type CallIds } from "./context.js";
import type { Checked, Delivery } from "./delivery.js";
import { ABORTED, badOutput, declared, EXECUTION_FAILED, type Failure, TIMEOUT } from "./failures.js";
import { type Abandoned, type Ending, Invocation } from "./invoke.js";
import { changeTask, taskIn } from "./session.js";
import { downgradeOutput } from "./shims.js";

const DETAILS_BYTES = 1024;
const LONGEST_BACKOFF_MS = 10_000;

/** Calls one of an executor's functions, within the tool's timeout. */
export function callExecutor(
  delivery: Delivery,
  stage: "check" | "run" | "reconcile",
  input: Json,
  key: () => string,
  ids: CallIds = {
    conversation: delivery.session.conversationId,
    task: delivery.session.taskId,
    callId: delivery.call.id,
  },
): Ending | Promise<Ending | Abandoned> {
  const { session, span } = delivery;
  const { executor, policy, writes } = delivery.tool as LoadedTool;
  const invocation = new Invocation();
  const context = new CallContext(session, ids, invocation, key);
  const start = (): unknown => executor[stage]?.(input, context);
  // Cutting a write short would only make its outcome unknown.
  const signal = writes && stage === "run" ? undefined : session.signal;
  return invocation.run(span ? (): unknown => span.within(start) : start, policy.timeoutMs, signal);
}

/** What `ctx.fail` means. Undefined for a code that the contract does not declare. */
export function declaredFailure(
  delivery: Delivery,
  { code, details }: Ending & { how: "failed" },
  stage: "check" | "run",
): Failure | undefined {
  const { name, policy } = delivery.tool as LoadedTool;
  const error = policy.errors.find((candidate) => candidate.code === code);
  if (!error) {
    delivery.report(new Error(`${name} failed with ${code}, which its contract does not declare.`), stage);
    return undefined;
  }
  const copy = details === undefined ? undefined : writeOutput(undefined, details, DETAILS_BYTES);
  return declared(
    error,
    stage === "check" ? "semantic" : "execution",
    copy && "output" in copy ? copy.output : undefined,
  );
}

/** An executor's output, checked against the newest contract. */
export function checkOutput(delivery: Delivery, value: unknown): ReturnType<typeof writeOutput> {
  const { name, newest } = delivery.tool as LoadedTool;
  const checked = writeOutput(newest.output, value, delivery.session.services.limits.resultBytes);
  if ("failure" in checked) {
    const { code, faults } = checked.failure;
    const why =
      faults.length > 0 ? ` Its faults, by path (\`.\` is the whole) and rule: ${faults.join("; ")}.` : "";
    delivery.report(new Error(`The output of ${name} was not passed on: ${code}.${why}`), "output");
  }
  return checked;
}

/**
 * Pauses and pays for another attempt, if the ending calls for one and nothing forbids it. `alsoKeys` and
 * `alsoDo` join the payment's transaction, and can call the retry off.
 */
export async function earnRetry(
  delivery: Delivery,
  ending: Ending | Abandoned,
  alsoKeys: readonly string[] = [],
  alsoDo: () => boolean = () => true,
): Promise<boolean> {
  const { session, transaction } = delivery;
  const { name, policy, writes } = delivery.tool as LoadedTool;
  const { budget, limits } = session.services;
  const temporary =
    ending.how === "failed"
      ? policy.errors.some(
          ({ code, kind, stop }) => code === ending.code && kind === "TEMPORARY_UNAVAILABLE" && !stop,
        )
      : ending.how === "timeout" && !writes;
  if (
    !temporary ||
    delivery.retries + 1 >= policy.attempts ||
    policy.idempotency.class === "non_idempotent_write"
  )
    return false;
  if (!spend(taskIn(session, transaction), budget)) return false;

  const pauseMs =
    Math.min(limits.backoffMs * 2 ** delivery.retries, LONGEST_BACKOFF_MS) * (0.5 + Math.random() / 2);
  try {
    await sleep(pauseMs, undefined, { signal: session.signal });
    transaction.reset();
    const granted = await transaction.run([...session.keys, ...alsoKeys], () => {
      const task = taskIn(session, transaction);
      const after = spend(task, budget);
      if (!after || task.stop || isOverdue(task, transaction.now, budget)) return false;
      if (disabledIn(transaction).includes(name) || !alsoDo()) return false;
      changeTask(session, transaction, () => after);
      return true;
    });
    if (granted) delivery.retries++;
    return granted;
  } catch (error) {
    if (!session.signal?.aborted) delivery.report(error, "ledger");
    return false;
  }
}

export async function runRead(delivery: Delivery, { tool, offer, input }: Checked): Promise<Answer> {
  const key = (): string => digest("key", delivery.id);
  let ending = await callExecutor(delivery, "run", input, key);
  while (ending.how !== "returned") {
    if (ending.how === "timeout") delivery.timeoutStage = "run";
    if (!(await earnRetry(delivery, ending))) return refusal(readFailure(delivery, ending), "failed");
    ending = await callExecutor(delivery, "run", input, key);
  }

  const checked = checkOutput(delivery, ending.value);
  const { resultBytes } = delivery.session.services.limits;
  if ("failure" in checked) return refusal(badOutput(checked.failure, resultBytes), "failed");
  const newestOutput = checked.output;
  const { version } = tool.newest.contract;
  if (offer.version === version)
    return { state: "succeeded", result: checked.text, output: newestOutput, newestOutput };
  try {
    const output = downgradeOutput(tool, version, offer.version, newestOutput);
    return { state: "succeeded", result: JSON.stringify(output), output, newestOutput };
  } catch (error) {
    delivery.report(error, "shim");
    return refusal(badOutput({ code: "INVALID_OUTPUT", faults: [] }, resultBytes), "failed");
  }
}

function readFailure(delivery: Delivery, ending: Exclude<Ending, { how: "returned" }> | Abandoned): Failure {
  if (delivery.session.signal?.aborted) return ABORTED;
  if (ending.how === "failed") return declaredFailure(delivery, ending, "run") ?? EXECUTION_FAILED;
  if (ending.how !== "threw") return TIMEOUT;
  delivery.report(ending.error, "run");
  return EXECUTION_FAILED;
}
