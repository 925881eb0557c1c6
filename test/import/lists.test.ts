import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { parse } from "yaml";
import { importTools } from "../support/contracts.js";

const schema = { type: "object", properties: { city: { type: "string" } }, required: ["city"] };
const about = { name: "weather", description: "Get the weather." };
const tool = (name, fields = {}) => ({
  name,
  description: "Do it.",
  inputSchema: schema,
  annotations: { readOnlyHint: true },
  ...fields,
});
const written = ({ files }) => [...files.values()].map((text) => parse(text, { version: "1.1" }));
const codes = ({ diagnostics }) => diagnostics.map(({ code }) => code);
const upper = { type: "OBJECT", properties: { city: { type: "STRING" } }, required: ["city"] };

test.each(
  Object.entries({
    "MCP result": { tools: [{ ...about, inputSchema: schema }] },
    "MCP envelope": { jsonrpc: "2.0", id: 1, result: { tools: [{ ...about, inputSchema: schema }] } },
    "one tool": { ...about, inputSchema: schema },
    "OpenAI Responses": [{ type: "function", ...about, parameters: schema, strict: true }],
    "OpenAI namespace": [
      { type: "namespace", name: "n", tools: [{ type: "function", ...about, parameters: schema }] },
    ],
    "OpenAI Chat": { model: "m", tools: [{ type: "function", function: { ...about, parameters: schema } }] },
    "OpenAI functions": { functions: [{ ...about, parameters: schema }] },
    Anthropic: [{ type: "custom", ...about, input_schema: schema }],
    Gemini: [{ functionDeclarations: [{ ...about, parameters: upper }] }],
    "Gemini JSON Schema": {
      tools: [{ function_declarations: [{ ...about, parameters: null, parametersJsonSchema: schema }] }],
    },
    Bedrock: { toolConfig: { tools: [{ toolSpec: { ...about, inputSchema: { json: schema } } }] } },
  }),
)("%s is read", async (_, list) => {
  const result = await importTools(list);
  expect(written(result)).toEqual([
    {
      name: "weather",
      version: 1,
      purpose: about.description,
      idempotency: { class: "non_idempotent_write", assumed: true },
      input: schema,
    },
  ]);
  expect(codes(result)).toEqual(["assumed-write"]);
});

test("a contract reads as if written by hand", async () => {
  const inputSchema = {
    $schema: "http://json-schema.org/draft-07/schema#",
    additionalProperties: false,
    properties: {
      title: { description: "The title", maxLength: 9, minLength: 1, title: "Title", type: "string" },
      due_on: { anyOf: [{ type: "string" }, { type: "null" }], default: null, title: "Due On" },
      body: { type: "string", description: "First line.\nSecond line." },
    },
    required: ["title"],
    title: "createArguments",
    type: "object",
  };
  const { files } = await importTools([
    tool("create", { inputSchema, outputSchema: schema, annotations: undefined }),
  ]);
  expect(files.get("contracts/create/v1.yaml").replace(/schema=\S*node_modules/, "schema=...")).toBe(
    `# yaml-language-server: $schema=.../toolc/schemas/contract.schema.json
name: create
version: 1
purpose: Do it.

idempotency: {class: non_idempotent_write, assumed: true}

input:
  type: object
  required: [title]
  properties:
    title: {type: string, minLength: 1, maxLength: 9, description: The title}
    due_on: {type: [string, "null"], default: null}
    body:
      type: string
      description: |-
        First line.
        Second line.
output:
  type: object
  required: [city]
  properties:
    city: {type: string}
`,
  );
});

test("annotations give the class", async () => {
  const hints = [
    { readOnlyHint: true },
    { idempotentHint: true },
    { readOnlyHint: false },
    { readOnlyHint: "true" },
  ];
  const result = await importTools(hints.map((annotations, index) => tool(`t${index}`, { annotations })));
  expect(written(result).map(({ idempotency }) => idempotency)).toEqual([
    "read_only",
    "idempotent_write",
    "non_idempotent_write",
    { class: "non_idempotent_write", assumed: true },
  ]);
  expect(result.diagnostics).toMatchObject([
    {
      code: "assumed-write",
      message: expect.stringContaining("t3"),
      remedy: expect.stringContaining("contracts/t3/v1.yaml"),
    },
  ]);
});

test("no parameters means no arguments, and no description the title or name", async () => {
  const result = await importTools([{ name: "a" }, { name: "b", title: "Bee", parameters: {} }]);
  expect(written(result)).toMatchObject([{ purpose: "a", input: { type: "object" } }, { purpose: "Bee" }]);
  expect(codes(result).filter((code) => code === "missing-description")).toHaveLength(2);
});

