import { expect, test } from "vitest";
import { z } from "zod";
import { validatorFor } from "../../generator/schema/compile-validator.js";
import { importTools } from "../support/contracts.js";
import { object } from "../support/schemas.js";

const text = { type: "string" };
const closed = { additionalProperties: false };

async function imported(inputSchema, fields = {}) {
  const list = [
    { name: "a", description: "Do it.", annotations: { readOnlyHint: true }, inputSchema, ...fields },
  ];
  const { tools, diagnostics } = await importTools(list);
  expect(diagnostics.filter(({ severity }) => severity === "error")).toEqual([]);
  const [{ input, output }] = tools[0].versions;
  return { input: validatorFor(input), output: output && validatorFor(output), diagnostics };
}

function expectVerdicts(validator, meant, wrong) {
  expect(meant.filter((value) => !validator.accepts(value))).toEqual([]);
  expect(wrong.filter((value) => validator.accepts(value))).toEqual([]);
}

test.each([
  ["Go's nil map and slice", { type: "object", properties: null, required: null }, [{}], [{ a: 1 }]],
  ["Go's unset type", { type: "", properties: { a: text } }, [{ a: "" }], [{ a: 1 }, 1]],
  ["Go's pointer to a struct", { ...object({ a: text }), type: ["null", "object"] }, [{ a: "" }], [null]],
  ["Go's any", true, [{}, { a: 1 }], [1]],
  ["Rust's struct of no fields", { title: "Unit", type: "null" }, [{}], [{ a: 1 }]],
  ["PHP's empty maps", { type: "object", properties: [], required: [] }, [{}], [{ a: 1 }]],
  ["PHP's empty schema", [], [{}], [{ a: 1 }]],
  ["PHP's list with gaps", object({ a: text, b: text }, { 1: "b" }), [{ b: "" }], [{ a: "" }]],
  ["one required name", object({ a: text }, "a"), [{ a: "" }], [{}]],
  ["Zod's optional object", { anyOf: [{ not: {} }, object({ a: text })] }, [{ a: "" }], [{ a: 1 }]],
  ["Gemini's protocol buffers", { type_: 6, properties: { a: { type_: 3 } } }, [{ a: 1 }], [{ a: "" }]],
  [
    "Spring AI's definitions inside a parameter",
    object({
      f: object({ g: { $ref: "#/$defs/G" } }, [], { $defs: { G: object({ g: { $ref: "#/$defs/G" } }) } }),
    }),
    [{ f: { g: { g: {} } } }],
    [{ f: { g: { g: 1 } } }],
  ],
  [
    "NJsonSchema's subclass",
    {
      allOf: [
        { $ref: "#/definitions/Base" },
        object({ b: text, base: { $ref: "#/definitions/Base" } }, ["b"], closed),
      ],
      definitions: { Base: object({ a: text }, ["a"], closed) },
    },
    [{ a: "", b: "", base: { a: "" } }],
    [{ a: "" }, { a: "", b: "", c: "" }, { a: "", b: "", base: { a: "", b: "" } }],
  ],
])("%s imports, and takes the calls that were meant", async (_, schema, meant, wrong) => {
  const { input, diagnostics } = await imported(schema);
  expect(diagnostics).toEqual([]);
  expectVerdicts(input, meant, wrong);
});

const keyedBy = (propertyNames) => ({ type: "object", propertyNames, additionalProperties: text });
const matching = (pattern) => ({ ...text, pattern });
const $defs = { Level: { type: "integer", enum: [1, 2] } };

