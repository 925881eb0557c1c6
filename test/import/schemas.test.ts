import fc from "fast-check";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { KEYWORDS } from "../../generator/schema/keywords.js";
import { importTools } from "../support/contracts.js";

async function convert(inputSchema, fields = {}) {
  const list = [
    { name: "a", description: "Do it.", annotations: { readOnlyHint: true }, inputSchema, ...fields },
  ];
  const { files, diagnostics } = await importTools(list);
  return { ...parse([...files.values()][0] ?? "{}"), diagnostics };
}
const holding = (f) => ({ type: "object", properties: { f } });
const text = { type: "string" };

test.each([
  [
    { type: "array", items: [text], additionalItems: false },
    { type: "array", prefixItems: [text], items: false },
  ],
  [
    { type: "array", items: text, additionalItems: false },
    { type: "array", items: text },
  ],
  [
    { type: "number", minimum: 0, exclusiveMinimum: true, maximum: 9, exclusiveMaximum: false },
    { type: "number", exclusiveMinimum: 0, maximum: 9 },
  ],
  [
    { type: "object", properties: { a: text, b: text }, dependencies: { a: ["b"], b: { required: ["a"] } } },
    {
      type: "object",
      properties: { a: text, b: text },
      dependentRequired: { a: ["b"] },
      dependentSchemas: { b: { required: ["a"] } },
    },
  ],
  [
    { properties: { a: { ...text, required: true } } },
    { type: "object", required: ["a"], properties: { a: text } },
  ],
  [{ items: text }, { type: "array", items: text }],
  [{ type: "array", prefixItems: [] }, { type: "array" }],
  [
    { type: "object", patternProperties: { "^(.*)$": text } },
    { type: "object", additionalProperties: text },
  ],
  ...[
    [String.raw`\A(?P<x>a)\\Z\Z`, String.raw`^(?<x>a)\\Z$`],
    [String.raw`^\p{L}\-[a\-\_]\.$`, String.raw`^\p{L}-[a\-_]\.$`],
    ["/^a$/", "^a$"],
    ["/a/", "/a/"],
  ].map((pair) => pair.map((pattern) => ({ ...text, pattern }))),
  [
    { type: "STRING", format: "enum", enum: ["a"], nullable: true },
    { type: ["string", "null"], enum: ["a", null] },
  ],
  [
    { type: "INTEGER", format: "enum", enum: ["1", "2"] },
    { type: "integer", enum: [1, 2] },
  ],
  [
    { type: "ARRAY", min_items: "1", maxItems: "3", items: { type: "STRING", example: "x" } },
    { type: "array", minItems: 1, maxItems: 3, items: { ...text, examples: ["x"] } },
  ],
  [
    { oneOf: [text], nullable: true, description: "d" },
    { description: "d", anyOf: [{ oneOf: [text] }, { type: "null" }] },
  ],
  [{ type: "dict", description: null, "x-vendor": 1 }, { type: "object" }],
  [
    { ...text, title: "Size in cm" },
    { ...text, title: "Size in cm" },
  ],
])("%j is converted", async (before, after) => {
  const { input, diagnostics } = await convert(holding(before));
  expect([input, diagnostics]).toEqual([holding(after), []]);
});

test("very small and very large numbers survive", async () => {
  const before = holding({ enum: [1e-7, 1e21] });
  expect(await convert(before)).toMatchObject({ input: before, diagnostics: [] });
});

test("a branch that is referred to becomes a definition, named after its field", async () => {
  const properties = { f: { anyOf: [text, { type: "null" }] }, g: { $ref: "#/properties/f/anyOf/0" } };
  const { input } = await convert({ type: "object", properties });
  expect(input).toMatchObject({ properties: { g: { $ref: "#/$defs/f" } }, $defs: { f: text } });
});

test("a property or a value is never taken for a keyword", async () => {
  const names = [
    "title",
    "$schema",
    "$ref",
    "id",
    "definitions",
    "items",
    "nullable",
    "default",
    "type",
    "properties",
    "required",
  ];
  const fields = Object.fromEntries(names.map((name) => [name, text]));
  const before = {
    type: "object",
    properties: { ...fields, free: { default: { $ref: "#/x", title: "Title", type: "STRING" } } },
  };
  expect(await convert(before)).toMatchObject({ input: before, diagnostics: [] });
});