test("examples are kept where they fit", async () => {
  const result = await importTools([tool("a", { input_examples: [{ city: 1 }, { city: "Oslo" }] })]);
  expect([written(result)[0].examples, codes(result)]).toEqual([
    [{ input: { city: "Oslo" } }],
    ["dropped-on-import"],
  ]);
});

test("names stay, and folders are safe", async () => {
  const names = ["../../up", "_private", ".hidden", "a/b", "CON", "Two Words", "node_modules", "天気"];
  const result = await importTools(names.map((name) => tool(name)));
  expect(result.diagnostics).toEqual([]);
  expect(result.tools.map(({ name }) => name)).toEqual(names.toSorted());
  for (const path of result.files.keys())
    expect(path).toMatch(/^contracts\/(?!CON\/)[\p{L}][\p{L}\d_-]*\/v1\.yaml$/u);
});

test.each([
  [tool("bad", { inputSchema: "{}" }), "is a string"],
  [tool("bad", { inputSchema: { type: "array" } }), "must be an object"],
  [tool("bad", { inputSchema: { type: { type: "string" } } }), "bare map"],
  [tool("bad", { inputSchema: { type: "object", properties: { a: { $ref: "other.json" } } } }), "other.json"],
  [tool("bad", { inputSchema: { type: "object", properties: { a: { type: "file" } } } }), "file"],
  [{ name: "bad", schema }, "`schema`"],
  [{ type: "custom", name: "bad" }, "free text"],
  [tool("good_one"), "earlier tool"],
  [tool("GOOD_ONE"), "good_one"],
  [tool("goodOne"), "good_one"],
  [tool("bad\n"), "one line"],
])("%j is named, and the others are written", async (bad, cause) => {
  const { tools, diagnostics } = await importTools([tool("good_one"), bad, tool("last")]);
  expect(tools.map(({ name }) => name)).toEqual(["good_one", "last"]);
  expect(diagnostics).toMatchObject([
    { code: "not-imported", file: "tools.json", message: expect.stringContaining(cause) },
  ]);
  expect(diagnostics[0].message).toContain(bad.name);
});

test("a provider's own tools and further pages get a warning", async () => {
  const tools = [
    { type: "web_search" },
    { type: "bash_20250124", name: "bash" },
    { googleSearch: {} },
    tool("a"),
  ];
  expect(codes(await importTools({ tools, nextCursor: "2" }))).toEqual([
    ...Array(3).fill("not-a-function"),
    "partial-list",
  ]);
});

test.each([
  [{}],
  [[]],
  [7],
  [{ openapi: "3.1.0", paths: {} }],
  [{ jsonrpc: "2.0", error: { message: "No" } }],
])("%j is no tool list", async (list) => {
  expect(codes(await importTools(list))).toEqual(["not-a-tool-list"]);
});

test("a list with a repeated key is not guessed at", async () => {
  const result = await importTools('[{ "name": "a", "name": "b" }]');
  expect([codes(result), result.files.size]).toEqual([["duplicate-key"], 0]);
});

describe("what is written reads back the same under YAML 1.1 and 1.2", () => {
  const roundTrip = async (texts) => {
    const properties = Object.fromEntries(
      texts.map((text) => [text, { type: "string", enum: texts, description: `${text}`, default: text }]),
    );
    const result = await importTools([tool("a", { inputSchema: { type: "object", properties } })]);
    expect(result.diagnostics).toEqual([]);
    expect(written(result)[0].input.properties).toEqual(properties);
    const loaded = result.tools[0].versions[0].input.root.properties;
    expect(loaded.map(({ name, schema }) => [name, schema.default, schema.description])).toEqual(
      Object.keys(properties).map((text) => [text, text, text]),
    );
  };

  test("words, dates and numbers as text", () =>
    roundTrip([
      "SE",
      "NO",
      "on",
      "off",
      "y",
      "2027-03-01",
      "1.10",
      "007",
      "12e3",
      "1:30",
      "null",
      "~",
      "<<",
      "=",
      "a #b",
      "a, b",
      "x\n\n",
      " x\n...\n",
    ]));

  test("any text", async () => {
    const piece = fc.oneof(
      fc.string({ unit: "binary", maxLength: 3 }),
      fc.constantFrom(..." \n\t\r#:-'\"[{,|".split(""), "some long words ".repeat(5)),
    );
    const text = fc
      .array(piece, { minLength: 1, maxLength: 6 })
      .map((pieces) => pieces.join(""))
      .filter(Boolean);
    await fc.assert(fc.asyncProperty(fc.uniqueArray(text, { minLength: 1, maxLength: 3 }), roundTrip), {
      seed: 1,
      numRuns: 150,
    });
  });
});
