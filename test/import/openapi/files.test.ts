import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { checkImports } from "../../../generator/import/check.js";
import { readLeniently } from "../../../generator/import/openapi/lenient.js";
import { SourceFile } from "../../../generator/load/source-file.js";
import { tempDirectory, writeFiles } from "../../support/project.js";
import { api, imported, json, object, ref, text } from "./support.js";

describe("a description in many files, outside the project", () => {
  const HEAD = "openapi: 3.0.3\ninfo: { title: Shop }\nservers: [{ url: 'https://shop.example' }]\npaths:\n";
  const post = (to) =>
    `requestBody:\n  content:\n    application/json:\n      schema:\n        $ref: ${to}\n`;

  async function importing(to, more = {}) {
    const outside = tempDirectory();
    writeFiles(outside, {
      "spec/api.yaml": `${HEAD}  /a: { post: { $ref: paths/a.yml }, get: {} }\n`,
      "spec/paths/a.yml": post(to),
      "spec/.env": "description: hunter2",
      "private.yaml": "description: hunter2",
      ...more,
    });
    symlinkSync(join(outside, "private.yaml"), join(outside, "spec/link.yaml"));
    return imported(undefined, { file: join(outside, "spec/api.yaml") });
  }

  test("is followed, and a finding points at its file and line", async () => {
    const models = "Pet:\n  properties:\n    name:\n      type: string\n      pattern: '(?i)a'\n";
    const { contract, diagnostics } = await importing("../my%20models.yml#/Pet", {
      "spec/my models.yml": models,
    });
    expect(contract("create_a").input).toEqual(object({ name: text }));
    expect(diagnostics).toMatchObject([
      { code: "dropped-on-import", file: expect.stringMatching(/spec\/my models.yml$/), line: 5 },
    ]);
  });

  test.each([
    ["../../private.yaml", "outside the description's folder"],
    ["../link.yaml", "outside the description's folder"],
    ["../.env", "Only .yaml, .yml and .json"],
    ["https://schemas.invalid/pet.json", "Nothing is fetched"],
    ["missing.yml", "There is no file"],
  ])("%s is not read, and only its operation is lost", async (to, reason) => {
    const { names, diagnostics, files } = await importing(to);
    const message = expect.stringMatching(`^create_a was not imported.*${reason}`);
    expect([names, diagnostics]).toMatchObject([
      ["get_a"],
      [{ message, file: expect.stringMatching(/a.yml$/), line: 5 }],
    ]);
    expect(JSON.stringify([files, diagnostics])).not.toContain("hunter2");
  });
});

test.each([
  ["a repeated key", "a: 1\na: 2", { a: 2 }],
  ["a tag", "a: !!float 1.5\nb: !custom x", { a: 1.5, b: "x" }],
  ["a control character", "a: x\u0092y", { a: "x\u0092y" }],
  ["a number among strings", "type: string\nenum: [1.10, 2.0]", { type: "string", enum: ["1.10", "2.0"] }],
])("a description may have %s", (_, written, value) => {
  expect(readLeniently(new SourceFile("api.yaml", written))).toEqual({ value, findings: [] });
});

test.each([
  [{ openapi: "4.0" }, "not a description in OpenAPI 3"],
  [api({}), "no operations"],
  [
    api({ "/a": { get: { requestBody: json(text, { required: true }) } } }),
    "get_a was not imported. It needs a body",
  ],
  [api({ "/a/{id": { get: {} } }), "not a valid path"],
  [api({ "/a": { $ref: "#/paths/~1a" } }), "leads back to itself"],
])("%j is refused with its reason", async (description, reason) => {
  const { diagnostics } = await imported(description);
  expect(diagnostics).toMatchObject([{ severity: "error", message: expect.stringContaining(reason) }]);
});

describe("a further import", () => {
  const taking = (operationId) => ({
    post: { operationId, requestBody: json(object({ order: ref("Order") })) },
  });
  const shop = (amount = text) =>
    api(
      { "/a": taking("a"), "/b": taking("b") },
      {
        Order: object({ money: ref("Money"), line: ref("Line") }),
        Line: object({ order: ref("Order"), money: ref("Money") }),
        Money: object({ amount }),
      },
    );
  const contracts = (files) =>
    Object.fromEntries(Object.entries(files).filter(([path]) => /^contracts.*yaml$/.test(path)));

  test("of other operations ends with the files of one whole import", async () => {
    const { root } = await imported(shop(), { only: ["b"] });
    const second = await imported(shop(), {}, root);
    expect([second.names, second.unchanged, second.diagnostics]).toEqual([["a"], 1, []]);
    expect(contracts(second.files)).toEqual(contracts((await imported(shop())).files));
  });

  test("neither changes nor uses a shared file that says something else", async () => {
    const first = await imported(shop(), { only: ["a"] });
    const changed = shop({ type: "integer" });
    const { files, accepts, diagnostics } = await imported(changed, { only: ["b"] }, first.root);
    expect([files, diagnostics]).toMatchObject([contracts(first.files), []]);
    const input = { order: { line: { order: { money: { amount: 1 } } } } };
    expect([accepts("a", input), accepts("b", input)]).toEqual([false, true]);
    expect(await imported(changed, { only: ["b"] }, first.root)).toMatchObject({
      unchanged: 1,
      diagnostics: [],
    });
  });

  test("as a check sees a change in a shared schema", async () => {
    const { root } = await imported(shop());
    expect((await checkImports({ root })).diagnostics).toEqual([]);
    writeFiles(root, { "api.json": shop({ type: "integer" }) });
    expect((await checkImports({ root })).ok).toBe(false);
  });
});

test("a byte order mark, CRLF and anchors give the same contract", async () => {
  const yaml = [
    "openapi: 3.0.0",
    "x-text: &text { type: string }",
    "paths:",
    "  /a:",
    "    get:",
    "      description: |",
    "        Find it. Sorted by:",
    "        - name",
    "        - age",
    "      parameters: [{ name: q, in: query, schema: { <<: *text } }]",
  ];
  const saved = await imported(`\ufeff${yaml.join("\r\n")}`, { file: "api.yml" });
  const clean = await imported(yaml.join("\n").replace("<<: *text", "type: string"), { file: "api.yml" });
  expect(saved.contract("get_a")).toEqual(clean.contract("get_a"));
  expect(clean.contract("get_a").purpose).toBe("Find it. Sorted by: name; age.");
});
