import { existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { stringify } from "yaml";
import { lint } from "../../generator/index.js";
import { toolc } from "../support/command.js";
import { contract, tempDirectory, writeFiles } from "../support/project.js";

const FILE = "toolc-lint-baseline.yaml";
const wait = { type: "integer", description: "How long to wait." };
const tool = (name, properties, more = {}) =>
  contract(name, { purpose: `Case ${name.length}.`, input: { type: "object", properties }, ...more });
const listOf = (properties, name = "ping_a") => [
  {
    name,
    description: "Case 1.",
    annotations: { readOnlyHint: true },
    inputSchema: { type: "object", properties },
  },
];
const FILES = {
  "contracts/b/v1.yaml": tool("ping_bb", { timeout: wait }),
  "contracts/a/v1.yaml": tool("ping_a", { timeout: wait, delay: wait }),
};
const textOf = (root) => readFileSync(join(root, FILE), "utf8");
const bodyOf = (root) => textOf(root).replace(/^#.*\n/, "");

async function adopted(files = FILES, options = {}) {
  const root = tempDirectory();
  writeFiles(root, files);
  expect(await lint({ root, baseline: "write", ...options })).toMatchObject({ ok: true, diagnostics: [] });
  return root;
}

test("a baseline may end in .yml, and stays so", async () => {
  const root = await adopted();
  writeFiles(root, { "toolc-lint-baseline.yml": textOf(root) });
  rmSync(join(root, FILE));
  expect(await lint({ root })).toMatchObject({ ok: true, diagnostics: [] });
  await lint({ root, baseline: "write" });
  expect(existsSync(join(root, FILE))).toBe(false);
});

test("a team adopts lint, fails on a new warning, and drops what it has fixed", () => {
  const root = tempDirectory();
  writeFiles(root, FILES);
  expect(toolc(root, ["lint", "--baseline", "write"]).status).toBe(0);
  expect(bodyOf(root)).toBe(
    "contracts:\n  ping_a:\n    - missing-unit delay\n    - missing-unit timeout\n  ping_bb:\n    - missing-unit timeout\n",
  );
  expect(toolc(root, ["lint"])).toMatchObject({
    status: 0,
    stdout: "Linted 2 tools: no new findings.\nThe baseline lets 3 faults pass.\n",
  });
  expect(toolc(root, ["lint", "--baseline", "ignore"]).stdout).toContain("2 warnings");

  writeFiles(root, { "contracts/b/v1.yaml": tool("ping_bb", { delay: wait }) });
  const { status, stdout, stderr } = toolc(root, ["lint"]);
  expect([status, stderr]).toEqual([1, expect.stringContaining("1 finding beyond the baseline")]);
  expect(stdout).toMatch(/`delay`[\s\S]*1 warning\n[\s\S]*--baseline prune` drops 1 fixed fault/);
  expect(toolc(root, ["lint", "--baseline", "prune"]).status).toBe(1);
  expect(bodyOf(root)).not.toContain("ping_bb");
});

test.each([
  ["a file is reformatted", { "contracts/a/v1.yaml": `\n\n${stringify(FILES["contracts/a/v1.yaml"])}` }],
  [
    "a text is reworded",
    { "contracts/b/v1.yaml": tool("ping_bb", { timeout: { ...wait, description: "Time to wait." } }) },
  ],
  [
    "a tool gets a new version",
    { "contracts/b/v2.yaml": tool("ping_bb", { timeout: wait }, { version: 2 }) },
  ],
  [
    "a tool is renamed",
    { "contracts/b/v1.yaml": tool("ping_cc", { timeout: wait }, { formerly: ["ping_bb"] }) },
  ],
])("holds when %s", async (_, change) => {
  const root = await adopted();
  writeFiles(root, change);
  expect(await lint({ root })).toMatchObject({ ok: true, baseline: { known: 3, fresh: 0, stale: 0 } });
});

const amountIn = (name, unit) =>
  tool(name, { amount: { type: "number", description: `Amount in ${unit}.` } });
const PAIR = {
  "contracts/m.yaml": amountIn("ping_mm", "cents"),
  "contracts/z.yaml": amountIn("ping_zzz", "euros"),
};
const twin = (name, more) => tool(name, {}, { purpose: "Read an order.", ...more });
const TWINS = { "contracts/m.yaml": twin("get_order"), "contracts/z.yaml": twin("read_order") };

test.each([
  ["an earlier tool takes one side", PAIR, { "contracts/a.yaml": amountIn("ping_a", "cents") }],
  ["the other side becomes the usual one", PAIR, { "contracts/a.yaml": amountIn("ping_zzzz", "euros") }],
  [
    "a rename swaps the two",
    TWINS,
    { "contracts/z.yaml": twin("fetch_order", { formerly: ["read_order"] }) },
  ],
  [
    "a field is named as a tool once was",
    FILES,
    { "contracts/c.yaml": tool("ping_ccc", {}, { formerly: ["timeout"] }) },
  ],
  [
    "a field's schema moves to a shared file",
    FILES,
    {
      "contracts/_shared.yaml": { Wait: wait },
      "contracts/b/v1.yaml": tool("ping_bb", { timeout: { $ref: "../_shared.yaml#/Wait" } }),
    },
  ],
])("a finding about several tools stays known when %s", async (_, files, change) => {
  const root = await adopted(files);
  const { baseline } = await lint({ root });
  expect(baseline.known).toBeGreaterThan(0);
  writeFiles(root, change);
  expect(await lint({ root, baseline: "prune" })).toMatchObject({ ok: true, baseline });
  expect(await lint({ root })).toMatchObject({ ok: true, baseline });
});

test("a third tool that is confusable with a known pair is new", async () => {
  const root = await adopted(TWINS);
  writeFiles(root, { "contracts/a.yaml": twin("fetch_order") });
  expect(await lint({ root })).toMatchObject({ ok: false, baseline: { known: 1, fresh: 1 } });
});

test("a tool's last line may be deleted by hand", async () => {
  const root = await adopted();
  writeFiles(root, { [FILE]: textOf(root).replace(/.*\n$/, "") });
  expect(await lint({ root })).toMatchObject({
    diagnostics: [{ tools: ["ping_bb"] }],
    baseline: { known: 2 },
  });
});

test("prune says that it dropped nothing while the settings are wrong", async () => {
  const root = await adopted();
  writeFiles(root, {
    "toolc.yaml": "lint: { rules: { nope: off } }",
    "contracts/a/v1.yaml": tool("ping_a", {}),
  });
  const { stdout } = toolc(root, ["lint", "--baseline", "prune"]);
  expect(stdout).toContain("not written");
  expect(stdout).not.toContain("Dropped");
});

test.each([
  ["contracts", { "a.yaml": tool("ping_a", { timeout: wait }) }],
  ["tool lists", { "a.json": listOf({ timeout: wait }) }],
])("it and the settings may lie in a folder of %s", async (_, files) => {
  const paths = ["."];
  const root = await adopted({ ...files, "toolc.yaml": "lint: { preset: default }" }, { paths });
  expect(await lint({ root, paths })).toMatchObject({ ok: true, diagnostics: [], baseline: { known: 1 } });
});

test("an unknown action is refused", async () => {
  await expect(lint({ root: tempDirectory(), baseline: "update" })).rejects.toThrow(/baseline action/);
});

describe("keeps the entries of what is not linted:", () => {
  test("other tools", async () => {
    const root = await adopted();
    writeFiles(root, {
      "contracts/a/v1.yaml": tool("ping_a", {}),
      "contracts/b/v1.yaml": tool("ping_bb", { delay: wait }),
    });
    const paths = ["contracts/a"];
    expect(await lint({ root, paths })).toMatchObject({ ok: true, baseline: { stale: 2 } });
    await lint({ root, paths, baseline: "write" });
    expect(bodyOf(root)).toBe("contracts:\n  ping_bb:\n    - missing-unit timeout\n");
  });

  test("a newer version", async () => {
    const root = await adopted({
      "contracts/v1.yaml": tool("ping_a", {}),
      "contracts/v2.yaml": tool("ping_a", { timeout: wait }, { version: 2 }),
    });
    expect((await lint({ root, paths: ["contracts/v1.yaml"] })).baseline.stale).toBe(0);
  });

  test("rules that are off", async () => {
    const root = await adopted(FILES, { preset: "strict" });
    const before = textOf(root);
    await lint({ root, baseline: "write" });
    expect([textOf(root), before]).toEqual([before, expect.stringContaining("missing-use-when")]);
  });

  test("a tool that does not load", async () => {
    const root = await adopted();
    const before = textOf(root);
    writeFiles(root, { "contracts/a/v1.yaml": "name: [" });
    expect(toolc(root, ["lint", "--baseline", "write"])).toMatchObject({
      status: 1,
      stdout: expect.stringContaining("not written"),
    });
    expect(textOf(root)).toBe(before);
  });

  test("another list, until it is deleted", async () => {
    const lists = { "a.json": listOf({ timeout: wait }), "b.json": listOf({ delay: wait }) };
    const root = await adopted(lists, { paths: Object.keys(lists) });
    await lint({ root, paths: ["a.json"], baseline: "prune" });
    expect(await lint({ root, paths: ["b.json"] })).toMatchObject({ ok: true, baseline: { known: 1 } });
    rmSync(join(root, "b.json"));
    await lint({ root, paths: ["a.json"], baseline: "prune" });
    expect(bodyOf(root)).toBe("a.json:\n  ping_a:\n    - missing-unit timeout\n");
  });
});

test("a fault in a shared schema is one entry, whoever uses it", async () => {
  const timeout = { $ref: "_shared.yaml#/Wait" };
  const root = await adopted({
    "contracts/_shared.yaml": { Wait: wait },
    "contracts/b.yaml": tool("ping_bb", { timeout }),
  });
  writeFiles(root, { "contracts/a.yaml": tool("ping_a", { delay: timeout }) });
  expect(await lint({ root })).toMatchObject({ ok: true, baseline: { known: 1, stale: 0 } });
});

test("a finding that names several fields is new only if one of them is", async () => {
  const withBlank = (...names) => ({
    "contracts/a.yaml": tool(
      "ping_a",
      Object.fromEntries(names.map((name) => [name, { type: "string", description: "TODO" }])),
    ),
  });
  const root = await adopted(withBlank("alpha", "beta"));
  writeFiles(root, withBlank("beta"));
  expect(await lint({ root })).toMatchObject({ ok: true, baseline: { stale: 1 } });
  writeFiles(root, withBlank("alpha", "beta", "gamma"));
  expect(await lint({ root })).toMatchObject({ ok: false, baseline: { fresh: 1 } });
});

test("a further assumed class is new, and is reported alone", async () => {
  const idempotency = { class: "repeatable_write", assumed: true };
  const root = await adopted({ "contracts/a.yaml": tool("ping_a", {}, { idempotency }) });
  writeFiles(root, { "contracts/b.yaml": tool("ping_bb", {}, { idempotency }) });
  expect(await lint({ root })).toMatchObject({
    ok: false,
    diagnostics: [{ code: "assumed-class", tools: ["ping_bb"] }],
  });
});

test.each(["a: b #c", "時間", "x\ny", "- [", "'"])("a field may be named %j", async (name) => {
  const paths = ["1e3.json"];
  const root = await adopted(
    { "1e3.json": listOf({ [name]: { description: "Some value." } }, "null") },
    { paths },
  );
  const { ok, baseline } = await lint({ root, paths });
  expect([ok, baseline.stale, baseline.known > 0]).toEqual([true, 0, true]);
});

test("is read with a byte order mark and CRLF, or empty", async () => {
  const root = await adopted();
  writeFiles(root, { [FILE]: `\ufeff${textOf(root).replaceAll("\n", "\r\n")}` });
  expect(await lint({ root })).toMatchObject({ ok: true, baseline: { known: 3 } });
  writeFiles(root, { [FILE]: "# Nothing.\n" });
  expect(await lint({ root })).toMatchObject({ ok: false, baseline: { fresh: 2 } });
});

test.each([
  ["contracts:\n  ping_a:\n<<<<<<< HEAD\n    - missing-unit delay\n=======\n", expect.any(Number)],
  ["contracts:\n  ping_a: 3\n", 2],
  ["contracts:\n  ping_a: []\n  ping_a: []\n", 3],
])("a damaged one gets a located error, and is not written over: %j", async (text, line) => {
  const root = tempDirectory();
  writeFiles(root, { ...FILES, [FILE]: text });
  const { ok, diagnostics } = await lint({ root, baseline: "write" });
  expect(diagnostics.filter(({ file }) => file !== FILE)).toEqual([]);
  expect(diagnostics[0]).toMatchObject({
    severity: "error",
    line,
    remedy: expect.stringContaining("--baseline write"),
  });
  expect([ok, textOf(root)]).toEqual([false, text]);
});

test("pruning makes no baseline where there is none", async () => {
  const root = tempDirectory();
  writeFiles(root, FILES);
  await lint({ root, baseline: "prune" });
  expect(existsSync(join(root, FILE))).toBe(false);
});

test("holds a comment that the loader warns of too", async () => {
  const root = await adopted({
    "contracts/a.yaml":
      "name: get_order\nversion: 1\npurpose: Read an order with its items #TODO reword.\nidempotency: read_only\ninput: { type: object }\n",
  });
  expect(await lint({ root })).toMatchObject({ diagnostics: [], baseline: { known: 1 } });
  expect(await lint({ root, baseline: "ignore" })).toMatchObject({ fixable: 0 });
});
