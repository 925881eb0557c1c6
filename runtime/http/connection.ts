import type { Environment } from "../core/backend.js";
import type { HttpSettings } from "../core/backend-settings.js";
import { isHeaderValue, urlFault } from "../core/http-binding.js";
import { Redactor } from "../core/redactor.js";
import { expandVariables } from "../core/variables.js";
import { MAX_OUTPUT_BYTES } from "../values/limits.js";
import { basicCredentials, Tokens } from "./oauth.js";

/** A backend's settings, ready for use. */
export interface Connection {
  who: string;
  url: URL;
  /** Those of the URL too. */
  query: [string, string][];
  /** With names in lower case. */
  headers: Record<string, string>;
  tokens: Tokens | undefined;
  redactor: Redactor;
  maxBytes: number;
}

/** Throws a TypeError, which quotes no value, if a variable is missing or makes a setting unusable. */
export function readConnection(name: string, written: HttpSettings, env: Environment): Connection {
  const { settings, secrets } = expandVariables(name, written, env, "url");
  const { basic, oauth, maxBytes = MAX_OUTPUT_BYTES } = settings;
  const who = `The backend ${name}`;
  const readUrl = (key: string, text: string): URL => {
    const fault = urlFault(text);
    if (fault) throw new TypeError(`The \`${key}\` of the backend ${name} ${fault}.`);
    return new URL(text);
  };
  const url = readUrl("url", settings.url);

  const headers: Record<string, string> = {};
  for (const [header, value] of Object.entries(settings.headers ?? {})) {
    // A variable that was read from a file often ends in a line break.
    if (!isHeaderValue(value.trim()))
      throw new TypeError(
        `The header ${header} of the backend ${name} holds a character that no header can.`,
      );
    headers[header.toLowerCase()] = value.trim();
  }
  if (basic) {
    const credentials = basicCredentials(basic.username.trim(), basic.password.replace(/[\r\n]+$/, ""));
    headers.authorization = `Basic ${credentials}`;
    secrets.push(credentials);
    // With no password to keep secret, the user's name is the key.
    if (basic.password === written.basic?.password && basic.username !== written.basic.username)
      secrets.push(basic.username);
  }
  const configured = Object.entries(settings.query ?? {}).map(([key, value]): [string, string] => [
    key,
    value.trim(),
  ]);
  const query = [
    ...[...url.searchParams].filter(([key]) => !Object.hasOwn(settings.query ?? {}, key)),
    ...configured,
  ];

  const redactor = new Redactor(secrets);
  const tokenUrl = oauth?.tokenUrl.startsWith("/") ? url.origin + oauth.tokenUrl : oauth?.tokenUrl;
  const tokens = oauth && new Tokens(name, readUrl("tokenUrl", tokenUrl as string), oauth, redactor);
  return { who, url, query, headers, tokens, redactor, maxBytes };
}
