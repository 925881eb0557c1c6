import { join } from "node:path";
import { expect, test } from "vitest";
import { CODES } from "../../generator/diagnostics/codes.js";
import { readFiles, repository } from "../support/project.js";

const listed = Object.values(CODES).flatMap((group) => Object.keys(group));
const source = Object.entries(readFiles(join(repository, "generator")))
  .filter(([path]) => path !== "diagnostics/codes.ts")
  .map(([, text]) => text)
  .join("\n");

test("every code that the compiler reports is in the table, once", () => {
  const used = [
    ...source.matchAll(/(?:\b(?:error|warning|fault|refuse)\(|\bcode:)\s*"([a-z\d]+(?:-[a-z\d]+)+)"/g),
  ];
  expect(used.length).toBeGreaterThan(30);
  expect([...new Set(used.map(([, code]) => code))].filter((code) => !listed.includes(code))).toEqual([]);
  expect(new Set(listed).size).toBe(listed.length);
});

test("the table has no code that is never reported", () => {
  expect(listed.filter((code) => !source.includes(`"${code}"`))).toEqual([]);
});

// Run with -u to rewrite the tables.
test("docs/reference/diagnostics.md lists the codes", async () => {
  const page = readFiles(join(repository, "docs/reference"))["diagnostics.md"];
  const tables = Object.entries(CODES).map(([subject, group]) => {
    const rows = Object.entries(group).map(([code, meaning]) => `| \`${code}\` | ${meaning} |\n`);
    return `\n### ${subject}\n\n| Code | Meaning |\n|---|---|\n${rows.join("")}`;
  });
  await expect(page.split("\n### ")[0] + tables.join("")).toMatchFileSnapshot(
    "../../docs/reference/diagnostics.md",
  );
});
