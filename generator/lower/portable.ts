import type { LimitKeyword } from "../../runtime/values/describe.js";
import { compilePattern } from "../../runtime/values/pattern.js";
import type { Subset } from "./dialects.js";

// Strict mode compiles a schema to a grammar, and one limit that the engine cannot hold fails the whole request.

/** Lookaround, named groups, word boundaries, backreferences, Unicode classes, control and surrogate escapes. */
const IRREGULAR = /\(\?[^:]|\\[\dbBckpP]|\\u(\{|[dD][89a-fA-F])/;
const NOT_SIMPLE = /\{\d*,?\d{3,},?\}|[*+?}]\?/;
const CLASS = /\[[^\]]*\]/g;
/** Other engines read these as the start of a longer class, a nested class, or an operation on sets. */
const ODD_CLASS = /^\[\^?\]$|.\[|&&|~~|--/;
const SETS: Record<string, string> = { "\\d": "0-9", "\\w": "A-Za-z0-9_" };
const MAX_STEP = 1_000_000;
/** llama.cpp writes a repetition out, and refuses one this long. */
const MAX_REPEATS = 2000;

/** The pattern as it is sent, or undefined if it must go into the description. */
export function portablePattern(pattern: string, level: Subset["patterns"]): string | undefined {
  if (!isRegular(pattern, level)) return undefined;
  return level === "plain" ? plainPattern(pattern) : pattern;
}

/**
 * The same pattern in the forms that llama.cpp reads. It refuses a request with an unanchored one, and after an
 * escape that it does not know, it holds the model to none of the request's schemas.
 */
function plainPattern(pattern: string): string | undefined {
  const plain = pattern.replace(/\[(?:\\.|[^\]])*\]|\\./gs, (part) =>
    part.startsWith("[") ? plainClass(part) : SETS[part] ? `[${SETS[part]}]` : part.replace("\\/", "/"),
  );
  const outline = plain.replace(/\[(?:\\.|[^\]])*\]|\\[$^*+?.()[\]{}|]/gs, "_");
  // Outside a class, it copies a quote or an escaped character into the JSON as it stands.
  if (/\\[sSDWfv]/.test(plain.replaceAll("\\\\", "_")) || /["\\\p{Cc}]/u.test(outline)) return undefined;
  if (outline.match(/(?<=[{,])\d+(?=,?\d*\})/g)?.some((count) => Number(count) >= MAX_REPEATS))
    return undefined;
  let top = outline;
  while (/\([^()]*\)/.test(top)) top = top.replace(/\([^()]*\)/g, "_");
  return /^\^[^|]*\$$/.test(top) ? plain : undefined;
}

function plainClass(set: string): string {
  return set.replace(/\\./gs, (escaped, at: number) => {
    const sign = escaped.slice(1);
    if (!"$^*+?.(){}|/-".includes(sign)) return SETS[escaped] ?? escaped;
    const isSpecial = sign === "-" ? at + 3 < set.length : sign === "^" && at === 1;
    return isSpecial ? `\\x${sign.charCodeAt(0).toString(16)}` : sign;
  });
}

function isRegular(pattern: string, level: Subset["patterns"]): boolean {
  const text = pattern.replaceAll("\\\\", "_");
  if (IRREGULAR.test(text) || (level === "simple" && NOT_SIMPLE.test(text))) return false;
  const unescaped = text.replace(/\\./gs, "_");
  if (unescaped.match(CLASS)?.some((set) => ODD_CLASS.test(set))) return false;
  // Only JavaScript's older syntax forgives needless escapes and stray brackets.
  return !hasInnerAnchor(unescaped.replace(CLASS, "_")) && compilePattern(pattern).unicode;
}

/** Anywhere but at the ends of the outermost branches, an anchor is a lookaround. */
function hasInnerAnchor(outline: string): boolean {
  let depth = 0;
  return [...outline].some((sign, at, signs) => {
    if (sign === "(") depth++;
    if (sign === ")") depth--;
    if (sign !== "^" && sign !== "$") return false;
    return depth > 0 || (signs[sign === "^" ? at - 1 : at + 1] ?? "|") !== "|";
  });
}

/** A grammar spells a bound out digit by digit, which fails for the likes of a float's largest value. */
export function isPortableNumber(keyword: LimitKeyword, value: number): boolean {
  if (String(value).includes("e") || Math.abs(value) > Number.MAX_SAFE_INTEGER) return false;
  if (keyword === "minItems" || keyword === "maxItems") return value < MAX_REPEATS;
  if (keyword !== "multipleOf") return true;
  // llguidance scales a step in binary until it is whole, and gives up on a large result.
  let digits = value;
  while (!Number.isInteger(digits)) digits *= 10;
  return digits < MAX_STEP;
}
