import { describe, expect, test } from "vitest";
import { importTools } from "../../generator/import/import.js";
import { readFiles, tempDirectory, writeFiles } from "../support/project.js";
import { api, imported, json, object, operation } from "./openapi/support.js";

const API = api({ "/a": { get: { summary: "Read it" } } });
const ADDED = "  shop:\n    url: https://shop.example/v1\n";
const deep = "[".repeat(50_000) + "]".repeat(50_000);

function projectWith(files) {
  const root = tempDirectory();
  writeFiles(root, { "api.json": API, ...files });
  return root;
}

const messagesOf = async (files) =>
  (await importTools({ root: projectWith(files), file: "api.json" })).diagnostics.map(
    ({ message }) => message,
  );

describe("a backend is added to a toolc.yaml", () => {
  test.each([
    ["with CR", "# Mine\rtests: false\r", `# Mine\ntests: false\nbackends:\n${ADDED}`.replaceAll("\n", "\r")],
    ["with a stray ---", "tests: false\n---\n# Old\n", `tests: false\nbackends:\n${ADDED}---\n# Old\n`],
    ["with two ---", "---\n# Old\n---\ntests: false\n", `---\n# Old\n---\ntests: false\nbackends:\n${ADDED}`],
    ["with only a comment", "# Mine\n", `# Mine\n\nbackends:\n${ADDED}`],
    ["with only ---", "---\n", `---\nbackends:\n${ADDED}`],
  ])("%s", async (_, before, after) => {
    const root = projectWith({ "toolc.yaml": before });
    await importTools({ root, file: "api.json" });
    expect(readFiles(root)["toolc.yaml"]).toBe(after);
  });

  test.each([
    ["an alias", "lint: &none {}\nbackends: *none\n"],
    ["an anchor", "backends: &none {}\nlint: *none\n"],
    ["a merge key", "<<: { backends: { old: { url: 'https://old.example' } } }\n"],
  ])("by its user, where %s would change other settings", async (_, settings) => {
    const root = projectWith({ "toolc.yaml": settings });
    const before = readFiles(root);
    await expect(importTools({ root, file: "api.json" })).rejects.toThrow(/Add this .*\nshop:\n {2}url:/);
    expect(readFiles(root)).toEqual(before);
  });
});

test("a description that is too deep is refused, with a comment too", async () => {
  const text = `{"openapi":"3.1.0","a":${deep}}`;
  expect(await messagesOf({ "api.json": text })).toEqual(["This file nests more than 200 levels deep."]);
  expect(await messagesOf({ "api.json": `// Mine\n${text}` })).toEqual(["This is not valid JSON."]);
});

test("a file that a description refers to has the limits of any other", async () => {
  const root = projectWith({ "more.json": `{"examples":[${"1,".repeat(1_000_000)}1]}` });
  const post = { summary: "Save it", requestBody: json({ $ref: "more.json" }) };
  const { diagnostics } = await imported(api({ "/a": { post } }), {}, root);
  expect(diagnostics).toContainEqual(expect.objectContaining({ file: "more.json", code: "file-too-large" }));
});

test("an allOf may have more parts than a function takes arguments", async () => {
  const a = { type: "string", allOf: new Array(130_000).fill(true) };
  const { accepts } = await operation("POST /a", { requestBody: json(object({ a })) });
  expect(accepts({ a: "x" })).toBe(true);
});

test("a text of megabytes costs only its own tool", async () => {
  const tool = (name, description) => ({ name, description, inputSchema: { type: "object" } });
  const root = projectWith({ "tools.json": [tool("a", `${"x ".repeat(7e6)}x`), tool("b", "Be brief.")] });
  const { written, diagnostics } = await importTools({ root, file: "tools.json" });
  expect([written, diagnostics[0].message]).toEqual([
    ["contracts/b/v1.yaml"],
    expect.stringContaining("too long"),
  ]);
});

test("a wrong backend's name in _imports.json is shown there", async () => {
  const record = [{ from: { backend: "shop." }, imported: {}, others: [] }];
  expect(await messagesOf({ "contracts/_imports.json": record })).toEqual([
    expect.stringContaining("a name such as payments"),
  ]);
});

test("a mapping with the key toString may stand where a text belongs", async () => {
  const odd = { toString: 1 };
  const body = object(
    { a: { type: "string", format: odd } },
    { discriminator: { propertyName: "a", mapping: { a: odd } } },
  );
  const { names } = await imported(
    api({ "/a": { post: { summary: "Save it", tags: [odd], requestBody: json(body) } } }),
  );
  expect(names).toHaveLength(1);
});
