import type { Json, Place } from "../core/json.js";
import { readDecimal } from "./decimal.js";

/** Why a text was refused. It never quotes a value, which may be a secret. */
export interface JsonFault {
  reason: "syntax" | "cut-off" | "repeated-key" | "unsafe-number" | "too-deep";
  place: Place;
  offset: number;
}

export type ParsedJson = { value: Json; fault?: undefined } | { fault: JsonFault };

/**
 * `JSON.parse`, except where that would silently change the meaning: a repeated key, an integer that a
 * double cannot hold, or a number too large for one. `maxDepth` counts nested arrays and objects.
 */
export function parseJson(text: string, maxDepth: number): ParsedJson {
  // A repeated key leaves the value with fewer keys than the text, and counting is quicker than the scan.
  const keys = countPlainKeys(text, maxDepth);
  if (keys !== undefined) {
    try {
      const value = JSON.parse(text) as Json;
      if (keysIn(value) === keys) return { value };
    } catch {
      // The scan says what is wrong, without quoting the text.
    }
  }
  const fault = scan(text, maxDepth);
  return fault ? { fault } : { value: JSON.parse(text) as Json };
}

const NUMBER = /-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?/y;
const ESCAPE = /\\(?:["\\/bfnrt]|u[0-9a-fA-F]{4})/y;
const UNFINISHED_ESCAPE = /\\(?:u[0-9a-fA-F]{0,3})?$/y;
const UNFINISHED_NUMBER = /(?:-|-?\d+\.|-?\d+(?:\.\d+)?[eE][+-]?)$/y;
/** A literal of fewer characters, with no exponent, is always held exactly enough. */
const SHORTEST_UNSAFE = 16;
const [SPACE, QUOTE, ZERO, NINE, COLON, UPPER_E, LOWER_E] = [32, 34, 48, 57, 58, 69, 101];
const [OPEN_BRACKET, BACKSLASH, CLOSE_BRACKET, OPEN_BRACE, CLOSE_BRACE] = [91, 92, 93, 123, 125];

type Expected = "value" | "first-value" | "key" | "first-key" | "colon" | "comma";

function scan(text: string, maxDepth: number): JsonFault | undefined {
  const place: (string | number)[] = [];
  /** For each open container: an object's keys so far, or null for an array. */
  const open: (Set<string> | null)[] = [];
  let expected: Expected = "value";
  let offset = 0;
  const fault = (reason: JsonFault["reason"]): JsonFault => ({ reason, place, offset });

  while (offset < text.length) {
    const char = text[offset] as string;
    const keys = open[open.length - 1];
    if (char === " " || char === "\n" || char === "\t" || char === "\r") {
      offset++;
    } else if (char === (keys ? "}" : "]") && keys !== undefined && mayClose(expected)) {
      open.pop();
      place.length = open.length;
      expected = "comma";
      offset++;
    } else if (expected === "comma") {
      if (char !== "," || keys === undefined) return fault("syntax");
      const previous = place.pop();
      if (!keys) place.push((previous as number) + 1);
      expected = keys ? "key" : "value";
      offset++;
    } else if (expected === "colon") {
      if (char !== ":") return fault("syntax");
      expected = "value";
      offset++;
    } else if (char === '"') {
      const start = offset;
      offset = endOfString(text, start);
      if (text[offset] !== '"') {
        return fault(
          offset === text.length || matchAt(UNFINISHED_ESCAPE, text, offset) ? "cut-off" : "syntax",
        );
      }
      offset++;
      if (keys && expected !== "value") {
        const written = text.slice(start + 1, offset - 1);
        const key = written.includes("\\") ? (JSON.parse(`"${written}"`) as string) : written;
        place.push(key);
        if (keys.has(key)) return fault("repeated-key");
        keys.add(key);
        expected = "colon";
      } else {
        expected = "comma";
      }
    } else if (expected === "key" || expected === "first-key") {
      return fault("syntax");
    } else if (char === "{" || char === "[") {
      if (open.length >= maxDepth) return fault("too-deep");
      open.push(char === "{" ? new Set() : null);
      if (char === "[") place.push(0);
      expected = char === "{" ? "first-key" : "first-value";
      offset++;
    } else {
      const word = char === "t" ? "true" : char === "f" ? "false" : char === "n" ? "null" : undefined;
      if (word) {
        if (!text.startsWith(word, offset))
          return fault(word.startsWith(text.slice(offset)) ? "cut-off" : "syntax");
        offset += word.length;
      } else {
        const literal = matchAt(NUMBER, text, offset);
        const nearEnd = text.length - offset - (literal?.length ?? 0) <= 2;
        if (nearEnd && matchAt(UNFINISHED_NUMBER, text, offset)) return fault("cut-off");
        if (!literal) return fault("syntax");
        if (!isHeldExactly(literal)) return fault("unsafe-number");
        offset += literal.length;
      }
      expected = "comma";
    }
  }
  return expected === "comma" && open.length === 0 ? undefined : fault("cut-off");
}

function mayClose(expected: Expected): boolean {
  return expected === "comma" || expected === "first-key" || expected === "first-value";
}

function matchAt(pattern: RegExp, text: string, offset: number): string | undefined {
  pattern.lastIndex = offset;
  return pattern.exec(text)?.[0];
}

/** The offset of the closing quote, or of whatever ends the string badly. */
function endOfString(text: string, start: number): number {
  let offset = start + 1;
  while (offset < text.length) {
    const code = text.charCodeAt(offset);
    if (code === QUOTE || code < SPACE) break;
    const width = code === BACKSLASH ? matchAt(ESCAPE, text, offset)?.length : 1;
    if (!width) break;
    offset += width;
  }
  return offset;
}

/**
 * Fractions round, as everywhere. Beyond 2^53 plain digits are refused, since they may be an id that was
 * rounded on its way here; a number such as 6.02e23 passes if it prints back as written.
 */
function isHeldExactly(literal: string): boolean {
  if (literal.length < SHORTEST_UNSAFE && !/e/i.test(literal)) return true;
  const value = Math.abs(Number(literal));
  if (value <= Number.MAX_SAFE_INTEGER) return true;
  if (value === Number.POSITIVE_INFINITY || /^-?\d+$/.test(literal)) return false;
  const [written, held] = [readDecimal(literal), readDecimal(String(value))];
  return written.digits === held.digits && written.exponent === held.exponent;
}

/** How many keys well-formed text has. Undefined if it is too deep, or has a number that may be unsafe. */
function countPlainKeys(text: string, maxDepth: number): number | undefined {
  let [keys, depth, digits] = [0, 0, 0];
  for (let offset = 0; offset < text.length; offset++) {
    const code = text.charCodeAt(offset);
    if (code >= ZERO && code <= NINE) {
      if (++digits >= SHORTEST_UNSAFE) return undefined;
      continue;
    }
    if (code === QUOTE) offset = closingQuote(text, offset);
    else if (code === COLON) keys++;
    else if (code === CLOSE_BRACE || code === CLOSE_BRACKET) depth--;
    else if ((code === OPEN_BRACE || code === OPEN_BRACKET) && ++depth > maxDepth) return undefined;
    else if (digits > 0 && (code === LOWER_E || code === UPPER_E)) return undefined;
    digits = 0;
  }
  return keys;
}

/** Where a string ends if it is well-formed, which is left to `JSON.parse` to see. */
function closingQuote(text: string, start: number): number {
  for (let quote = text.indexOf('"', start + 1); quote >= 0; quote = text.indexOf('"', quote + 1)) {
    let backslashes = 0;
    while (text.charCodeAt(quote - backslashes - 1) === BACKSLASH) backslashes++;
    if (backslashes % 2 === 0) return quote;
  }
  return text.length;
}

function keysIn(value: Json): number {
  if (typeof value !== "object" || value === null) return 0;
  const parts = Array.isArray(value) ? value : Object.values(value);
  let keys = parts === value ? 0 : parts.length;
  for (const part of parts) keys += keysIn(part);
  return keys;
}
