import { RegExpParser } from "@eslint-community/regexpp";
import { compilePattern } from "../../runtime/values/pattern.js";
import { all, not, pattern, type Term } from "./terms.js";

/** Lookaheads at the very start, as in `^(?!admin$)\w+$`, are patterns of their own, which automata can follow. */
export function patternTerm(source: string): Term {
  if (!/^\^\(\?[=!]/.test(source) || /\\[1-9k]/.test(source)) return pattern(source);
  const { unicode } = compilePattern(source);
  const [only, another] = new RegExpParser().parsePattern(source, 0, source.length, { unicode }).alternatives;
  const first = only?.elements[1];
  if (another || first?.type !== "Assertion" || first.kind !== "lookahead") return pattern(source);
  const [ahead, rest] = [
    `^(?:${source.slice(first.start + 3, first.end - 1)})`,
    `^${source.slice(first.end)}`,
  ];
  if ([ahead, rest].some((part) => compilePattern(part).unicode !== unicode)) return pattern(source);
  return all([first.negate ? not(pattern(ahead)) : pattern(ahead), patternTerm(rest)]);
}
