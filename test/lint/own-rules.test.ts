import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { toolc, tsc } from "../support/command.js";
import {
  contract,
  readFiles,
  repository,
  tempDirectory,
  tempProject,
  writeFiles,
} from "../support/project.js";

const manual = readFileSync(join(repository, "docs/reference/lint.md"), "utf8").split("## Your own rules")[1];
const [settings, example] = [...manual.matchAll(/```\w+\n(.*?)```/gs)].map(([, text]) => text);
const NAME = "acme/no-tenant-field";
const CONTRACT = `name: ping_host
version: 1
purpose: See whether a machine answers.
idempotency: read_only
input:
  properties:
    tenant_id: { type: string, description: As shown on the invoice. }
`;
const project = (files = {}) =>
  tempProject({ "toolc.yaml": settings, "lint-rules.ts": example, "contracts/a.yaml": CONTRACT, ...files });
const json = (root, ...args) => JSON.parse(toolc(root, ["lint", ...args, "--format", "json"]).stdout);
const own = (root, ...args) => json(root, ...args).filter(({ code }) => code === NAME);

test("the example in the docs type-checks, runs, is explained, and reaches SARIF and the catalogue", () => {
  const root = project();
  expect(tsc(root)).toBe("");
  expect(json(root)).toMatchObject([{ code: NAME, severity: "error", line: 7, field: "tenant_id" }]);
  expect(toolc(root, ["lint", "--explain"]).stdout).toContain(`Your own:\n  ${NAME}\n`);
  expect(toolc(root, ["lint", "--explain", NAME]).stdout).toMatch(/tenant[\s\S]*# Wrong[\s\S]*# Right/);
  expect(JSON.parse(toolc(root, ["lint", "--format", "sarif"]).stdout).runs[0].results).toMatchObject([
    { ruleId: NAME },
  ]);
  toolc(root, ["docs"]);
  expect(readFileSync(join(root, "catalogue.html"), "utf8")).toContain("no-tenant-field");
});

test("settings, comments, presets, lists and the baseline work as for toolc's rules", () => {
  const list = [{ name: "ping_host", inputSchema: { type: "object", properties: { tenant_id: {} } } }];
  const root = project({ "toolc.yaml": `${settings}  rules: { ${NAME}: warning }\n`, "tools.json": list });
  expect(own(root, "tools.json")).toMatchObject([{ severity: "warning", file: "tools.json", line: 7 }]);
  toolc(root, ["lint", "--baseline", "write"]);
  expect(json(root)).toEqual([]);
  expect(
    json(project({ "contracts/a.yaml": `# toolc-ignore-file ${NAME}: Staff only.\n${CONTRACT}` })),
  ).toEqual([]);
  const strict = project({ "lint-rules.ts": example.replace("severity:", 'preset: "strict", severity:') });
  expect([own(strict).length, own(strict, "--preset", "strict").length]).toEqual([0, 1]);
});

const withModule = (file, text) =>
  tempProject({
    "toolc.yaml": `lint:\n  modules:\n    - ${file}\n  rules: { mine: warning }\n`,
    "contracts/a.yaml": contract("ping_host", {
      input: { properties: { timeout: { type: "integer", description: "How long to wait." } } },
    }),
    ...(text && { [file]: text }),
  });
const rule = (check, name = "mine") => `{ name: "${name}", reason: "Because.", check: ${check} }`;

test("a CommonJS module may give a list, and two faults may share a place", () => {
  const check = `({ tools: [tool] }) => ["A.", "B."].map((message) => ({ tool, at: tool.places.key("name"), message, remedy: "C." }))`;
  const found = json(withModule("rules.cjs", `module.exports = [${rule(check)}];`));
  expect(found.filter(({ code }) => code === "mine").map(({ message }) => message)).toEqual([
    "A. C.",
    "B. C.",
  ]);
});

test.each([
  [undefined, /There is no module rules.js/],
  ["export default {", /rules.js could not be loaded/],
  ['import "no-such-package";', /could not be loaded.*no-such-package/],
  ["export const other = 1;", /exports no rule/],
  [`export default ${rule("() => []", "My Rule")};`, /`name`.*kebab case/],
  [`export default ${rule("() => []", "missing-unit")};`, /`missing-unit`, but that name is taken/],
  [`export default ${rule("() => []", "needs-contract")};`, /name is taken/],
  [`export default [${rule("() => []")}, ${rule("() => []")}];`, /name is taken/],
  [
    `\nexport default ${rule('() => { throw new Error("No luck"); }')};`,
    /`mine` failed: Error: No luck \(rules.js:2\)/,
  ],
  [`export default ${rule('() => [{ message: "A." }]')};`, /must return a list of/],
  ...["field: tool.fields[0]", 'words: ["A"]', 'fix: "Do it."', 'other: "b"', 'at: { pointer: "" }'].map(
    (part) => [
      `export default ${rule(`({ tools: [tool] }) => [{ tool, at: tool.places.key("name"), message: "A.", remedy: "B.", ${part} }]`)};`,
      /must return a list of/,
    ],
  ),
  [`export default ${rule('async () => { throw new Error("Late"); }')};`, /cannot be async/],
])(
  "a faulty module gets an error at its line of toolc.yaml, and the other rules run: %j",
  (text, message) => {
    expect(json(withModule("rules.js", text))).toMatchObject([
      { code: "missing-unit" },
      {
        code: "invalid-rule",
        severity: "error",
        file: "toolc.yaml",
        line: 3,
        message: expect.stringMatching(message),
      },
    ]);
  },
);

test("a project without toolc is told to install it, unless its rules import only types", () => {
  const bare = (text) => {
    const root = tempDirectory();
    writeFiles(root, { "toolc.yaml": settings, "lint-rules.ts": text, "contracts/a.yaml": CONTRACT });
    return json(root);
  };
  expect(bare(example)).toMatchObject([
    { message: expect.stringMatching(/toolc\S*\. Install toolc in this project/) },
  ]);
  expect(
    bare(`import type { Rule } from "toolc/lint"; export default ${rule("() => []")} satisfies Rule;`),
  ).toEqual([]);
});

test("only lint and docs run modules, and never those of another revision", () => {
  const marking = `import { writeFileSync } from "node:fs";
    writeFileSync(process.env.MARK, "");
    export default ${rule("() => []")};`;
  const other = withModule("rules.js", marking);
  const root = withModule("rules.js", `export default ${rule("() => []")};`);
  const env = { MARK: join(root, "ran") };
  for (const command of ["breaking", "docs"])
    expect(toolc(root, [command, "--against", other], env).status).toBe(0);
  writeFiles(root, { "rules.js": marking });
  for (const args of [["generate"], ["lint", "--cost"]]) expect(toolc(root, args, env).status).toBe(0);
  expect(existsSync(env.MARK)).toBe(false);
  toolc(root, ["lint"], env);
  expect(existsSync(env.MARK)).toBe(true);
});

test("--fix makes no change that a team's rule proposes to what a call means", () => {
  const check = `({ tools: [tool] }) => {
    const at = tool.places.use(tool.fields[0].schema);
    return [{ tool, at, message: "A.", remedy: "B.", fix: { set: "default", value: 3, in: at } }];
  }`;
  const root = withModule("rules.js", `export default ${rule(check)};`);
  const before = readFiles(root);
  expect(json(root, "--fix").map(({ code }) => code)).toContain("mine");
  expect(readFiles(root)).toEqual(before);
});
