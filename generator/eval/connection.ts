import { setTimeout as sleep } from "node:timers/promises";
import { AwsV4Signer } from "aws4fetch";
import { BackendError } from "../../runtime/core/backend-error.js";
import { outcomeOfStatus, readRetryAfter } from "../../runtime/core/http-status.js";
import { Redactor } from "../../runtime/core/redactor.js";
import { type Incoming, LONGEST_CONNECT_MS, transmit } from "../../runtime/http/transport.js";
import type { Fields } from "../../runtime/providers/fields.js";
import { protocolFor } from "../../runtime/providers/protocols.js";
import type { ModelProvider } from "../../runtime/providers/types.js";
import { tooDeepAt } from "../config/json-size.js";
import { UsageError } from "../diagnostics/usage-error.js";
import { awsRegion, ENDPOINTS } from "./endpoints.js";

/** The provider gave no answer to judge, which says nothing about the model. */
export class Unanswered extends Error {}

interface Failure {
  message: string;
  /** How many attempts this kind of failure is worth. */
  attempts: number;
  waitMs?: number | undefined;
}

const ATTEMPTS = { refused: 1, outage: 4, throttled: 9 };
const FIRST_PAUSE_MS = 500;
const LONGEST_PAUSE_MS = 120_000;
/** After this many requests in a row have failed for good, no more are sent. */
const OUTAGES_IN_A_ROW = 4;
/** A small model on a CPU can take minutes. */
const TIMEOUT_MS = 600_000;
export const MAX_BYTES = 2 ** 25;
/** A response is recorded and sent back, and `JSON.stringify` recurses. */
const MAX_DEPTH = 256;
const SHORTEST_KEY = 12;
const QUOTED_LENGTH = 300;
/** These would meet every request: the key, the model's name or the address is wrong. */
const FATAL_STATUSES = [401, 402, 403, 404];

/** One model at one address. All requests pause together when the provider asks for it. */
export class Connection {
  readonly url: URL;
  readonly #provider: ModelProvider;
  readonly #env: NodeJS.ProcessEnv;
  readonly #key: string | undefined;
  readonly #needsKey: boolean;
  readonly #redactor: Redactor;
  #pausedUntil = 0;
  #outages: string[] = [];

