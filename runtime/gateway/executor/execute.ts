import { writeOutput } from "../../arguments/output.js";
import type { Json } from "../../core/json.js";
import { declared, type Failure, fromBackend } from "../api/failures.js";
import { type CallWithTool, reportError } from "../state/call.js";
import { withBackendMeaning } from "./backend-exit.js";
import { CallContext, type CallIds } from "./context.js";
import { type Abandoned, type Exit, Invocation } from "./invoke.js";

const DETAILS_BYTES = 1024;
/** Time for a cancelled write to say how it ended, which is of more use than an unknown outcome. */
const CANCEL_GRACE_MS = 500;

/** Calls one of an executor's functions, within the tool's timeout. */
export function callExecutor(
  call: CallWithTool,
  stage: "check" | "run" | "reconcile",
  input: Json,
  idempotencyKey: () => string,
  ids: CallIds = {
    conversation: call.session.conversationId,
    task: call.session.taskId,
    callId: call.sent.id,
  },
): Promise<Exit | Abandoned> {
  const { turn, tool } = call;
  const invocation = new Invocation((exit) =>
    withBackendMeaning(call, input, tool.writes && stage === "run", exit),
  );
  const context = new CallContext(call, stage === "run", ids, invocation, idempotencyKey);
  const start = (): unknown => tool.executor[stage]?.(input, context);
  const { timeoutMs, idempotency } = tool.policy;
  if (!tool.writes || stage !== "run") return invocation.run(start, timeoutMs, turn.signal);
  // Cutting any other write short would make its outcome unknown, and block its tool.
  return invocation.run(
    start,
    timeoutMs,
    idempotency.class === "repeatable_write" ? turn.signal : undefined,
    CANCEL_GRACE_MS,
  );
}

/** What `ctx.fail` means. Undefined for a code that the contract does not declare. */
export function declaredFailure(
  call: CallWithTool,
  { code, details, retryAfterMs, backendError, mayHaveActed }: Exit & { how: "failed" },
  stage: "check" | "run",
): Failure | undefined {
  const { name, policy } = call.tool;
  const layer = stage === "check" ? "semantic" : "execution";
  if (backendError)
    return fromBackend(declared(backendError, layer, undefined, retryAfterMs), details, mayHaveActed);
  const error = policy.errors.find((candidate) => candidate.code === code);
  if (!error) {
    reportError(call, new Error(`${name} failed with ${code}, which its contract does not declare.`), stage);
    return undefined;
  }
  const copy = details === undefined ? undefined : writeOutput(undefined, details, DETAILS_BYTES);
  return declared(error, layer, copy && "output" in copy ? copy.output : undefined, retryAfterMs);
}
