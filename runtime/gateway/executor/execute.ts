import { writeOutput } from "../../arguments/output.js";
import type { Json } from "../../core/json.js";
import { declared, type Failure } from "../api/failures.js";
import { type CallWithTool, reportError } from "../state/call.js";
import { CallContext, type CallIds } from "./context.js";
import { type Abandoned, type Exit, Invocation } from "./invoke.js";

const DETAILS_BYTES = 1024;

/** Calls one of an executor's functions, within the tool's timeout. */
export function callExecutor(
  { session, turn, sent, tool }: CallWithTool,
  stage: "check" | "run" | "reconcile",
  input: Json,
  idempotencyKey: () => string,
  ids: CallIds = { conversation: session.conversationId, task: session.taskId, callId: sent.id },
): Promise<Exit | Abandoned> {
  const invocation = new Invocation();
  const context = new CallContext(session, ids, invocation, idempotencyKey);
  // Cutting a write short would only make its outcome unknown.
  const signal = tool.writes && stage === "run" ? undefined : turn.signal;
  return invocation.run(() => tool.executor[stage]?.(input, context), tool.policy.timeoutMs, signal);
}

/** What `ctx.fail` means. Undefined for a code that the contract does not declare. */
export function declaredFailure(
  call: CallWithTool,
  { code, details }: Exit & { how: "failed" },
  stage: "check" | "run",
): Failure | undefined {
  const { name, policy } = call.tool;
  const error = policy.errors.find((candidate) => candidate.code === code);
  if (!error) {
    reportError(call, new Error(`${name} failed with ${code}, which its contract does not declare.`), stage);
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
export function checkOutput(call: CallWithTool, value: unknown): ReturnType<typeof writeOutput> {
  const { name, newest } = call.tool;
  const checked = writeOutput(newest.output, value, call.session.services.limits.resultBytes);
  if ("failure" in checked) {
    const { code, faults } = checked.failure;
    const why =
      faults.length > 0 ? ` Its faults, by path (\`.\` is the whole) and rule: ${faults.join("; ")}.` : "";
    reportError(call, new Error(`The output of ${name} was not passed on: ${code}.${why}`), "output");
  }
  return checked;
}
