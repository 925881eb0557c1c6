import { BackendError } from "../core/backend-error.js";
import type { HttpSettings } from "../core/backend-settings.js";
import { isObject } from "../core/json.js";
import type { Redactor } from "../core/redactor.js";
import { decodeText, parseExactly } from "./content.js";
import { DEFAULT_HEADERS, exchange, type Success } from "./exchange.js";
import { percentEncode } from "./styles.js";
import { LONGEST_CONNECT_MS } from "./transport.js";

type Grant = NonNullable<HttpSettings["oauth"]>;

export interface Token {
  value: string;
  renewAt: number;
  /** Knows this token and the one before it, besides the backend's other credentials. */
  redactor: Redactor;
}

const MAX_ANSWER_BYTES = 256 * 1024;
const RENEW_EARLY_MS = 30_000;

export function basicCredentials(username: string, password: string): string {
  return Buffer.from(`${username}:${password}`).toString("base64");
}

/** The access tokens of OAuth 2's client credentials grant. */
export class Tokens {
  readonly #who: string;
  readonly #url: URL;
  readonly #grant: Grant;
  readonly #redactor: Redactor;
  #token: Token | undefined;
  #pending: Promise<Token> | undefined;
  #secretInBody = false;

  constructor(backend: string, url: URL, grant: Grant, redactor: Redactor) {
    this.#who = `The token endpoint of the backend ${backend}`;
    this.#url = url;
    this.#grant = { ...grant, clientId: grant.clientId.trim(), clientSecret: grant.clientSecret.trim() };
    this.#redactor = redactor;
  }

  /** A token other than `refused`. Overlapping calls share one request, so no call's signal ends it. */
  get(timeoutMs: number, refused?: Token): Token | Promise<Token> {
    if (refused) refused.renewAt = 0;
    if (this.#token && Date.now() < this.#token.renewAt) return this.#token;
    this.#pending ??= this.#fetch(AbortSignal.timeout(Math.ceil(timeoutMs))).finally(() => {
      this.#pending = undefined;
    });
    return this.#pending;
  }

  async #fetch(signal: AbortSignal): Promise<Token> {
    const askedAt = Date.now();
    const { body } = await this.#ask(signal).catch((error: BackendError) => {
      // With no status, so that the application is told, and no contract's error is picked.
      throw new BackendError("unavailable", error.message, { retryAfterMs: error.retryAfterMs });
    });
    const answer = parseExactly(decodeText(body, ""));
    const { access_token: value, expires_in: seconds } = isObject(answer) ? answer : {};
    if (typeof value !== "string" || !/^[!-~]+$/.test(value))
      throw new BackendError("unavailable", `${this.#who} gave no \`access_token\`.`);
    const lifeMs = Number(seconds ?? Number.NaN) * 1000;
    this.#token = {
      value,
      renewAt: Number.isNaN(lifeMs) ? Infinity : askedAt + Math.max(lifeMs - RENEW_EARLY_MS, lifeMs / 2),
      redactor: this.#redactor.with([value, this.#token?.value ?? ""]),
    };
    return this.#token;
  }

  /** RFC 6749 has two ways to give the secret, and many servers take only one. */
  async #ask(signal: AbortSignal): Promise<Success> {
    try {
      return await this.#post(this.#secretInBody, signal);
    } catch (error) {
      if ((error as BackendError).outcome !== "refused") throw error;
      const answer = await this.#post(!this.#secretInBody, signal);
      this.#secretInBody = !this.#secretInBody;
      return answer;
    }
  }

  #post(secretInBody: boolean, signal: AbortSignal): Promise<Success> {
    const { clientId, clientSecret, scopes = [] } = this.#grant;
    const form = new URLSearchParams({
      grant_type: "client_credentials",
      ...(scopes.length > 0 && { scope: scopes.join(" ") }),
      ...(secretInBody && { client_id: clientId, client_secret: clientSecret }),
    });
    const credentials = basicCredentials(percentEncode(clientId), percentEncode(clientSecret));
    return exchange(
      {
        who: this.#who,
        origin: this.#url,
        method: "POST",
        target: this.#url.pathname + this.#url.search,
        headers: {
          ...DEFAULT_HEADERS,
          "content-type": "application/x-www-form-urlencoded",
          ...(!secretInBody && { authorization: `Basic ${credentials}` }),
        },
        body: Buffer.from(form.toString()),
        connectMs: LONGEST_CONNECT_MS,

        maxBytes: MAX_ANSWER_BYTES,
        writes: true,
        redactor: this.#redactor,
      },
      signal,
    );
  }
}