test("references follow what they point at, and unused definitions go", async () => {
  const { input, diagnostics } = await convert({
    $id: "https://example.com/a",
    type: "object",
    properties: {
      pair: { type: "array", items: [{ type: "integer" }] },
      first: { $ref: "#/properties/pair/items/0" },
      tree: { $ref: "https://example.com/a#/definitions/a%20node" },
      named: { $ref: "#word" },
      self: { $ref: "#" },
    },
    definitions: {
      "a node": holding({ $ref: "#/definitions/a node" }),
      word: { $id: "#word", ...text },
      unused: { type: "nonsense" },
    },
  });
  expect(diagnostics).toEqual([]);
  expect(Object.values(input.properties).map(({ $ref }) => $ref)).toEqual([
    undefined,
    "#/properties/pair/prefixItems/0",
    "#/$defs/a node",
    "#/$defs/word",
    "#",
  ]);
  expect(input.$defs).toEqual({ "a node": holding({ $ref: "#/$defs/a node" }), word: text });
});

test.each([
  [{ ...text, default: null }, text, '"default": null'],
  [{ ...text, enum: ["a", 1, "b"] }, { ...text, enum: ["a", "b"] }, "1,"],
  [{ type: "array", enum: ["a"] }, { type: "array" }, '"a"'],
  [{ ...text, examples: [5] }, text, "5"],
  [{ ...text, format: "path" }, text, '"format": "path"'],
  [{ ...text, pattern: "(?i)a" }, text, '"pattern"'],
  [{ ...text, pattern: "^a++$" }, text, '"pattern"'],
  [{ ...text, minimum: 1 }, text, '"minimum"'],
  [{ ...text, widget: "box" }, text, '"widget"'],
  [{ ...text, maxLength: -1 }, text, '"maxLength"'],
  [{ type: "integer", default: 2 ** 63 }, { type: "integer" }, '"default"'],
])("%j loses what cannot stand, with a warning on its line", async (before, after, line) => {
  const { input, diagnostics } = await convert(holding(before));
  expect(input).toEqual(holding(after));
  expect(diagnostics).toMatchObject([
    { code: "dropped-on-import", severity: "warning", sourceLine: expect.stringContaining(line) },
  ]);
});

test("an undeclared required name is declared, and a free-form object stays open", async () => {
  const { input, diagnostics } = await convert({
    ...holding({ type: "object", required: ["id"] }),
    required: ["g"],
  });
  expect(input.properties).toEqual({
    f: { type: "object", required: ["id"], properties: { id: {} }, additionalProperties: true },
    g: {},
  });
  expect(diagnostics.map(({ code }) => code)).toEqual(["declared-on-import", "declared-on-import"]);
});

test.each([[{ $ref: "#/nothing" }], ["text"]])(
  "the output schema %j does not cost the tool its contract",
  async (outputSchema) => {
    const { input, output, diagnostics } = await convert(holding(text), { outputSchema });
    expect([input, output]).toEqual([holding(text), undefined]);
    expect(diagnostics).toMatchObject([
      { code: "dropped-on-import", message: expect.stringContaining("`output`") },
    ]);
  },
);

test("any schema gives a contract that loads, or an error that names the tool", async () => {
  const name = fc.constantFrom(...KEYWORDS.keys(), "nullable", "dependencies", "additionalItems", "f");
  const leaf = fc.constantFrom("object", "string", "f", "#", "#/properties/f", 1, -1, true, false, null);
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 3 },
      leaf,
      fc.array(tie("value"), { maxLength: 2 }),
      fc.dictionary(name, tie("value"), { maxKeys: 4 }),
    ),
  }));
  const property = fc.asyncProperty(fc.dictionary(name, value, { maxKeys: 5 }), async (field) => {
    const { input, diagnostics } = await convert(holding(field));
    const errors = new Set(
      diagnostics.filter(({ severity }) => severity === "error").map(({ code }) => code),
    );
    expect([...errors]).toEqual(input ? [] : ["not-imported"]);
  });
  await fc.assert(property, { seed: 1, numRuns: 400 });
});

test("a discriminator is required, though each branch gives it a default", async () => {
  const pet = (kind) => ({ type: "object", properties: { kind: { const: kind, default: kind } } });
  const union = { discriminator: { propertyName: "kind" }, oneOf: [{ $ref: "#/$defs/Cat" }, pet("dog")] };
  const { input, diagnostics } = await convert({ ...holding(union), $defs: { Cat: pet("cat") } });
  expect([input.properties.f.required, diagnostics]).toEqual([["kind"], []]);
});
