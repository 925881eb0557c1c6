import { rmSync } from "node:fs";
import { join } from "node:path";
import { generate } from "toolc";
import { expect, test } from "vitest";
import { tsc } from "../support/command.js";
import { readText } from "../support/generated.js";
import { tempProject, writeFiles } from "../support/project.js";
import { object } from "../support/schemas.js";
import { filesOf, integer, labels, list, OUTPUT, rename, text, versionsOf } from "./support.js";

const [v1, v2, v3] = versionsOf(
  {
    input: object({ lines: list(object({ n: text, size: { enum: ["s", "l"] } }, ["n", "size"])) }),
    output: object({ total: text }),
  },
  {
    input: object({ lines: list(integer) }),
    output: object({ total: text }),
    changes: [
      rename("lines[].n", "lines[].count"),
      { map: { field: "lines[].size", values: { s: "small" } } },
      { convert: "lines[]" },
    ],
  },
  {
    input: object({ lines: text }),
    output: object({ total: integer }),
    changes: [{ convert: "lines" }, { convert: "total", ...OUTPUT }],
  },
);
const EXECUTOR = "executors/act.ts";

test("stubs are added as steps need them, typed from the old shape to the new", async () => {
  const root = tempProject(filesOf([v1]));
  await generate({ root });
  const own = readText(root, EXECUTOR)
    .replace("  async run", "  // Mine.\n  async run")
    .replaceAll("\n", "\r\n");
  writeFiles(root, { [EXECUTOR]: own, ...filesOf([v2]) });
  expect((await generate({ root, check: true })).changes).toContainEqual({
    file: EXECUTOR,
    kind: "changed",
    role: "executor",
  });
  await generate({ root });
  const body =
    'return line.size === "small" ? Number(line.count.trim()) : (whole.lines?.[0]?.n.length ?? 0);';
  const filled = readText(root, EXECUTOR).replace(/\(_value\) \{\s*throw.*/, `(line, whole) { ${body}`);
  writeFiles(root, { [EXECUTOR]: filled, ...filesOf([v3]) });
  await generate({ root });

  const written = readText(root, EXECUTOR);
  expect(written).toMatch(
    /Mine\..*convert: \{\s*v2: \{\s*"lines\[\]"\(line, whole\).*v3: \{\s*lines\(_value\).*convertOutput: \{\s*v3: \{\s*total\(/s,
  );
  expect(written).not.toMatch(/[^\r]\n/);
  expect((await generate({ root })).changes).toEqual([]);

  const start = (executors) =>
    `createGateway({ tools, executors: ${executors}, authorize: () => "allow", ledger: memoryLedger() });`;
  writeFiles(root, {
    "uses.ts": [
      'import { createGateway, memoryLedger } from "toolc/runtime";',
      'import { executors } from "./executors/index.js";',
      'import { type ActConverters, type ActExecutor, tools } from "./generated/index.js";',
      start("executors"),
      start("{ act: { run: () => ({}) } }"),
      "export const missing: ActExecutor = { run: () => ({}) };",
      'export const wrong: ActConverters["convert"]["v3"] = { lines: (lines) => lines };',
      'export const back: ActConverters["convertOutput"]["v3"] = { total: (total) => total.toFixed() };',
    ].join("\n"),
  });
  expect(tsc(root).match(/^\S+\(\d+/gm)).toEqual(["uses.ts(5", "uses.ts(6", "uses.ts(7"]);

  rmSync(join(root, "contracts/act/v1.yaml"));
  await generate({ root });
  expect(readText(root, "generated/tools/act.ts")).not.toContain("v2: {");
});

test("a first stub has its converters, and a deleted one comes back", async () => {
  const root = tempProject(filesOf([v1, v2]));
  await generate({ root });
  const stub = readText(root, EXECUTOR);
  expect(stub).toContain('  convert: {\n    v2: {\n      "lines[]"(_value) {\n');
  writeFiles(root, { [EXECUTOR]: stub.replace(/ {2}convert: \{.*?\n {2}\},\n/s, "") });
  await generate({ root });
  expect(readText(root, EXECUTOR)).toBe(stub);
});

test.each([
  [
    "in the list itself",
    { "executors/index.ts": "export const executors = { act: { run() {} } };" },
    "executors/index.ts",
  ],
  [
    "in another file",
    {
      "executors/index.ts":
        'import { convert } from "./old.js";\nexport const executors = { act: { convert, run() {} } };',
      "executors/old.ts": "export const convert = {};",
    },
    "executors/old.ts",
  ],
])("a stub goes where the converters are: %s", async (_, files, edited) => {
  const root = tempProject({ ...filesOf([v1, v2]), ...files });
  const { changes, diagnostics } = await generate({ root });
  expect([changes.filter(({ role }) => role === "executor").map(({ file }) => file), diagnostics]).toEqual([
    [edited],
    [],
  ]);
  expect(readText(root, edited)).toContain('"lines[]"(_value)');
});

test("where a stub might hide a function, there is a warning instead", async () => {
  const index = "export const executors = { act: { ...shared(), run() {} } };";
  const root = tempProject({ ...filesOf([v1, v2]), "executors/index.ts": index });
  expect(labels((await generate({ root })).diagnostics)).toEqual(["warning converter-not-added"]);
  expect(readText(root, "executors/index.ts")).toBe(index);
});
