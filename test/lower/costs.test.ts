import { expect, test } from "vitest";
import { describeCosts } from "../../generator/import/costs.js";
import { contractOf, object } from "../support/schemas.js";

const field = (words) => ({ type: "string", description: `Short. ${"Word ".repeat(words)}` });
const tool = (name, fields, more = {}) => contractOf(object(fields), { name, ...more });

test("a small import has no lines about cost", () => {
  expect(describeCosts([tool("a", { x: field(50) }), tool("b", {})])).toEqual([]);
  expect(describeCosts([])).toEqual([]);
});

test("a costly tool is named with its costliest fields, as the contract calls them", () => {
  const fields = { a: field(1), "b<": field(900), c: field(300), d: field(100) };
  expect(describeCosts([tool("cheap", {}), tool("dear", fields)])).toEqual([
    "A model reads about 1,400 tokens on every turn for 2 tools. The costliest:",
    "  dear: 1,400 (b< 920, c 310, d 110)",
    expect.stringContaining("definition.maxBytes"),
  ]);
});

test("a tool counts at the size that it is shown in", () => {
  expect(describeCosts([tool("dear", { a: field(5000) }, { maxDefinitionBytes: 256 })])).toEqual([]);
});

test("a long list has its five costliest named, and the ways to list fewer", () => {
  const lines = describeCosts(Array.from({ length: 60 }, (_, at) => tool(`t${at}`, { a: field(400 + at) })));
  expect(lines.slice(1, -2).map((line) => line.split(":")[0].trim())).toEqual([
    "t59",
    "t58",
    "t57",
    "t56",
    "t55",
  ]);
  expect(lines.at(-1)).toMatch(/--only.*--tag.*serve --search/);
});
