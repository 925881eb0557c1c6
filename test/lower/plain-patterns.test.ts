import fc from "fast-check";
import { expect, test } from "vitest";
import { portablePattern } from "../../generator/lower/portable.js";

const plain = (pattern) => portablePattern(pattern, "plain");
const { raw } = String;

test.each([
  [raw`^ord_[0-9a-z]{1,24}$`, raw`^ord_[0-9a-z]{1,24}$`],
  [raw`^\d{4}-\w+$`, raw`^[0-9]{4}-[A-Za-z0-9_]+$`],
  [raw`^[\d\.\-]+\/\.(a|b)$`, raw`^[0-9.-]+/\.(a|b)$`],
  [raw`^[\^a\-z\]\\d]$`, raw`^[\x5ea\x2dz\]\\d]$`],
])("%s is sent as %s", (pattern, sent) => {
  expect(plain(pattern)).toBe(sent);
});

test.each([
  "[0-9]+",
  "^a",
  "a$",
  raw`^a\$`,
  "^a|b$",
  "^a$|^b$",
  raw`^\S+$`,
  raw`^[\s]$`,
  '^"a"$',
  raw`^a\n$`,
  raw`^a\\$`,
  "^a{1,5000}$",
])("%s goes into the description", (pattern) => {
  expect(plain(pattern)).toBeUndefined();
  expect(portablePattern(pattern, "regular")).toBe(pattern);
});

test("a rewritten pattern matches the same texts", () => {
  const inClass = fc.constantFrom("a", "-", "^", "0-5", ...raw`\d \w \- \^ \. \/ \] \\ \$`.split(" "));
  const atom = fc.oneof(
    fc.constantFrom("a", "-", ".", "(a|1)", ...raw`\d \w \. \/ \[ \$`.split(" ")),
    fc.array(inClass, { minLength: 1, maxLength: 4 }).map((parts) => `[${parts.join("")}]`),
  );
  const signs = [..."ab_19-^./]\\$,[Z"];
  const texts = signs.flatMap((first) => [first, ...signs.map((second) => first + second)]);
  const matched = (pattern) => texts.filter(RegExp.prototype.test, new RegExp(pattern, "u"));
  const isValid = (pattern) => {
    try {
      return new RegExp(pattern, "u");
    } catch {
      return false;
    }
  };
  const patterns = fc.array(atom, { minLength: 1, maxLength: 2 }).map((atoms) => `^${atoms.join("")}$`);
  fc.assert(
    fc.property(patterns.filter(isValid), (pattern) => {
      expect(matched(plain(pattern) ?? pattern)).toEqual(matched(pattern));
    }),
    { seed: 1, numRuns: 3000 },
  );
});
