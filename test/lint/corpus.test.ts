import { basename, dirname } from "node:path";
import { describe, expect, test } from "vitest";
import { lint } from "../../generator/index.js";
import { corpus, corpusServers } from "../support/corpus.js";
import { codesOf, lintList } from "./support.js";

describe.runIf(corpus)("real tool lists", () => {
  test("every tool is linted or named, and each finding is on a line of the list", {
    timeout: 120_000,
  }, async () => {
    for (const { name, path, tools } of corpusServers()) {
      const { diagnostics, tools: linted } = await lint({ root: dirname(path), paths: [basename(path)] });
      const refused = new Set(
        diagnostics.filter(({ code }) => code === "not-linted").map(({ message }) => message.split(" ")[0]),
      );
      expect(linted + refused.size, name).toBe(tools.length);
      expect(
        diagnostics.every(({ file, sourceLine }) => file === basename(path) && sourceLine !== ""),
        name,
      ).toBe(true);
    }
  });
});

test("among many near copies, each is reported once, not once for each other", async () => {
  const tools = Array.from({ length: 300 }, (_, index) => ({
    name: `get_order_${index}`,
    description: "Read one order with its items.",
  }));
  expect(codesOf(await lintList(tools)).filter((code) => code === "confusable-tools")).toHaveLength(299);
});
