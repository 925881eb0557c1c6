import { isObject } from "../core/json.js";
import { parseJson } from "../values/parse-json.js";
import { type Fields, isBlank } from "./fields.js";

/** Far deeper than any real call, and shallow enough for an SDK to serialise. */
export const MAX_DEPTH = 256;

/**
 * Streamed text, for a field that holds an object. Text that is not exactly one object stays text, so that it
 * is refused for the same reason however often the response is stored and read.
 */
export function parsedOrText(text: string): Fields | string {
  if (isBlank(text)) return {};
  const parsed = parseJson(text, MAX_DEPTH);
  return "value" in parsed && isObject(parsed.value) ? parsed.value : text;
}

/** The arguments for a history that takes nothing but an object. */
export function asObject(sent: unknown): Fields {
  const parsed = typeof sent === "string" ? parseJson(sent, MAX_DEPTH) : { value: sent };
  return "value" in parsed && isObject(parsed.value) && fitsDepth(parsed.value, MAX_DEPTH)
    ? parsed.value
    : {};
}

/** The arguments for a history that takes nothing but text. */
export function asText(sent: unknown): string {
  if (typeof sent === "string") return isBlank(sent) ? "{}" : sent;
  return JSON.stringify(asObject(sent));
}

/** A streamed piece of arguments. Some servers send a value where text belongs, and it must not be lost. */
export function pieceOf(sent: unknown): string {
  if (sent === undefined || sent === null) return "";
  return typeof sent === "string" ? sent : JSON.stringify(sent);
}

/** Some models say `null` for no arguments. */
export function isNull(sent: unknown): boolean {
  return sent === null || (typeof sent === "string" && /^\s*null\s*$/.test(sent));
}

export function isEmpty(sent: unknown): boolean {
  if (isNull(sent)) return true;
  if (typeof sent === "string") return isBlank(sent);
  return sent === undefined || (isObject(sent) && Object.keys(sent).length === 0);
}

function fitsDepth(value: unknown, depth: number): boolean {
  if (typeof value !== "object" || value === null) return true;
  if (depth === 0) return false;
  for (const key in value) if (!fitsDepth((value as Fields)[key], depth - 1)) return false;
  return true;
}
