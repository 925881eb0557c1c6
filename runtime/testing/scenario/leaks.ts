import type { ArgumentForm } from "../../arguments/form.js";
import { generalPath } from "../../arguments/places.js";
import { sensitivityAt } from "../../arguments/sensitivity.js";
import { isObject, type Json, type Place } from "../../core/json.js";
import type { GatewayEvent } from "../../gateway/api/events.js";
import type { CallResult } from "../../gateway/api/index.js";
import type { LoadedTool } from "../../gateway/tools/catalogue.js";

/** A shorter value turns up by chance. Up to the second length, it counts only as a word of its own. */
const [SHORTEST_SECRET, SHORTEST_FRAGMENT] = [4, 8];
/** The fields of an event that hold toolc's own words. */
const FIXED_FIELDS = ["type", "state", "provider", "next", "ending", "error", "through", "timeoutStage"];

/** A value that a tool took or gave. */
export interface Exchange {
  tool: LoadedTool;
  side: "input" | "output";
  value: Json;
}

interface Secret {
  text: string;
  /** Says which it is, without giving it away once more. */
  label: string;
}

/** Asks of the newest input or output what is sensitive in it. */
export function formOf({ newest }: LoadedTool, side: Exchange["side"]): ArgumentForm | undefined {
  const validator = newest[side];
  return validator && { version: { ...newest.contract, input: validator.document }, later: [], validator };
}

export function* leavesOf(value: unknown, place: Place = []): Iterable<[text: string, place: Place]> {
  if (typeof value === "string" || typeof value === "number") yield [String(value), place];
  else if (Array.isArray(value))
    for (const [index, item] of value.entries()) yield* leavesOf(item, [...place, index]);
  else if (isObject(value))
    for (const [key, part] of Object.entries(value)) yield* leavesOf(part, [...place, key]);
}

export function* keysOf(value: unknown, place: Place = []): Iterable<[key: string, owner: Place]> {
  if (typeof value !== "object" || value === null) return;
  const isList = Array.isArray(value);
  for (const [key, part] of Object.entries(value)) {
    if (!isList) yield [key, place];
    yield* keysOf(part, [...place, isList ? Number(key) : key]);
  }
}

function holds(text: string, { text: secret }: Secret): boolean {
  if (secret.length >= SHORTEST_FRAGMENT) return text.toLowerCase().includes(secret.toLowerCase());
  const isWord = (character = ""): boolean => /[\p{L}\p{N}_-]/u.test(character);
  for (let at = text.indexOf(secret); at >= 0; at = text.indexOf(secret, at + 1))
    if (!isWord(text[at - 1]) && !isWord(text[at + secret.length])) return true;
  return false;
}

/** The sensitive values, less any that a contract or an open field of `openSides` also holds: seeing that one proves nothing. */
function sensitiveValues(exchanges: readonly Exchange[], openSides: readonly Exchange["side"][]): Secret[] {
  const forms = exchanges.map(({ tool, side }) => formOf(tool, side));
  if (!forms.some((form) => form && sensitivityAt(form, []) !== "none")) return [];
  const open = [...new Set(exchanges.map(({ tool }) => tool))].map(({ name, policy, versions }) =>
    JSON.stringify(
      [name, policy, versions.map(({ contract }) => [contract.input, contract.output])],
      (key, part) => (key === "examples" ? undefined : part),
    ),
  );
  const secrets = new Map<string, Secret>();
  for (const [index, { tool, side, value }] of exchanges.entries()) {
    const form = forms[index];
    for (const [text, place] of leavesOf(value)) {
      if (form && sensitivityAt(form, place) === "inside")
        secrets.set(text, {
          text,
          label: `The sensitive ${generalPath(form.version.input, place)} of ${tool.name}'s ${side}`,
        });
      else if (openSides.includes(side)) open.push(text);
    }
    // The keys of a sensitive map are data too. A short one is as likely to be a common word.
    for (const [text, owner] of keysOf(value)) {
      if (form && text.length >= SHORTEST_FRAGMENT && sensitivityAt(form, owner) === "inside")
        secrets.set(text, { text, label: `A key in a sensitive part of ${tool.name}'s ${side}` });
    }
  }
  return [...secrets.values()].filter(
    (secret) => secret.text.length >= SHORTEST_SECRET && !open.some((text) => holds(text, secret)),
  );
}

