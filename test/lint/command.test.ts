import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { lint, tokenCosts } from "../../generator/index.js";
import { toolc } from "../support/command.js";
import { contract, readFiles, repository, tempDirectory, writeFiles } from "../support/project.js";
import { codesOf } from "./support.js";

function folder(files) {
  const root = tempDirectory();
  writeFiles(root, files);
  return root;
}

const json = (root, ...args) => JSON.parse(toolc(root, ["lint", ...args, "--format", "json"]).stdout);
const guided = { useWhen: ["Asked."], notFor: ["Else."], doesNotReturn: "More." };
const withFields = (name, properties, more = {}) =>
  contract(name, {
    purpose: `Case ${name.length}.`,
    ...guided,
    input: { type: "object", properties },
    ...more,
  });
const timeout = { timeout: { type: "integer", description: "How long to wait." } };
const listed = (name, properties) => ({
  name,
  description: `Use this for case ${name.length}.`,
  annotations: { readOnlyHint: true },
  inputSchema: { type: "object", properties },
});

test("the example lints clean under the strict preset, with no suppression and no settings", () => {
  expect(toolc(repository, ["lint", "--preset", "strict", "--max-warnings", "0"])).toMatchObject({
    status: 0,
    stdout: expect.stringContaining("no findings"),
  });
  expect(Object.values(readFiles(join(repository, "contracts"))).join()).not.toContain("toolc-ignore");
});

test("a new project lints clean", () => {
  const root = tempDirectory();
  toolc(root, ["init"]);
  expect(json(root, "--preset", "strict")).toEqual([]);
});

describe("a tool list", () => {
  test("is linted in place, past a malformed tool", () => {
    const root = folder({
      "tools.json": { tools: [{ name: "broken", inputSchema: "none" }, listed("ping_host", timeout)] },
    });
    const lines = readFileSync(join(root, "tools.json"), "utf8").split("\n");
    const [broken, unit] = json(root, "tools.json");
    expect(broken).toMatchObject({
      code: "not-linted",
      severity: "error",
      message: expect.stringContaining("broken was not linted"),
    });
    expect(unit).toMatchObject({
      code: "missing-unit",
      file: "tools.json",
      message: expect.stringMatching(/^ping_host: .*"How long to wait".*which unit/),
    });
    expect(lines[unit.line - 1].slice(unit.column - 1)).toMatch(/^How long/);
    expect(Object.keys(readFiles(root))).toEqual(["tools.json"]);
  });

  test("has a repeated fault printed once, and a long report starts with a count by rule", () => {
    const tools = Array.from({ length: 11 }, (_, index) => listed(`ping_${"abcdefghijk"[index]}`, timeout));
    const root = folder({
      "tools.json": tools,
      "few.json": tools.slice(0, 1),
      "toolc.yaml": "lint: { rules: { confusable-tools: off } }",
    });
    const { stdout } = toolc(root, ["lint", "tools.json"]);
    expect(stdout).toMatch(/^By rule:\n {2}11 {2}warning {2}missing-unit\n\ntools.json:/);
    expect(stdout.match(/which unit/g)).toHaveLength(1);
    expect(stdout).toMatch(/ {2}Also at tools.json:\d+:\d+, in ping_k\n\n11 warnings\n/);
    expect(json(root, "tools.json")).toHaveLength(11);
    expect(toolc(root, ["lint", "few.json"]).stdout).toMatch(/^few.json:/);
  });

  test("has one finding for 600 assumed classes, with a suggestion for each tool", () => {
    const verbs = { get: "read_only", delete: "idempotent_write", send: "non_idempotent_write" };
    const tools = Object.keys(verbs).flatMap((verb) =>
      Array.from({ length: 200 }, (_, index) => ({ name: `${verb}_note_${index}` })),
    );
    const found = json(folder({ "tools.json": tools }), "tools.json").filter(
      ({ code }) => code === "assumed-class",
    );
    expect(found).toMatchObject([
      { message: expect.stringMatching(/600 tools.*`read_only`.*`get_note_0`.*194 more/) },
    ]);
    expect(found[0].message.length).toBeLessThan(800);
    expect(found[0].parts).toHaveLength(600);
    for (const { tool, remedy } of found[0].parts)
      expect(remedy).toContain(`\`${verbs[tool.split("_")[0]]}\``);
  });

  test("has its places in other providers' forms, behind $ref and inside long text", async () => {
    const text = `- type: function
  function:
    name: find_rows
    description: |
      Use this to read rows.
      Args:
        limit: One of slow or fast.
    parameters:
      type: object
      properties: { limit: { type: string }, a: { $ref: "#/$defs/Any" }, b: { $ref: "#/$defs/Any" } }
      $defs:
        Any: { description: Something. }
`;
    const { diagnostics } = await lint({ root: folder({ "tools.yml": text }), paths: ["tools.yml"] });
    expect(diagnostics.map(({ code, line }) => [code, line])).toEqual([
      ["assumed-class", 3],
      ["enum-in-prose", 7],
      ["missing-type", 12],
    ]);
  });
});