  constructor(provider: ModelProvider, model: string, baseUrl: string | undefined, env: NodeJS.ProcessEnv) {
    const endpoint = ENDPOINTS[provider];
    const given = baseUrl ?? (env[endpoint.urlVariable] || undefined);
    this.url = addressOf(given ?? endpoint.url(env), endpoint.path(model));
    this.#provider = provider;
    this.#env = env;
    this.#key = endpoint.keyVariables.map((name) => env[name]?.trim()).find(Boolean);
    this.#needsKey = given === undefined;
    this.#redactor = new Redactor([this.#key ?? "", env.AWS_SESSION_TOKEN ?? ""].filter(isSecret));
    if (/[^!-~]/.test(this.#key ?? ""))
      throw new UsageError(`${endpoint.keyVariables.at(-1)} holds a space or a character that no key has.`);
  }

  /** The response to one request. Throws `Unanswered` if there is none, and a `UsageError` if there can be none. */
  async send(body: string, signal: AbortSignal): Promise<Fields> {
    for (let attempt = 1; ; attempt++) {
      if (this.#outages.length >= OUTAGES_IN_A_ROW) throw new Unanswered(this.#outages.at(-1));
      while (Date.now() < this.#pausedUntil) await sleep(this.#pausedUntil - Date.now(), null, { signal });
      const result = await this.#attempt(body, signal);
      if ("response" in result) {
        this.#outages = [];
        return result.response;
      }
      const { message, attempts, waitMs = 0 } = result;
      if (attempt >= attempts || waitMs > LONGEST_PAUSE_MS) {
        if (attempts > 1) this.#outages.push(message);
        throw new Unanswered(message);
      }
      const backoff = FIRST_PAUSE_MS * 2 ** (attempt - 1) * (0.5 + Math.random() / 2);
      this.#pausedUntil = Math.max(this.#pausedUntil, Date.now() + Math.max(waitMs, backoff));
    }
  }

  async #attempt(body: string, stop: AbortSignal): Promise<{ response: Fields } | Failure> {
    const { url } = this;
    const request = {
      origin: url,
      method: "POST",
      target: url.pathname + url.search,
      headers: await this.#headers(body),
      body: Buffer.from(body),
      writes: false,
      connectMs: LONGEST_CONNECT_MS,
      maxBytes: MAX_BYTES,
    };
    try {
      return this.#read(
        await transmit(url.host, request, AbortSignal.any([stop, AbortSignal.timeout(TIMEOUT_MS)])),
      );
    } catch (error) {
      if (!(error instanceof BackendError)) throw error;
      return { message: error.message, attempts: ATTEMPTS.outage };
    }
  }

  /** Undefined for anything but a response that has ended. Some servers report their own failure with a 200. */
  responseIn(text: string): Fields | undefined {
    if (tooDeepAt(text, MAX_DEPTH) !== undefined) return undefined;
    try {
      const response: Fields = JSON.parse(text);
      const { ending } = protocolFor(this.#provider).read(response);
      return ending === "failed" || ending === "incomplete" ? undefined : response;
    } catch {
      return undefined;
    }
  }

  #read({ status, headers, body }: Incoming): { response: Fields } | Failure {
    const text = this.#redactor.text(String(body));
    const quoted = text.replace(/\s+/g, " ").slice(0, QUOTED_LENGTH);
    const message = `${this.url.host}${this.url.pathname} answered ${status}: ${quoted}`;
    if (status < 300) {
      const response = this.responseIn(text);
      return response ? { response } : { message, attempts: ATTEMPTS.outage };
    }
    if (status < 400 || FATAL_STATUSES.includes(status)) {
      const key = ENDPOINTS[this.#provider].keyVariables.at(-1);
      throw new UsageError(`${message}\nCheck --provider, --model, --base-url and ${key}.`);
    }
    const kind = status === 429 ? "throttled" : outcomeOfStatus(status) === "lost" ? "outage" : "refused";
    return {
      message,
      attempts: ATTEMPTS[kind],
      waitMs: readRetryAfter(headers["retry-after"], headers.date),
    };
  }

  async #headers(body: string): Promise<Record<string, string>> {
    const endpoint = ENDPOINTS[this.#provider];
    const own = Object.entries(endpoint.headers(this.#key)).filter(([, value]) => value);
    const headers = { "content-type": "application/json", ...Object.fromEntries(own) };
    if (this.#key) return headers;
    const { AWS_ACCESS_KEY_ID: accessKeyId, AWS_SECRET_ACCESS_KEY: secretAccessKey } = this.#env;
    if (this.#provider === "bedrock" && accessKeyId && secretAccessKey) {
      const credentials = { accessKeyId, secretAccessKey, sessionToken: this.#env.AWS_SESSION_TOKEN };
      const scope = { service: "bedrock", region: awsRegion(this.#env) };
      const signer = new AwsV4Signer({ url: this.url.href, headers, body, ...credentials, ...scope });
      return Object.fromEntries((await signer.sign()).headers);
    }
    if (!this.#needsKey) return headers;
    throw new UsageError(
      `An answer is not in the cache, and ${endpoint.keyVariables.at(-1)} is not set. Set it, or give --base-url a server that needs no key.`,
    );
  }
}

/** The SDKs differ on whether a base URL ends in the API's version, so either will do. */
function addressOf(base: string, path: string): URL {
  const url = URL.canParse(base) ? new URL(base) : undefined;
  if (!url || !/^https?:$/.test(url.protocol) || url.username || url.password)
    throw new UsageError("The base URL must start with http:// or https://, and hold no user or password.");
  const version = /^\/v1\w*/.exec(path)?.[0] ?? "";
  url.pathname = url.pathname.replace(new RegExp(`(${version})?/*$`), "") + path;
  return url;
}

/** A local server takes any word for a key, such as `none`, which an answer may well hold. */
function isSecret(key: string): boolean {
  return key.length >= SHORTEST_KEY;
}