test.each([
  [keyedBy({ $ref: "#/$defs/Level" }), [{ 1: "", 2: "" }], [{ 3: "" }]],
  [keyedBy({ anyOf: [{ const: 1 }, { const: "all" }] }), [{ 1: "", all: "" }], [{ 2: "" }]],
  [keyedBy({ type: "integer" }), [{ "-7": "" }], [{ a: "" }, { 1.5: "" }]],
  [keyedBy({ type: "number" }), [{ 1.5: "" }], [{ a: "" }]],
  [keyedBy({ type: "boolean" }), [{ true: "" }], [{ yes: "" }]],
  [{ $ref: "#/$defs/Level", description: "The level.", maximum: 1 }, [1], [2, "1"]],
  [true, [1, null, {}], []],
  [[], [1, {}], []],
  [null, [1], []],
  [{ type: "", format: "", pattern: "" }, [1, ""], []],
  [{ type: "integer", format: "uint8" }, [0, 255], [-1, 256]],
  [{ type: "integer", format: "int16" }, [-32768, 32767], [32768]],
  [{ type: ["integer", "null"], format: "uint64" }, [2 ** 53 - 1, null], [-1]],
  [{ type: "integer", format: "uint32", minimum: 1 }, [2 ** 32 - 1], [0, 2 ** 32]],
  [{ type: "number", format: "decimal" }, [0.5], [""]],
  [{ ...text, format: "guid" }, ["9f0c7c1e-3b1a-4c5e-8d2f-0a1b2c3d4e5f"], ["1"]],
  [{ ...text, format: "time", default: "09:00:00" }, ["10:30:00"], ["noon"]],
  [{ ...text, format: "date-time", example: "2027-03-01T09:00:00" }, ["2027-03-02T10:30:00"], ["2027"]],
  [{ ...text, format: "starts_with", pattern: "^a" }, ["ab"], ["b"]],
  [{ type: ["string", "null"], enum: ["a"], default: null }, ["a", null], ["b"]],
  [{ ...text, enum: ["a", null] }, ["a", null], ["b"]],
  [{ ...text, "x-nullable": true }, ["", null], [1]],
  [{ anyOf: [text, { const: null, nullable: true }] }, ["", null], [1]],
  [{ oneOf: [{ type: "integer" }, { type: "number" }] }, [1, 1.5], [""]],
  [{ type: "Long" }, [1], [1.5]],
  [{ type: "ArrayList", items: { type: "double" } }, [[1.5]], [[""]]],
  [matching("^[[:alpha:]_][[:digit:]]$"), ["a1", "_1"], ["11"]],
  [matching("^[[:punct:]]+$"), ["![]\\~"], ["a"]],
  [matching(String.raw`^\pL\-\x{1F600}$`), ["ö-😀"], ["1-😀"]],
  [matching("^(?P<q>['\"])a(?P=q)$"), ["'a'"], ["'a\""]],
  [matching("^a{,2}$"), ["", "aa"], ["aaa"]],
  [matching("^[]a]+[^]b]$"), ["]ac"], ["a]", "ab"]],
  [matching("^[a-z&&[^b]]+$"), ["ac"], ["ab"]],
  [matching("^[a-z-[aeiou]]+$"), ["bc"], ["ba"]],
  [matching(String.raw`^\\pL\[][^]*[ab]$`), ["\\pL[]\na"], ["ö"]],
  [{ type: "object", patternProperties: { "\\Aa": text }, ...closed }, [{ ab: "" }], [{ Aa: "" }]],
])("the field %j takes what was meant", async (f, meant, wrong) => {
  const { input, diagnostics } = await imported({ ...object({ f }), $defs });
  expect(diagnostics).toEqual([]);
  expectVerdicts(input, ...[meant, wrong].map((values) => values.map((f) => ({ f }))));
});

test.each(["draft-2020-12", "draft-07", "draft-04", "openapi-3.0"])(
  "what Zod writes for %s judges calls as Zod does",
  async (target) => {
    const schema = z.strictObject({
      count: z.number().positive().nullable(),
      pair: z.tuple([z.string(), z.int()]).optional(),
      level: z.enum(["low", "high"]).nullish(),
      code: z.string().startsWith("a").optional(),
    });
    const { input } = await imported(z.toJSONSchema(schema, { target }));
    const changes = [
      {},
      { count: null },
      { count: 0 },
      { pair: ["a", 1] },
      { pair: ["a"] },
      { level: null },
      { level: "mid" },
      { code: "ab" },
      { code: "b" },
    ];
    const calls = changes.map((change) => ({ count: 1, ...change }));
    expect(calls.map((call) => input.accepts(call))).toEqual(
      calls.map((call) => schema.safeParse(call).success),
    );
  },
);

test("a readOnly input and a writeOnly output are not required, wherever the two are said", async () => {
  const user = {
    allOf: [{ $ref: "#/$defs/User" }, { required: ["id", "name", "password"] }],
    $defs: {
      Id: { ...text, readOnly: true },
      User: object({ id: { $ref: "#/$defs/Id" }, name: text, password: { ...text, writeOnly: true } }),
    },
  };
  const { input, output, diagnostics } = await imported(user, { outputSchema: user });
  const [sent, returned] = [
    { name: "", password: "" },
    { id: "", name: "" },
  ];
  expectVerdicts(input, [sent, { ...sent, id: "" }], [returned]);
  expectVerdicts(output, [returned], [sent]);
  expect(diagnostics).toMatchObject(
    ["`id` is readOnly", "`password` is writeOnly"].map((start) => ({
      code: "optional-on-import",
      message: expect.stringContaining(start),
      sourceLine: expect.stringContaining('"required"'),
    })),
  );
});

test("a rule that forbids a readOnly field still does", async () => {
  const id = { ...text, readOnly: true };
  const { input } = await imported({ ...object({ id }), not: object({ id }, ["id"]) });
  expectVerdicts(input, [{}], [{ id: "" }]);
});