describe("paths", () => {
  const files = {
    "contracts/a/v1.yaml": withFields("ping_a", timeout),
    "contracts/b/v1.yaml": withFields("ping_bb", timeout),
  };
  const filesOf = async (root, paths) => (await lint({ root, paths })).diagnostics.map(({ file }) => file);

  test("pick contracts of this project, of another, or of none", async () => {
    const root = folder({
      ...files,
      "other/contracts/c.yaml": withFields("ping_c", timeout),
      "loose/d.yaml": withFields("ping_d", timeout),
    });
    expect(await filesOf(root, ["."])).toEqual(Object.keys(files));
    expect(await filesOf(root, ["contracts/b"])).toEqual(["contracts/b/v1.yaml"]);
    expect(await filesOf(root, ["other", "loose"])).toEqual(["loose/d.yaml", "other/contracts/c.yaml"]);
    expect(await filesOf(join(root, "other"), ["../loose/d.yaml"])).toEqual(["../loose/d.yaml"]);
  });

  test("that do not exist are wrong usage", () => {
    expect(toolc(folder(files), ["lint", "nope.json"])).toMatchObject({
      status: 2,
      stderr: expect.stringContaining("nope.json"),
    });
  });

  test("a fault in a shared schema is reported once, where it is written", async () => {
    const [use, wait] = ["Speed", "Wait"].map((name) => ({ $ref: `_shared.yaml#/${name}` }));
    const root = folder({
      "contracts/_shared.yaml":
        "Speed:\n  type: string\n  description: One of slow or fast.\nWait: { type: integer, description: How long to wait. }\n",
      "contracts/a.yaml": withFields("ping_a", { speed: use }),
      "contracts/b.yaml": withFields("ping_bb", { pace: use, speed: use, delay: wait, pause: wait }),
    });
    expect((await lint({ root })).diagnostics).toMatchObject([
      { code: "enum-in-prose", file: "contracts/_shared.yaml", line: 3, tools: ["ping_a", "ping_bb"] },
      { code: "missing-unit", file: "contracts/_shared.yaml", line: 4 },
    ]);
  });
});

describe("settings", () => {
  const files = {
    "contracts/a.yaml": withFields("ping_a", timeout),
    "contracts/old/b.yaml": withFields("ping_bb", timeout),
  };

  test("give a severity by rule and path", () => {
    const config =
      "lint:\n  rules: { missing-unit: error }\n  overrides:\n    - paths: ['**/old']\n      rules: { missing-unit: off }\n";
    const root = folder({ ...files, "toolc.yaml": config });
    expect(json(root)).toMatchObject([{ file: "contracts/a.yaml", severity: "error" }]);
    expect(toolc(root, ["lint"]).status).toBe(1);
  });

  test("get a suggestion for an unknown rule or tool", () => {
    const root = folder({
      ...files,
      "toolc.yaml": "lint:\n  rules: { missing-units: off }\n  sets: { a: [ping_aa] }\n",
    });
    expect(json(root).filter(({ file }) => file === "toolc.yaml")).toMatchObject([
      { code: "unknown-rule", line: 2, message: expect.stringContaining("`missing-unit`?") },
      { code: "unknown-tool", line: 3, message: expect.stringContaining("`ping_a`?") },
    ]);
  });

  test("choose a preset, under which a rule that is named is on", () => {
    const plain = { "contracts/a.yaml": contract("ping_host") };
    const codes = (lint, ...args) => codesOf(json(folder({ ...plain, "toolc.yaml": { lint } }), ...args));
    expect(codes({})).toEqual([]);
    expect(codes({ preset: "strict" })).toContain("missing-use-when");
    expect(codes({}, "--preset", "strict")).toContain("missing-use-when");
    expect(codes({ preset: "strict" }, "--preset", "default")).toEqual([]);
    const rules = { "missing-use-when": "warning" };
    expect(codes({ rules })).toEqual(["missing-use-when"]);
    expect(codes({ overrides: [{ paths: ["contracts"], rules }] })).toEqual(["missing-use-when"]);
    expect(codes({ overrides: [{ paths: ["elsewhere"], rules }] })).toEqual([]);
    expect(codes({ budget: { tool: 5 } })).toEqual(["tool-over-budget"]);
  });

  test("leave a comment for a rule that is off unreported", () => {
    const text = JSON.stringify(withFields("ping_a", {}));
    const root = folder({ "contracts/a.yaml": `# toolc-ignore-file missing-use-when: Plain.\n${text}` });
    expect(json(root)).toEqual([]);
    expect(codesOf(json(root, "--preset", "strict"))).toEqual(["unused-suppression"]);
  });

  test("and comments get a warning for a retired rule, with its successors", () => {
    const root = folder({
      "contracts/a.yaml": `# toolc-ignore-file needs-contract: Old.\n${JSON.stringify(withFields("ping_a", {}))}`,
      "toolc.yaml": "lint: { rules: { needs-contract: off } }",
    });
    const retired = {
      code: "retired-rule",
      severity: "warning",
      message: expect.stringContaining("`missing-use-when`"),
    };
    expect(json(root)).toMatchObject([retired, retired]);
    expect(toolc(root, ["lint", "--explain", "needs-contract"]).stderr).toContain("is retired");
  });

  test("--max-warnings sets the exit code", () => {
    const root = folder(files);
    expect(["2", "1", "-1"].map((most) => toolc(root, ["lint", `--max-warnings=${most}`]).status)).toEqual([
      0, 1, 2,
    ]);
  });
});

