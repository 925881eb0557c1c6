import { BackendError, isBackendError } from "../core/backend-error.js";
import { credentialsInUrl, namesCredential, partsOfCredential } from "../core/credentials.js";
import type { ExecutorContext } from "../core/executor.js";
import { headerNameFault, isHeaderValue, isToken, takesBody, urlFault } from "../core/http-binding.js";
import { Redactor } from "../core/redactor.js";
import { MAX_OUTPUT_BYTES } from "../values/limits.js";
import { bodyOf } from "./answer.js";
import { DEFAULT_HEADERS, type Exchange, exchange } from "./exchange.js";
import { unsendable } from "./styles.js";
import { LONGEST_CONNECT_MS } from "./transport.js";

export interface HttpRequestInit {
  /** Default: GET. */
  method?: string;
  headers?: Record<string, string | undefined>;
  /** Sent as JSON. */
  json?: unknown;
  /** Anything that `fetch` takes, such as text, bytes, `URLSearchParams` or `FormData`. */
  body?: ConstructorParameters<typeof Response>[0];
  /** Whether the request may change something. Default: all do but GET, HEAD, OPTIONS and QUERY. */
  writes?: boolean;
  /** To be taken out of the answer, besides the headers and query keys whose names show them to be credentials. */
  secrets?: readonly string[];
  /** The most that is read of the answer. Default: 16 MiB. */
  maxBytes?: number;
}

export interface HttpResponse<Body = unknown> {
  status: number;
  /** With names in lower case. */
  headers: Record<string, string | string[] | undefined>;
  /** Parsed JSON, text or bytes, by its type. Undefined if there is none. */
  body: Body;
}

/** By an attempt's signal: how many of its requests may have changed something, those under way included. */
const attempts = new WeakMap<AbortSignal, { changes: number }>();

/**
 * Sends one request for an executor, and returns a 2xx answer. Anything else throws a `BackendError`: let it reach
 * the gateway, which knows what it means for the tool.
 *
 * @example
 * const { body } = await httpRequest<Refund>(ctx, `${api}/refunds`, { method: "POST", json: input });
 */
export async function httpRequest<Body = unknown>(
  { signal }: Pick<ExecutorContext, "signal">,
  url: string | URL,
  init: HttpRequestInit = {},
): Promise<HttpResponse<Body>> {
  const method = (init.method ?? "GET").toUpperCase();
  const writes = init.writes ?? !["GET", "HEAD", "OPTIONS", "QUERY"].includes(method);
  const attempt = attempts.get(signal) ?? { changes: 0 };
  attempts.set(signal, attempt);
  if (writes) attempt.changes++;
  try {
    const request = await prepare(String(url), method, writes, init);
    const answer = await exchange(request, signal);
    const body = bodyOf(request, answer, true) as Body;
    return { status: answer.status, headers: request.redactor.value(answer.headers), body };
  } catch (error) {
    if (isBackendError(error)) {
      if (writes && (error.outcome === "refused" || error.outcome === "unavailable")) attempt.changes--;
      error.othersMayHaveActed = (): boolean => attempt.changes > 0;
    }
    throw error;
  }
}

async function prepare(
  address: string,
  method: string,
  writes: boolean,
  init: HttpRequestInit,
): Promise<Exchange> {
  const fault = urlFault(address);
  if (fault)
    throw new BackendError("unavailable", `The URL given to httpRequest ${fault}. Nothing was sent.`);
  // A URL's parser would resolve these, and so let a value in the path choose another resource.
  if (/[/\\](\.|%2e){1,2}([/\\]|$)/i.test(address.replace(/[\t\r\n]|[?#].*/gs, "").trim()))
    throw unsendable({ field: "the path" }, "holds the step `.` or `..`");
  const url = new URL(address);
  const content = init.json === undefined ? init.body : JSON.stringify(init.json);
  const encoded = content === undefined || content === null ? undefined : new Response(content);
  if (!isToken(method) || (encoded && !takesBody(method)))
    throw new BackendError("unavailable", "httpRequest was given a wrong method, or a body for GET or HEAD.");

  const contentType = init.json === undefined ? encoded?.headers.get("content-type") : "application/json";
  const headers: Record<string, string> = {
    ...DEFAULT_HEADERS,
    ...(contentType && { "content-type": contentType }),
  };
  const secrets = [...(init.secrets ?? []), ...credentialsInUrl(address)];
  for (const [name, value] of init.headers instanceof Headers
    ? init.headers
    : Object.entries(init.headers ?? {})) {
    if (value === undefined) continue;
    if (headerNameFault(name) || !isHeaderValue(value))
      throw unsendable(
        { field: name },
        "is not a header that can be set, or holds a character that no header can",
      );
    headers[name.toLowerCase()] = value;
    if (namesCredential(name)) secrets.push(...partsOfCredential(value, name));
  }
  return {
    who: `The server at ${url.host}`,
    origin: url,
    method,
    target: url.pathname + url.search,
    headers,
    body: encoded && new Uint8Array(await encoded.arrayBuffer()),
    connectMs: LONGEST_CONNECT_MS,

    maxBytes: init.maxBytes ?? MAX_OUTPUT_BYTES,
    writes,
    redactor: new Redactor(secrets),
  };
}
