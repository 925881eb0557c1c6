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
  inputSchema: { type: "object", properties },
});

test("the example lints clean, with no suppression and no settings", () => {
  expect(toolc(repository, ["lint", "--max-warnings", "0"])).toMatchObject({
    status: 0,
    stdout: expect.stringContaining("no findings"),
  });
  expect(Object.values(readFiles(join(repository, "contracts"))).join()).not.toContain("toolc-ignore");
});

test("a new project lints clean", () => {
  const root = tempDirectory();
  toolc(root, ["init"]);
  expect(json(root)).toEqual([]);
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

  test("says a repeated fault once, and sums up what only contracts can say", async () => {
    const tools = ["delete_map", "delete_note", "delete_album", "delete_folder"].map((name) => ({
      ...listed(name, timeout),
      description: `Erase thing ${name.length}.`,
    }));
    const { diagnostics } = await lint({ root: folder({ "tools.json": tools }), paths: ["tools.json"] });
    expect(diagnostics).toMatchObject([
      {
        code: "needs-contract",
        message: expect.stringMatching(
          /^This list has 4 tools whose effect cannot be taken back.*`delete_map`/,
        ),
      },
      { code: "missing-unit", tools: tools.map(({ name }) => name) },
    ]);
  });

  test("has its places in other providers' forms, behind $ref and inside long text", async () => {
    const text = `- type: function
  function:
    name: find_rows
    description: |
      Use this to read rows.
      Args:
        limit: Rows to read, at most 50.
    parameters:
      type: object
      properties: { limit: { type: integer }, a: { $ref: "#/$defs/Any" }, b: { $ref: "#/$defs/Any" } }
      $defs:
        Any: { description: Something. }
`;
    const { diagnostics } = await lint({ root: folder({ "tools.yml": text }), paths: ["tools.yml"] });
    expect(diagnostics.map(({ code, line }) => [code, line])).toEqual([
      ["bound-in-prose", 7],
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
  expect(toolc(root, ["lint", "--explain"]).stdout).toContain("  vague-name\n");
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

test("F34: 40 tools that each use a large shared address twice", async () => {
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
  const { diagnostics } = await lint({ root });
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
  expect(codesOf((await lint({ root })).diagnostics).join()).not.toMatch(/budget|strict/);
  expect((await tokenCosts({ root })).reports[0].sets[1]).toMatchObject({
    name: "few",
    tools: names.slice(0, 5),
  });
});