/** The parts of an error that quote data. An earlier result is judged apart. */
function quotedIn({ error, result }: CallResult): unknown {
  if (!error) return undefined;
  const { details } = JSON.parse(result).error;
  return [
    isObject(details) && "earlierResult" in details ? undefined : details,
    error.issues?.map((it) => it.received),
  ];
}

/** The result of another call, where this one was shown it. */
function earlierResultIn({ error, replayed, result }: CallResult): unknown {
  if (error) return JSON.parse(result).error.details?.earlierResult;
  const told = replayed && parsed(result);
  return isObject(told) && told.replayed === true ? told.result : undefined;
}

/** A result that is plain text stays as it is. */
function parsed(result: string): unknown {
  try {
    return JSON.parse(result);
  } catch {
    return result;
  }
}

export interface Evidence {
  exchanges: readonly Exchange[];
  /** Never to be seen anywhere, not even in a result. */
  declared: readonly string[];
  exceptions: readonly unknown[];
  /** Their `rawOutput` is the application's, and may hold anything. */
  results: readonly CallResult[];
  events: readonly GatewayEvent[];
}

/** Every text and number in a value, its keys included. */
export function textsOf(value: unknown): Set<string> {
  return new Set([...leavesOf(value), ...keysOf(value)].map(([text]) => text));
}

function declaredSecrets(declared: readonly string[]): Secret[] {
  return declared.flatMap((text, index) => (text ? { text, label: `Entry ${index} of \`secrets\`` } : []));
}

function foundIn(value: unknown, secrets: readonly Secret[]): Secret | undefined {
  const texts = [...textsOf(value)];
  return secrets.find((secret) => texts.some((text) => holds(text, secret)));
}

/** Names a secret in what an executor gave for the model to read, if there is one. */
export function secretIn(
  { output, details }: { output?: Json; details?: Json },
  { exchanges, declared }: Pick<Evidence, "exchanges" | "declared">,
): string | undefined {
  const inDetails = details !== undefined && foundIn(details, sensitiveValues(exchanges, ["input"]));
  return (inDetails || foundIn([output, details], declaredSecrets(declared)))?.label;
}

/** Says where a secret got out, if one did. */
export function findLeak({ exchanges, declared, exceptions, results, events }: Evidence): string | undefined {
  const given = declaredSecrets(declared);
  const thrown = exceptions.flatMap((error) =>
    error instanceof Error && error.message.length >= SHORTEST_FRAGMENT
      ? { text: error.message, label: "The text of an exception" }
      : [],
  );
  const sensitive = [...given, ...sensitiveValues(exchanges, ["input"])];
  const all = [...sensitive, ...thrown];
  if (all.length === 0) return undefined;

  // An output may echo a sensitive input in an open field, which no mask covers.
  const masked = results.some(earlierResultIn) ? sensitiveValues(exchanges, ["input", "output"]) : [];
  for (const result of results) {
    const found =
      foundIn(quotedIn(result), sensitive) ??
      foundIn(earlierResultIn(result), masked) ??
      foundIn(parsed(result.result), given);
    const where = result.error ? `the error ${result.error.code}` : "the result";
    if (found) return `${found.label} is in ${where} that the model got from ${result.tool}.`;
  }
  const long = all.filter((secret) => given.includes(secret) || secret.text.length >= SHORTEST_FRAGMENT);
  for (const event of events) {
    const free = Object.entries(event).filter(
      ([key, part]) => !FIXED_FIELDS.includes(key) && typeof part !== "number",
    );
    const found = foundIn(
      free.map(([, part]) => part),
      long,
    );
    if (found) return `${found.label} is in a \`${event.type}\` event.`;
  }
  return undefined;
}
