import { parseRegExpLiteral } from "@eslint-community/regexpp";
import fc from "fast-check";
import { expect, test } from "vitest";
import { hasFormat } from "../../runtime/values/formats.js";
import { countingMatcher } from "../../runtime/values/matcher.js";
import { compilePattern } from "../../runtime/values/pattern.js";
import { countedMs, withinSteps } from "../../runtime/values/steps.js";

const limited = (work, limitMs = 500) => withinSteps(work, limitMs);
const matches = (source, text) => limited(() => compilePattern(source).test(text));

const ATOMS = String.raw`a b a b . \w \W \s [ab] [^a] [] [^] 😀 \ud83d \p{L} \1 \2 \k<n> \_ { \c \01`.split(
  " ",
);
const QUANTIFIERS = ["", "", "", "*", "+", "?", "*?", "+?", "??", "{2}", "{0}", "{1,2}", "{2,}", "{0,2}?"];
const OPENERS = ["(", "(", "(?:", "(?<n>", "(?=", "(?!", "(?<=", "(?<!"];

const { choice } = fc.letrec((tie) => ({
  choice: fc.array(tie("sequence"), { minLength: 1, maxLength: 2 }).map((parts) => parts.join("|")),
  sequence: fc.array(tie("term"), { maxLength: 3 }).map((terms) => terms.join("")),
  term: fc.oneof(
    { maxDepth: 3 },
    fc.tuple(fc.constantFrom(...ATOMS), fc.constantFrom(...QUANTIFIERS)).map((parts) => parts.join("")),
    fc.constantFrom("^", "$", "\\b", "\\B", "\\1"),
    fc
      .tuple(fc.constantFrom(...OPENERS), tie("choice"), fc.constantFrom(...QUANTIFIERS))
      .map(([opener, inner, quantifier]) => `${opener}${inner})${quantifier}`),
  ),
}));
const text = fc.string({ unit: fc.constantFrom(..."aaabb _\né😀{", "\ud83d"), maxLength: 6 });

test.each(["", "u"])("answers as JavaScript does, with the flags '%s'", (flags) => {
  const property = fc.property(choice, fc.array(text, { minLength: 8 }), (source, texts) => {
    let native: RegExp;
    try {
      native = new RegExp(`^(?:${source})$`, flags);
      // V8 lets nested groups share a name, against the standard.
      parseRegExpLiteral(native);
    } catch {
      return fc.pre(false);
    }
    expect(texts.map(countingMatcher(native))).toEqual(texts.map((one) => native.test(one)));
  });
  fc.assert(property, { seed: 1, numRuns: 5000 });
});

test.each([
  ["b+c", "abbcd", true],
  ["b+c", "abbd", false],
  ["(?<=\\1(a))b", "aab", true],
  ["(?<=\\1(a))b", "cab", false],
  ["^(?=(a+))a\\1$", "aaa", false],
  ["^(?:(a)|b)+\\1$", "ab", true],
  ["^(['\"]).*\\1$", `"${"a".repeat(9000)}"`, true],
  ["^(?!\\.)(?!.*\\.\\.)[\\w.]+@\\w+$", "a..b@c", false],
])("%s: case %#", (source, one, verdict) => {
  expect(matches(source, one)).toBe(verdict);
});

test("long texts pass the patterns that are usual for them", () => {
  expect(matches("^[A-Za-z0-9+/]*={0,2}$", "a".repeat(2 ** 24))).toBe(true);
  expect(matches("^(?:[A-Za-z0-9+/]{4})*(?:[A-Za-z0-9+/]{2}==)?$", "a".repeat(2 ** 20))).toBe(true);
  expect(matches("^(?:.|\\n)*$", "é".repeat(2 ** 20))).toBe(true);
});

test.each([
  ["^(a+)+$", `${"a".repeat(60)}!`],
  ["^(a|a)*\\1$", `${"a".repeat(60)}!`],
  ["^(?=(a*)*b)", "a".repeat(60)],
  ["\\s*x", " ".repeat(100_000)],
  ["(?:a?){1000000000}", ""],
])("%s is stopped, after the same count each time", (source, one) => {
  const start = countedMs();
  expect(matches(source, one)).toBeUndefined();
  expect(countedMs() - start).toBeCloseTo(500, 1);
});

test("work that catches the stop gets no verdict", () => {
  const work = () => {
    try {
      return compilePattern("^(a+)+$").test(`${"a".repeat(60)}!`);
    } catch {
      return true;
    }
  };
  expect(limited(work, 1)).toBeUndefined();
});

test("the formats that can be slow are counted too", () => {
  expect(limited(() => hasFormat("url", "HTTPS://example.org/a?b=c"))).toBe(true);
  expect(limited(() => hasFormat("url", "https://10.0.0.1/"))).toBe(false);
  expect(limited(() => hasFormat("url", `http://${":".repeat(100_000)}`))).toBeUndefined();
  expect(limited(() => hasFormat("regex", "(a)".repeat(1000)))).toBe(true);
  expect(limited(() => hasFormat("regex", "(a)".repeat(300_000)))).toBeUndefined();
});
