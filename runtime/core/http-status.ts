import type { BackendOutcome } from "./backend-error.js";
import type { ErrorKind } from "./contract.js";

/** What an HTTP status other than 2xx shows of a request. */
export function outcomeOfStatus(status: number): BackendOutcome {
  if (status < 400) return "unclear";
  if (status === 429) return "unavailable";
  return status === 408 || status >= 500 ? "lost" : "refused";
}

/** Of a refusal. Never NOT_AUTHORIZED, which would end the task: a 401 or 403 is about the application's key, not its user. */
export function kindOfStatus(status: number): ErrorKind {
  if (status === 404 || status === 410) return "RESOURCE_NOT_FOUND";
  return [409, 412, 423].includes(status) ? "CONFLICT" : "INVALID_ARGUMENT";
}

/** In milliseconds. A date is held against the server's own clock, where it gives that. */
export function readRetryAfter(value = "", date = ""): number | undefined {
  const wait = /^\d+(\.\d+)?$/.test(value)
    ? Number(value) * 1000
    : Date.parse(value) - (Date.parse(date) || Date.now());
  return Number.isFinite(wait) ? Math.max(Math.ceil(wait), 0) : undefined;
}
