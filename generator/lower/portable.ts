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
const MAX_STEP = 1_000_000;

export function isPortablePattern(pattern: string, level: Subset["patterns"]): boolean {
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
  if (keyword !== "multipleOf") return true;
  // llguidance scales a step in binary until it is whole, and gives up on a large result.
  let digits = value;
  while (!Number.isInteger(digits)) digits *= 10;
  return digits < MAX_STEP;
}
