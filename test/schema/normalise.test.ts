import { Ajv2020 } from "ajv/dist/2020.js";
import addFormats from "ajv-formats";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { validatorFor, validatorSource } from "../../generator/schema/compile-validator.js";
import { samplesOf } from "../support/lowering.js";
import { randomInputs } from "../support/random-schemas.js";
import { documentOf, object, readSchema, validatorOf } from "../support/schemas.js";

const [text, integer] = [{ type: "string" }, { type: "integer" }];
const field = (schema) => object({ x: schema });

describe("what is accepted", () => {
  test.each([
    ["listed properties close an object", object({ a: text }), [{ a: "" }, {}], [{ b: 1 }]],
    ["a root with no properties takes none", { type: "object" }, [{}], [{ a: 1 }]],
    [
      "a nested object with none is free-form",
      field({ type: "object", properties: {} }),
      [{ x: { a: 1 } }],
      [{ x: 1 }],
    ],
    [
      "additionalProperties opens it",
      object({ a: text }, [], { additionalProperties: integer }),
      [{ b: 1 }],
      [{ b: "" }],
    ],
    [
      "allOf is merged before closing",
      { allOf: [object({ a: text }, ["a"]), object({ b: text })] },
      [{ a: "", b: "" }],
      [{ b: "" }, { a: "", c: 1 }],
    ],
    [
      "a $ref's siblings add to it",
      {
        ...field({ $ref: "#/$defs/N", maximum: 9, minimum: 0 }),
        $defs: { N: { type: "integer", minimum: 3 } },
      },
      [{ x: 3 }],
      [{ x: 2 }, { x: 10 }],
    ],
    [
      "shared properties go into each branch",
      object({ id: text }, ["id"], {
        oneOf: [{ properties: { a: text }, required: ["a"] }, { properties: { b: text } }],
      }),
      [{ id: "", a: "" }, { id: "" }],
      [{ id: "", a: "", b: "" }, { a: "" }],
    ],
    [
      "nothing is closed under not, if or contains",
      object({ a: text, b: text, l: { type: "array", contains: object({ k: { const: 1 } }, ["k"]) } }, [], {
        not: object({ a: { const: "no" } }, ["a"]),
        if: object({ a: { const: "both" } }, ["a"]),
        then: { required: ["b"] },
      }),
      [{ a: "both", b: "" }, { l: [{ k: 1, other: 2 }] }],
      [
        { a: "no", b: "" },
        { a: "both", l: [{ k: 1 }] },
      ],
    ],
    [
      "a property that only a condition declares is declared",
      object({ kind: text, card: object({ brand: text }) }, ["kind"], {
        if: object({ kind: { const: "card" } }),
        then: object({ cvc: integer, card: object({ last4: text }, ["last4"]) }, ["cvc", "card"]),
      }),
      [{ kind: "card", cvc: 1, card: { brand: "", last4: "" } }, { kind: "cash" }],
      [
        { kind: "card", card: { last4: "" } },
        { kind: "cash", other: 1 },
      ],
    ],
    [
      "a condition does not close a free-form object",
      object({ kind: text, data: { type: "object" } }, [], {
        if: { required: ["kind"] },
        then: object({ data: object({ n: integer }) }),
      }),
      [{ data: { n: "", more: 1 } }],
      [{ kind: "", data: { n: "" } }],
    ],
    [
      "recursion survives merging",
      {
        ...field({ $ref: "#/$defs/A", properties: { top: text } }),
        $defs: { A: object({ next: { $ref: "#/$defs/A" } }) },
      },
      [{ x: { top: "", next: { next: {} } } }],
      [{ x: { next: { top: "" } } }],
    ],
    [
      "decimal multiples",
      field({ type: "number", multipleOf: 0.01 }),
      [{ x: 19.99 }, { x: 1e21 }],
      [{ x: 0.001 }],
    ],
    [
      "inherited names are not keys",
      object({ constructor: text }, ["constructor"]),
      [{ constructor: "" }],
      [{}],
    ],
    [
      "keys that shadow methods compare",
      field({ type: "array", uniqueItems: true }),
      [{ x: [{ valueOf: 1 }, { valueOf: 2 }] }],
      [{ x: [{ valueOf: 1 }, { valueOf: 1 }] }],
    ],
    [
      "patterns in the older syntax",
      field({ type: "string", pattern: "^[\\w\\_]+\\-$" }),
      [{ x: "a-" }],
      [{ x: "a" }],
    ],
    [
      "base64 is one whole text",
      field({ type: "string", format: "byte" }),
      [{ x: "QQ==" }],
      [{ x: "not base64\n" }],
    ],
  ])("%s", (_, schema, valid, invalid) => {
    const validator = validatorOf(schema);
    expect(valid.filter((value) => !validator.accepts(value))).toEqual([]);
    expect(invalid.filter((value) => validator.accepts(value))).toEqual([]);
  });

  test("an output that lists no properties is free-form", () => {
    expect(validatorOf({ type: "object" }, "output").accepts({ a: 1 })).toBe(true);
  });

  test("references reach other files, and theirs are relative to them", () => {
    const files = {
      "a/shared.yaml": { Price: object({ unit: { $ref: "units.yaml#/Unit" } }) },
      "a/units.yaml": { Unit: { enum: ["eur"] } },
    };
    const validator = validatorFor(documentOf(field({ $ref: "a/shared.yaml#/Price" }), "input", files));
    expect([validator.accepts({ x: { unit: "eur" } }), validator.accepts({ x: { unit: "usd" } })]).toEqual([
      true,
      false,
    ]);
  });

  test("a recursive union is checked without visiting a part once for each path to it", () => {
    const branch = (op) =>
      object({ args: { type: "array", items: { $ref: "#/$defs/F" } }, op: { const: op } });
    const validator = validatorOf({
      ...field({ $ref: "#/$defs/F" }),
      $defs: { F: { anyOf: ["and", "or", "not"].map(branch) } },
    });
    let value = { op: "xor" };
    for (let level = 0; level < 60; level++) value = { op: "not", args: [value] };
    expect(validator.accepts({ x: value })).toBe(false);
  });

  test("with nothing closed, the normal form agrees with ajv on the schema as written", () => {
    const ajv = addFormats(new Ajv2020({ strict: false, ownProperties: true, multipleOfPrecision: 6 }));
    const verdicts = new Set();
    fc.assert(
      fc.property(randomInputs(), randomInputs(1), (schema, other) => {
        // ajv's own deep equality is wrong about a key of this name.
        fc.pre(!JSON.stringify([schema, other]).includes("constructor"));
        const { document, findings } = readSchema(schema, "standard");
        fc.pre(findings.length === 0);
        const original = ajv.compile(schema);
        for (const value of [...samplesOf(document, 5), ...samplesOf(readSchema(other).document, 8)]) {
          verdicts.add(original(value));
          expect([value, validatorFor(document).accepts(value)]).toEqual([value, original(value)]);
        }
      }),
      { seed: 3, numRuns: Number(process.env.TOOLC_RUNS ?? 150) },
    );
    expect(verdicts.size).toBe(2);
  });
});

