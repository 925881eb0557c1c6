import { BackendError } from "../core/backend-error.js";
import { takesBody } from "../core/http-binding.js";
import { kindOfStatus, outcomeOfStatus, readRetryAfter } from "../core/http-status.js";
import type { Redactor } from "../core/redactor.js";
import { detailOf } from "./detail.js";
import { type BodyFault, type Incoming, type Outgoing, transmit } from "./transport.js";

export interface Exchange extends Outgoing {
  /** Starts each message, such as `The backend payments`. */
  who: string;

  /** Whether its query holds values of the application's, any of which may be a key. */
  hasOwnQuery?: boolean;
  redactor: Redactor;
}

/** A 2xx answer, read to its end. */
export interface Success extends Incoming {
  body: Buffer;
}

export const DEFAULT_HEADERS: Readonly<Record<string, string>> = {
  accept: "application/json, */*;q=0.8",
  "accept-encoding": "gzip, br",
  "user-agent": "toolc",
};

const MAX_REDIRECTS = 5;
const REDIRECTS = [301, 302, 303, 307, 308];
const BODY_FAULTS: Record<BodyFault, string> = {
  "too-large": "is larger than `maxBytes`",
  "cut-off": "was cut off",
  corrupt: "cannot be decompressed",
};

/** Sends a request, and throws the `BackendError` that anything but a whole 2xx answer stands for. */
export async function exchange(request: Exchange, signal: AbortSignal): Promise<Success> {
  let sent = request;
  for (let redirects = 0; ; redirects++) {
    const answer = await transmit(request.who, sent, signal);
    const { status, body } = answer;
    if (status >= 200 && status < 300) {
      if (typeof body !== "string") return answer as Success;
      if (body === "cut-off" && !request.writes)
        throw new BackendError("lost", `${request.who} gave an answer that ${BODY_FAULTS[body]}.`);
      throw unreadable(request, status, BODY_FAULTS[body]);
    }
    const target = redirects < MAX_REDIRECTS ? safeRedirect(sent, answer) : undefined;
    if (target === undefined) throw failureOf(request, answer);
    sent = { ...request, target };
  }
}

/** `why` completes "The answer ...". A 2xx shows that a write was made only if the request was that write. */
export function unreadable({ who, writes }: Exchange, status: number, why: string): BackendError {
  return new BackendError(writes ? "unreadable" : "unclear", `${who} gave an answer that ${why}.`, {
    status,
    detail: `HTTP ${status}, but the answer ${why}.`,
  });
}

/**
 * Another origin could be one that the model chose. A request with credentials is not followed at all: they may not
 * go with it, and without them the answer could be a stranger's view.
 */
function safeRedirect(request: Exchange, { status, headers: { location } }: Incoming): string | undefined {
  const { origin, method, target, headers, writes, redactor } = request;
  const isAnonymous =
    !request.hasOwnQuery && redactor.isEmpty && Object.keys(headers).every((name) => name in DEFAULT_HEADERS);
  if (!REDIRECTS.includes(status) || writes || takesBody(method) || !isAnonymous) return undefined;
  const base = origin.origin + target;
  const next = location && URL.canParse(location, base) ? new URL(location, base) : undefined;
  return next?.origin === origin.origin ? next.pathname + next.search : undefined;
}

function failureOf({ who, redactor }: Exchange, answer: Incoming): BackendError {
  const { status, headers } = answer;
  const message = `${who} answered with HTTP ${status}.`;
  return new BackendError(outcomeOfStatus(status), message, {
    status,
    detail: detailOf(answer, redactor),
    kind: kindOfStatus(status),
    retryAfterMs: readRetryAfter(headers["retry-after"], headers.date),
  });
}
