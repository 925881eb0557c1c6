import type { DeclaredError } from "../../core/contract.js";
import type { CallError } from "../../core/outcome.js";

/**
 * What a failure does to its task. `repair` costs budget, and stops the task if it repeats; `answer` is free,
 * and stops the task only if the same call meets it again with no write between; `terminal` has the same call
 * refused until there has been a write; `stop` ends the task; `none` is no fault of the model's.
 */
export type Effect = "repair" | "answer" | "terminal" | "stop" | "none";

type Traits = Pick<CallError, "kind" | "class" | "retryable"> & { effect: Effect };

const traits = (
  kind: Traits["kind"],
  layer: Traits["class"],
  retryable: boolean,
  effect: Effect,
): Traits => ({
  kind,
  class: layer,
  retryable,
  effect,
});

/** The gateway's own errors. Those about arguments come from `readArguments`. */
export const ERRORS = {
  UNKNOWN_TOOL: traits("INVALID_ARGUMENT", "selection", true, "repair"),
  TOOLS_NOT_ALLOWED: traits("INVALID_ARGUMENT", "selection", false, "repair"),
  TOOL_RETIRED: traits("RESOURCE_NOT_FOUND", "selection", false, "repair"),
  TEMPORARY_UNAVAILABLE: traits("TEMPORARY_UNAVAILABLE", "execution", false, "none"),
  RESPONSE_INCOMPLETE: traits("INVALID_ARGUMENT", "syntax", true, "repair"),
  MALFORMED_CALL: traits("INVALID_ARGUMENT", "correlation", true, "repair"),
  TOO_MANY_CALLS: traits("INVALID_ARGUMENT", "orchestration", true, "repair"),
  UPGRADE_FAILED: traits("INVALID_ARGUMENT", "schema", false, "repair"),
  NOT_AUTHORIZED: traits("NOT_AUTHORIZED", "semantic", false, "stop"),
  CONFLICT: traits("CONFLICT", "semantic", false, "repair"),
  CONFIRM_REPEAT: traits("CONFLICT", "orchestration", true, "repair"),
  ALREADY_DONE: traits("CONFLICT", "orchestration", false, "none"),
  OUTCOME_UNKNOWN: traits("OUTCOME_UNKNOWN", "execution", false, "none"),
  NOT_CARRIED_OUT: traits("TEMPORARY_UNAVAILABLE", "execution", true, "none"),
  TOOL_DISABLED: traits("TEMPORARY_UNAVAILABLE", "execution", false, "none"),
  LEDGER_UNAVAILABLE: traits("TEMPORARY_UNAVAILABLE", "execution", false, "none"),
  TASK_STOPPED: traits("CONFLICT", "orchestration", false, "none"),
  TASK_EXPIRED: traits("CONFLICT", "orchestration", false, "none"),
  ABORTED: traits("TEMPORARY_UNAVAILABLE", "orchestration", false, "none"),
  HELD: traits("CONFLICT", "orchestration", true, "none"),
  NOT_RUN: traits("CONFLICT", "orchestration", true, "none"),
  UNKNOWN_REFERENCE: traits("INVALID_ARGUMENT", "semantic", true, "repair"),
  PREREQUISITE_MISSING: traits("CONFLICT", "semantic", true, "repair"),
  PREREQUISITE_FAILED: traits("CONFLICT", "semantic", true, "repair"),
  CHECK_FAILED: traits("TEMPORARY_UNAVAILABLE", "execution", false, "none"),
  APPROVAL_DENIED: traits("NOT_AUTHORIZED", "semantic", false, "terminal"),
  APPROVAL_EXPIRED: traits("CONFLICT", "orchestration", false, "none"),
  APPROVAL_UNAVAILABLE: traits("NOT_AUTHORIZED", "orchestration", false, "none"),
  TIMEOUT: traits("TEMPORARY_UNAVAILABLE", "execution", true, "repair"),
  EXECUTION_FAILED: traits("TEMPORARY_UNAVAILABLE", "execution", false, "terminal"),
  INVALID_OUTPUT: traits("TEMPORARY_UNAVAILABLE", "execution", false, "terminal"),
  RESULT_TOO_LARGE: traits("INVALID_ARGUMENT", "execution", true, "repair"),
} as const;

/** What a backend's answers stand for, where the contract declares nothing else. */
export const BACKEND_ERRORS = {
  unavailable: {
    code: "BACKEND_UNAVAILABLE",
    kind: "TEMPORARY_UNAVAILABLE",
    message: "The service is not available at the moment. Nothing was changed.",
    repair: "Try again later, or tell the user.",
  },
  refused: {
    code: "BACKEND_REFUSED",
    kind: "INVALID_ARGUMENT",
    message: "The service refused this call. Nothing was changed.",
    repair: "Correct the call if the details show how; otherwise tell the user.",
  },
  reported: {
    code: "BACKEND_ERROR",
    kind: "INVALID_ARGUMENT",
    message: "The tool reported an error.",
    repair: "Correct the call if the details show how; otherwise tell the user.",
  },
} as const satisfies Record<string, DeclaredError>;