describe("mistakes", () => {
  const explosion = Object.fromEntries(
    Array.from({ length: 30 }, (_, n) => [
      `L${n}`,
      n ? object({ a: { $ref: `#/$defs/L${n - 1}` }, b: { $ref: `#/$defs/L${n - 1}` } }) : text,
    ]),
  );
  const choices = Array.from({ length: 30 }, (_, n) => ({
    anyOf: [object({ [`a${n}`]: text }), object({ [`b${n}`]: text })],
  }));

  test.each([
    [field({ type: "string", maxLenght: 3 }), "unknown-keyword", "/properties/x/maxLenght", "maxLength"],
    [
      field({ type: "string", "x-sensitve": true }),
      "unknown-keyword",
      "/properties/x/x-sensitve",
      "x-sensitive",
    ],
    [field({ type: "string", nullable: true }), "unknown-keyword", "/properties/x/nullable", '"null"'],
    [field({ type: "strng" }), "invalid-keyword", "/properties/x/type", "string"],
    [field({ type: ["string", null] }), "invalid-keyword", "/properties/x/type", "quotes"],
    [field({ type: "array", items: [text] }), "invalid-keyword", "/properties/x/items", "prefixItems"],
    [field({ properties: { "\ud83d": text } }), "invalid-keyword", "/properties/x/properties/\ud83d", "half"],
    [
      field({ patternProperties: { "\ud83d": text } }),
      "invalid-keyword",
      "/properties/x/patternProperties/\ud83d",
      "half",
    ],
    [field("string"), "invalid-keyword", "/properties/x", "{ type: string }"],
    [field({ type: "string", "x-from": "get_order..id" }), "invalid-keyword", "/properties/x/x-from", "path"],
    [field({ type: "string", pattern: "(?i)a" }), "invalid-pattern", "/properties/x/pattern", "flags"],
    [field({ type: "string", format: "datetime" }), "unknown-format", "/properties/x/format", "date-time"],
    [object({ label: text }, ["lable"]), "undeclared-required", "/required/0", "label"],
    [
      object({ a: text, label: text }, [], { anyOf: [{ required: ["a"] }, { required: ["lable"] }] }),
      "undeclared-required",
      "/anyOf/1/required/0",
      "label",
    ],
    [
      field({ type: "integer", minimum: 1, default: 0 }),
      "invalid-default",
      "/properties/x/default",
      "default",
    ],
    [field({ type: "string", default: null }), "invalid-default", "/properties/x/default", "null"],
    [field({ type: "string", enum: ["a", 7] }), "invalid-enum-member", "/properties/x/enum/1", "quotes"],
    [
      field({ type: "string", maxLength: 1, enum: ["a", "bb"] }),
      "invalid-enum-member",
      "/properties/x/enum/1",
      "enum",
    ],
    [
      field({ type: "integer", examples: [1, "a"] }),
      "invalid-example",
      "/properties/x/examples/1",
      "example",
    ],
    [
      { ...field({ $ref: "#/$defs/Adress" }), $defs: { Address: text } },
      "unresolved-reference",
      "/properties/x/$ref",
      "Address",
    ],
    [field({ $ref: "https://example.com/a.json" }), "unresolved-reference", "/properties/x/$ref", "project"],
    [field({ $ref: "#/properties/x" }), "unresolved-reference", "/properties/x/$ref", "Point it"],
    [
      field({ type: "array", contains: { "x-from": "a.id" } }),
      "invalid-keyword",
      "/properties/x/contains/x-from",
      "Move",
    ],
    [
      field({ pattern: "^(a+)+$", default: `${"a".repeat(60)}!` }),
      "invalid-pattern",
      "/properties/x/default",
      "Rewrite",
    ],
    [text, "input-not-object", "/type", "object"],
    [object({ x: { allOf: [text, integer] } }, ["x"]), "unsatisfiable-schema", "", "contradict"],
    [{ ...field({ $ref: "#/$defs/L29" }), $defs: explosion }, "schema-too-large", "", "split"],
    [{ allOf: choices }, "schema-too-large", "", "split"],
    [Array.from({ length: 80 }).reduce(field, text), "schema-too-deep", "", "Flatten"],
  ])("%#: one finding, at its place, with a remedy", (schema, code, pointer, remedy) => {
    expect(readSchema(schema).findings).toEqual([
      expect.objectContaining({
        code,
        at: { file: "tool.yaml", pointer },
        remedy: expect.stringContaining(remedy),
      }),
    ]);
  });

  test("a shared default need fit only one branch", () => {
    const modes = ["a", "b"].map((mode) => object({ mode: { const: mode } }));
    const { root } = documentOf(object({ mode: { enum: ["a", "b"], default: "a" } }, [], { oneOf: modes }));
    expect(root.branches.map(({ properties }) => properties[0].schema.default)).toEqual(["a", undefined]);
  });

  test("x-sensitive under a condition covers the field always", () => {
    const { root } = documentOf(
      object({ a: text, pin: text }, [], {
        dependentSchemas: { a: object({ pin: { "x-sensitive": true } }) },
      }),
    );
    expect(root.properties[1].schema.sensitive).toBe(true);
  });
});

test("a validator's source depends on its own schema alone, and imports nothing", () => {
  const schema = field({ type: "string", pattern: "^a", minLength: 2, format: "email" });
  const first = validatorSource(documentOf(schema));
  for (let n = 0; n < 2001; n++) validatorSource(documentOf(field({ const: n })));
  expect(validatorSource(documentOf(schema))).toBe(first);
  expect(first).not.toMatch(/require\(|import |eval\(|new Function/);
});