test("--explain prints a rule, and suggests one", () => {
  const root = tempDirectory();
  expect(toolc(root, ["lint", "--explain", "missing-unit"]).stdout).toMatch(/# Wrong[\s\S]*# Right/);
  expect(toolc(root, ["lint", "--explain"]).stdout).toContain("  vague-name (strict)\n");
  expect(toolc(root, ["lint", "--explain", "vagename"])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('"vague-name"?'),
  });
});

test("github and sarif carry the place, for lint and for generate", () => {
  const root = folder({
    "contracts/a, b.yaml": "name: a\nversion: 1\npurpose: x\nidempotency: 100%\ninput: {}\n",
  });
  for (const command of ["lint", "generate"]) {
    expect(toolc(root, [command, "--format", "github"]).stdout).toMatch(
      /^::error file=contracts\/a%2C b.yaml,line=4,col=14,title=invalid-value::.*100%25.*\n$/,
    );
    const [run] = JSON.parse(toolc(root, [command, "--format", "sarif"]).stdout).runs;
    const physicalLocation = {
      artifactLocation: { uri: "contracts/a%2C%20b.yaml" },
      region: { startLine: 4, startColumn: 14 },
    };
    expect(run.results).toMatchObject([
      { ruleId: "invalid-value", ruleIndex: 0, level: "error", locations: [{ physicalLocation }] },
    ]);
  }
});

test("40 tools that each use a large shared address twice", async () => {
  const lines = Array.from({ length: 25 }, (_, index) => [
    `line_${index}`,
    { type: "string", description: `Line ${index} of the address, as printed on the label.` },
  ]);
  const address = { $ref: "_shared.yaml#/Address" };
  const names = Array.from({ length: 40 }, (_, index) => `quote_${index}`);
  const project = (more) => ({
    "contracts/_shared.yaml": {
      Address: {
        type: "object",
        description: "An address.",
        required: lines.map(([name]) => name),
        properties: Object.fromEntries(lines),
      },
    },
    ...Object.fromEntries(
      names.map((name) => [
        `contracts/${name}.yaml`,
        withFields(name, { origin: address, target: address }, more),
      ]),
    ),
  });
  const root = folder(project());
  const [report] = JSON.parse(toolc(root, ["lint", "--cost", "--format", "json"]).stdout);
  for (const provider of ["openai", "anthropic", "gemini", "mcp"]) {
    const each = report.tools.map(({ tokens }) => tokens[provider]);
    expect(each).toHaveLength(40);
    expect(report.sets[0].tokens[provider]).toBe(each.reduce((sum, tokens) => sum + tokens));
  }
  expect(toolc(root, ["lint", "--cost"]).stdout).toMatch(/^all \(40 tools\)( +\d{5}){7}$/m);
  const { diagnostics } = await lint({ root, preset: "strict" });
  expect(codesOf(diagnostics)).toContain("set-over-budget");
  expect(diagnostics.find(({ code }) => code === "tool-over-budget").remedy).toMatch(
    /`origin` \(\d+\), `target` \(\d+\)/,
  );

  // What only the runtime reads costs nothing.
  const errors = {
    GONE: { kind: "CONFLICT", message: "The carrier has no route between the two addresses." },
  };
  expect((await tokenCosts({ root: folder(project({ timeout: "5s", errors })) })).reports).toEqual([report]);

  writeFiles(root, { "toolc.yaml": { lint: { budget: { tool: 2000 }, sets: { few: names.slice(0, 5) } } } });
  expect(codesOf((await lint({ root, preset: "strict" })).diagnostics).join()).not.toMatch(/budget|strict/);
  expect((await tokenCosts({ root })).reports[0].sets[1]).toMatchObject({
    name: "few",
    tools: names.slice(0, 5),
  });
});
