import type { Json } from "../core/json.js";

/** `JSON.stringify` escapes half of a surrogate pair, and nothing else, in this way. */
const ESCAPES = /\\(?:\\|ud[89a-f][0-9a-f]{2})/g;

/** What the model reads of a value: a string as it is, and anything else as JSON. `json` is that, if it is at hand. */
export function resultText(value: Json, json?: string): string {
  return typeof value === "string" ? value.toWellFormed() : wellFormedJson(json ?? JSON.stringify(value));
}

/** Strict parsers refuse half of an emoji, even as an escape. */
export function wellFormedJson(json: string): string {
  return json.includes("\\ud")
    ? json.replace(ESCAPES, (escaped) => (escaped === "\\\\" ? escaped : "\ufffd"))
    : json;
}
