import { describe, expect, test } from "vitest";
import { SourceFile } from "../../generator/load/source-file.js";
import { loadFiles } from "../support/contracts.js";

const read = (text, file = "a.yaml") => new SourceFile(file, text).parsed;
const placeOf = (source, pointer, onKey?) => {
  const { line, column } = source.positionOf({ at: { file: source.file, pointer }, onKey });
  return `${line}:${column}`;
};
const HEAD = "name: a\nversion: 1\npurpose: Do it.\nidempotency: read_only\n";
const withField = (field, rest = "") =>
  loadFiles({ "contracts/a.yaml": `${HEAD}input:\n  type: object\n  properties:\n    f: ${field}\n${rest}` });
const fieldOf = ({ tools }) => tools[0].versions[0].input.root.properties[0].schema;

describe("text that YAML would change", () => {
  test("words that YAML 1.1 reads as booleans stay text", async () => {
    const loaded = await withField("{ type: string, enum: [SE, NO, on, off, y] }");
    expect(fieldOf(loaded).enum).toEqual(["SE", "NO", "on", "off", "y"]);
  });

  test("a date stays text", async () => {
    expect(fieldOf(await withField("{ enum: [2027-03-01, newest] }")).enum).toEqual(["2027-03-01", "newest"]);
  });

  test("versions 2.1, 2.9 and 2.10 are three located errors", async () => {
    const versions = ["2.1", "2.9", "2.10", "2.0"];
    const files = versions.map((version, index) => [
      `contracts/${index}.yaml`,
      `${HEAD.replace("version: 1", `version: ${version}`)}input: { type: object }`,
    ]);
    const { tools, diagnostics } = await loadFiles(Object.fromEntries(files));
    expect(tools).toEqual([]);
    expect(diagnostics).toMatchObject(
      versions.map((version) => ({ line: 2, column: 10, message: expect.stringContaining(` ${version}.`) })),
    );
  });

  test("only decimals are numbers", () => {
    const kept = ["007", "0x1F", "0o7", ".inf", ".nan", "+49", "1_000", "12:30", "1e999", "5."];
    expect(read(`[${kept.join(", ")}]`).value).toEqual(kept);
    expect(read("[1, -0.50, .5, 1e3, true, null, ~, !!str 1]").value).toEqual([
      1,
      -0.5,
      0.5,
      1000,
      true,
      null,
      null,
      "1",
    ]);
  });

  test("keys are text as written", () => {
    const { value } = read("{ 1.10: a, 007: b, null: c, ~: d, true: e, __proto__: f }");
    expect(Object.keys(value)).toEqual(["1.10", "007", "null", "~", "true", "__proto__"]);
  });

  test.each([
    ["{ type: string, enum: [1.10] }", ""],
    ["{ type: string, default: 12e3 }", ""],
    ["{ enum: [1.9, 1.10] }", ""],
    ["{ const: 12e3 }", ""],
    ["{ enum: [TRUE, MAYBE] }", ""],
    ['{ type: [string, "null"], default: NULL }', ""],
    ["{ type: [string, number], default: 1.10 }", ""],
    ["{ type: integer, enum: [12345678901234567890] }", ""],
    ["{ type: string }", "examples: [{ input: { f: 1.10 } }]"],
    ["{ type: [string, number] }", "examples: [{ input: { f: 1.10 } }]"],
  ])("%s %s asks for quotes", async (field, rest) => {
    const { diagnostics } = await withField(field, rest);
    expect(diagnostics).toMatchObject([{ severity: "error", remedy: expect.stringMatching(/quotes|"\d/) }]);
  });

  test("a number may be spelt freely where only a number can be meant", async () => {
    const field =
      "{ type: number, enum: [1.50, 2.0], default: 1.50, maximum: 9223372036854775807, multipleOf: 0.10 }";
    expect((await withField(field, "examples: [{ input: { f: 2.0 } }]")).diagnostics).toEqual([]);
  });

  test("a boolean may have capitals where only a boolean can be meant", async () => {
    const loaded = await withField("{ type: boolean, default: True }", "parallel: FALSE");
    expect([fieldOf(loaded).default, loaded.tools[0].versions[0].policy.parallel]).toEqual([true, false]);
  });

  test("text that runs into a comment gets a warning", () => {
    expect(read("a: Use order #123 here\nb: Fine # comment\n").findings).toMatchObject([
      { code: "text-cut-by-comment", severity: "warning" },
    ]);
  });
});

describe("positions", () => {
  const source = new SourceFile(
    "a.yaml",
    [
      "# top",
      "base: &base",
      "  x: &n 1.10",
      "  y: [a, { z: 'q' }]",
      "copy: *base",
      "more:",
      "  <<: *base",
      "  y: *n",
      "  a/b: |",
      "    text",
      "  none:",
    ].join("\r\n"),
  );

  test.each([
    ["/missing", "2:1"],
    ["/base", "2:1"],
    ["/base/y/1/z", "4:15"],
    ["/copy/y/0", "4:7"],
    ["/more/x", "3:9"],
    ["/more/y", "3:9"],
    ["/more/a~1b", "9:3"],
    ["/more/none", "11:3"],
    ["/more/missing/deeper", "6:1"],
    ["/base/y/7", "4:3"],
  ])("%s is at %s", (pointer, place) => expect(placeOf(source, pointer)).toBe(place));

  test("a key has its own place, and a scalar its text", () => {
    expect(placeOf(source, "/more/y", true)).toBe("8:3");
    expect(source.writtenAt("/copy/x")).toMatchObject({ text: "1.10", plain: true });
    expect(source.valueAt("/more")).toEqual({ x: 1.1, y: 1.1, "a/b": "text\n", none: null });
  });

  test("JSON has them too", () => {
    const json = new SourceFile("a.json", '{\n\t"a":[1,\n\t\t{"b":"\\ud83d\\ude00\\/"}]\n}');
    expect([placeOf(json, "/a/1/b"), json.valueAt("/a/1/b")]).toEqual(["3:8", "😀/"]);
  });
});

const bomb = Array.from({ length: 12 }, (_, n) => `a${n + 1}: &a${n + 1} [${Array(9).fill(`*a${n}`)}]`).join(
  "\n",
);
const tower = Array.from({ length: 300 }, (_, n) => `a${n + 1}: &a${n + 1} [*a${n}]`).join("\n");

test.each([
  ["an empty file", "", "empty-file", 1],
  ["only comments", "# a\n---\n", "empty-file", 1],
  ["two documents", "a: 1\n---\nb: 2", "several-documents", 3],
  ["a repeated key", "a: 1\nb: 2\n'a': 3", "duplicate-key", 3],
  ["a tab", "a:\n\tb: 1", "invalid-syntax", 2],
  ["a colon in text", "a: 1\nb: c: d", "invalid-syntax", 2],
  ["an open bracket", "a: [1,\n", "invalid-syntax", 1],
  ["a tag", "a: 1\nb: !!binary aGk=", "invalid-syntax", 2],
  ["a template", "a: {{ name }}", "invalid-syntax", 1],
  ["an alias inside its anchor", "a: &a\n  b: *a", "invalid-syntax", 2],
  ["a merge of text", "a:\n  <<: b", "invalid-syntax", 2],
  ["aliases that multiply", `a0: &a0 x\n${bomb}`, "file-too-large", 7],
  ["aliases of long text", `a: &a ${"x".repeat(1e6)}\nb: [${Array(20).fill("*a")}]`, "file-too-large", 2],
  ["aliases that nest", `a0: &a0 x\n${tower}`, "file-too-large", 201],
  ["a million tiny values", `a: [${"x,".repeat(1e6)}]`, "file-too-large", 1],
  [
    "too many keys",
    Array.from({ length: 20_001 }, (_, n) => `k${n}: 1\n`).join(""),
    "file-too-large",
    20_001,
  ],
  ["deep nesting", "[".repeat(100_000), "file-too-large", 1],
])("%s is refused", (_, text, code, line) => {
  const source = new SourceFile("a.yaml", text);
  expect(source.parsed.findings.map((finding) => [finding.code, source.positionOf(finding).line])).toEqual([
    [code, line],
  ]);
});

test("a comment in JSON is refused, not read as part of a key", () => {
  expect(read('{ // note\n "a": 1 }', "a.json").findings).toMatchObject([
    { code: "invalid-syntax", offset: 2 },
  ]);
});

test.each([
  ["```yaml\na: 1\n```", "Markdown", 0],
  ["name:\u00a0a\nversion: 1", "no-break space", 5],
])("what pasting leaves in %j is named", (text, cause, offset) => {
  expect(read(text).findings).toMatchObject([{ message: expect.stringContaining(cause), offset }]);
});

test("document markers change nothing", () => {
  expect(read("%YAML 1.1\n---\na: no\n---\n")).toMatchObject({ value: { a: "no" }, findings: [] });
});
