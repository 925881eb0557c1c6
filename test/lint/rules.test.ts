import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { exampleOf, explainRule } from "../../generator/lint/explain.js";
import { RETIRED } from "../../generator/lint/rulebook.js";
import { RULES, SUBJECTS } from "../../generator/lint/rules/index.js";
import { codesOf, lintExample } from "./support.js";

describe.each([...RULES.values()])("$name", (rule) => {
  test("finds the wrong example, and says what to do", async () => {
    const found = (await lintExample(exampleOf(rule, "wrong"))).find(({ code }) => code === rule.name);
    expect(found).toMatchObject({
      severity: rule.severity ?? "warning",
      remedy: expect.stringMatching(/\w/),
    });
  });

  test("passes the right example", async () => {
    expect(codesOf(await lintExample(exampleOf(rule, "right")))).not.toContain(rule.name);
  });
});

test("a retired name is no rule's, and its successors are", () => {
  expect([...RETIRED.keys()].filter((name) => RULES.has(name))).toEqual([]);
  expect([...RETIRED.values()].flat().filter((name) => !RULES.has(name))).toEqual([]);
});

// Run with -u to rewrite the reference.
test("docs/reference/lint-rules.md ends with every rule", async () => {
  const [manual] = readFileSync(new URL("../../docs/reference/lint-rules.md", import.meta.url), "utf8").split(
    "\n## Rules: ",
  );
  const sections = Object.entries(SUBJECTS).map(
    ([subject, rules]) =>
      `\n## Rules: ${subject.toLowerCase()}\n${rules.map(({ name }) => `\n${explainRule(name)}`).join("")}`,
  );
  const retired = [...RETIRED].map(
    ([name, successors]) =>
      `| \`${name}\` | ${successors.map((one) => `\`${one}\``).join(", ") || "None"} |\n`,
  );
  const withRetired = manual.replace(/(?<=Successors \|\n.*\n)(\|.*\n)*/, retired.join(""));
  await expect(withRetired + sections.join("")).toMatchFileSnapshot("../../docs/reference/lint-rules.md");
});
