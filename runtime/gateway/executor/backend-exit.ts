import { sensitiveTexts } from "../../arguments/sensitivity.js";
import { type BackendError, isBackendError } from "../../core/backend-error.js";
import type { DeclaredError } from "../../core/contract.js";
import type { Json } from "../../core/json.js";
import { Redactor } from "../../core/redactor.js";
import { BACKEND_ERRORS } from "../api/error-codes.js";
import { type CallWithTool, reportError } from "../state/call.js";
import type { Exit } from "./invoke.js";

/** No contract's output can be this, so a read fails, and a write succeeds with its output withheld. */
const UNREADABLE = Symbol("unreadable");

/** What a `BackendError` means for this call: the table of docs/reference/backends.md. Any other exit stays as it is. */
export function withBackendMeaning(call: CallWithTool, input: Json, mayWrite: boolean, exit: Exit): Exit {
  if (exit.how !== "threw" || !isBackendError(exit.error)) return exit;
  const { error } = exit;
  const { outcome, retryAfterMs } = error;
  // Backends quote the value that they refuse, and the ledger keeps this text.
  const detail =
    error.detail && new Redactor(sensitiveTexts(call.tool.newest.contract.input, input)).text(error.detail);
  const failed = (declared: DeclaredError): Exit & { how: "failed" } => ({
    how: "failed",
    code: declared.code,
    backendError: declared,
    details: detail,
    retryAfterMs,
  });
  const changedNothing = outcome === "refused" || outcome === "unavailable";
  if (changedNothing && mayWrite && error.othersMayHaveActed?.())
    return { ...exit, detail, retry: outcome === "unavailable" };
  if (outcome === "refused") return failed(refusalOf(call, error));
  if (outcome === "unavailable" || (outcome === "lost" && !mayWrite)) {
    // With no answer to show, only the application can find out why.
    if (error.status === undefined) reportError(call, error, "run");
    return failed(BACKEND_ERRORS.unavailable);
  }
  if (outcome === "reported") {
    const isOnceOnly = mayWrite && call.tool.policy.idempotency.class === "non_idempotent_write";
    if (!isOnceOnly) return failed(BACKEND_ERRORS.reported);
    const isKeyed = "write" in call && (call.write as { keyed: boolean } | undefined)?.keyed;
    return isKeyed
      ? { ...exit, detail, retry: false }
      : { ...failed(BACKEND_ERRORS.reported), mayHaveActed: true };
  }
  if (outcome === "unreadable" && mayWrite) {
    reportError(call, error, "run");
    return { how: "returned", value: UNREADABLE };
  }
  return { ...exit, detail, retry: outcome === "lost" };
}

function refusalOf({ tool }: CallWithTool, { status, kind }: BackendError): DeclaredError {
  const declared = tool.policy.errors.find((error) => error.status !== undefined && error.status === status);
  return declared ?? { ...BACKEND_ERRORS.refused, ...(kind && { kind }) };
}
