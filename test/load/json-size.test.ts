import { expect, test } from "vitest";
import { excessOf, tooDeepAt } from "../../generator/config/json-size.js";
import { tsconfigFor } from "../../generator/config/tsconfig.js";
import { Sources } from "../../generator/load/sources.js";
import { tempDirectory, writeFiles } from "../support/project.js";

test.each([
  ["[[], {}, []]", undefined],
  ["[[[]]]", 2],
  ['["[[", "\\"[[", "\\\\", []]', undefined],
  ['// "[[[\n[[/* [[ */]]', undefined],
  ['// "\r[[[', 7],
  ['"open\n[[[', 8],
  ["[},[},[},", 6],
])("%j is past two levels at %s", (text, offset) => {
  expect(tooDeepAt(text, 2)).toBe(offset);
});

test("a file may have a million commas and brackets", () => {
  const list = (commas) => `[${"1,".repeat(commas)}1]`;
  expect([excessOf(list(999_999)), excessOf(list(1_000_000))?.message]).toEqual([
    undefined,
    "This file has more than 1000000 commas and brackets.",
  ]);
});

test("a tsconfig that is too deep is refused in its own file", () => {
  const [root, findings] = [tempDirectory(), []];
  writeFiles(root, {
    "tsconfig.json": { extends: "./base.json" },
    "base.json": `{"a":${"[".repeat(50_000)}`,
  });
  tsconfigFor(new Sources(root), "tsconfig.json", "generated/index.ts", findings);
  expect(findings).toMatchObject([
    { at: { file: "base.json" }, message: "This file nests more than 200 levels deep." },
  ]);
});
