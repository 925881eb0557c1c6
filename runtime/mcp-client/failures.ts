import {
  INVALID_PARAMS,
  METHOD_NOT_FOUND,
  PARSE_ERROR,
  ProtocolError,
  SdkError,
  SdkErrorCode,
  SdkHttpError,
} from "@modelcontextprotocol/client";
import { BackendError, type BackendErrorOptions, type BackendOutcome } from "../core/backend-error.js";
import { outcomeOfStatus, readRetryAfter } from "../core/http-status.js";
import { STREAM_ENDED, StatusError } from "./http.js";

const MAX_REASON = 500;
/** The headers, the capabilities or the revision of a request are not those that the server wants. */
const [HEADER_MISMATCH, MISSING_CAPABILITY, UNSUPPORTED_VERSION] = [-32020, -32021, -32022];
const BEFORE_THE_TOOL = [
  PARSE_ERROR,
  METHOD_NOT_FOUND,
  INVALID_PARAMS,
  HEADER_MISMATCH,
  MISSING_CAPABILITY,
  UNSUPPORTED_VERSION,
];
/** The official servers also say "invalid params" of a tool's own result, when the tool has run. */
const ABOUT_THE_RESULT = /tools\/call result|output validation|structured content/i;
const NEEDS_INPUT = "The tool asked for more input, which cannot be given here.";

type Meaning = BackendErrorOptions & { outcome: BackendOutcome };

/** What a failed call proves. */
export function meaningOf(error: unknown): Meaning {
  const status = statusOf(error);
  if (status !== undefined) {
    const outcome = outcomeOfStatus(status);
    const said = outcome === "refused" && error instanceof SdkHttpError && error.data?.text;
    const detail = said ? `HTTP ${status}: ${said}` : `HTTP ${status}`;
    return { outcome, status, detail, retryAfterMs: retryAfterOf(error) };
  }
  if (error instanceof ProtocolError) {
    if (error.data === STREAM_ENDED) return { outcome: "lost" };
    const isRefusal = BEFORE_THE_TOOL.includes(error.code) && !ABOUT_THE_RESULT.test(error.message);
    return { outcome: isRefusal ? "refused" : "reported", detail: error.message };
  }
  const code = error instanceof SdkError ? error.code : undefined;
  if (code === SdkErrorCode.NotConnected || wasNeverSent(error)) return { outcome: "unavailable" };
  if (code === SdkErrorCode.UnsupportedResultType) return { outcome: "reported", detail: NEEDS_INPUT };
  const isUnreadable =
    code === SdkErrorCode.InvalidResult ||
    code === SdkErrorCode.ClientHttpUnexpectedContent ||
    error instanceof SyntaxError ||
    error instanceof RangeError;
  // Not `unreadable`, which would mean success: the answer may have been an error.
  return isUnreadable ? { outcome: "unclear", detail: "The answer cannot be read." } : { outcome: "lost" };
}

/** Whether the server turned a call away because it no longer knows the connection, as after its own restart. */
export function isStale(error: unknown, hasSession: boolean): boolean {
  if (error instanceof ProtocolError) return [HEADER_MISMATCH, UNSUPPORTED_VERSION].includes(error.code);
  // The protocol says 404, and many servers say 400.
  return hasSession && [400, 404].includes(statusOf(error) ?? 0);
}

export function failureOfStart(error: unknown, message: string): BackendError {
  return new BackendError("unavailable", message, {
    retryAfterMs: causesOf(error).map(retryAfterOf).find(Boolean),
  });
}

/** A few words for the application. `redact` is applied before they are cut. */
export function describeFailure(error: unknown, redact: (text: string) => string): string {
  const cause = causesOf(error).at(-1);
  if (cause instanceof SdkHttpError) return `it answered with HTTP ${cause.status}`;
  if (cause instanceof SdkError && cause.code === SdkErrorCode.RequestTimeout)
    return "it did not answer in time";
  const { message, code, syscall, path } = Object(cause);
  if (code === "ENOENT" && syscall?.startsWith("spawn"))
    return redact(`the program ${path}, or the folder to start it in, was not found`);
  return redact(String(message || code)).slice(0, MAX_REASON);
}

function statusOf(error: unknown): number | undefined {
  if (error instanceof StatusError) return error.response.status;
  return error instanceof SdkHttpError ? error.status : undefined;
}

function retryAfterOf(error: unknown): number | undefined {
  if (!(error instanceof StatusError)) return undefined;
  const { headers } = error.response;
  return readRetryAfter(headers.get("retry-after") ?? "", headers.get("date") ?? "");
}

/** No address, no connection or no trusted certificate. */
function wasNeverSent(error: unknown): boolean {
  return causesOf(error).some((cause) => {
    const { syscall, code } = Object(cause);
    return (
      syscall === "connect" || syscall === "getaddrinfo" || /CONNECT_TIMEOUT|CERT|ECONNREFUSED/.test(code)
    );
  });
}

function causesOf(error: unknown): unknown[] {
  const causes = [error];
  for (let cause = Object(error).cause; cause && !causes.includes(cause); cause = cause.cause)
    causes.push(cause);
  return causes;
}
