import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { failureSignature } from "../../runtime/arguments/failure.js";
import { object } from "../support/schemas.js";
import { formOf, read, told } from "./forms.js";

const [string, integer, number] = [{ type: "string" }, { type: "integer" }, { type: "number" }];
const one = (schema, provider) => formOf(object({ x: schema }, ["x"]), provider);
const point = object({ lat: number, note: string }, ["lat"]);
const shapes = {
  oneOf: [
    object({ kind: { const: "circle" }, radius: integer, note: string }, ["kind", "radius"]),
    object({ kind: { const: "square" }, side: integer }, ["kind", "side"]),
  ],
};

describe("reading arguments", () => {
  const form = formOf(object({ tags: { type: "array", items: string, default: ["a"] }, free: {} }));

  it.each(["", " \n", undefined, {}, { free: undefined }])("takes %j as no arguments", (raw) => {
    expect(read(form, raw).input).toEqual({ tags: ["a"] });
  });

  it("shares nothing with the caller's value or with a default", () => {
    const raw = Object.freeze({ free: Object.freeze({ deep: Object.freeze([1]) }) });
    const { input } = read(form, raw);
    input.free.deep.push(2);
    input.tags.push("b");
    expect(read(form, raw).input).toEqual({ free: { deep: [1] }, tags: ["a"] });
  });

  it("keeps __proto__ as data", () => {
    const text = '{"free":{"__proto__":{"admin":true}}}';
    for (const raw of [text, JSON.parse(text)]) {
      const { free } = read(form, raw).input;
      expect([Object.keys(free), free.admin]).toEqual([["__proto__"], undefined]);
    }
    expect(read(form, '{"__proto__":{}}').failure.issues[0].problem).toBe("unknown key");
  });

  const cycle = {};
  cycle.self = cycle;
  const throwing = Object.defineProperty({}, "a", { enumerable: true, get: () => JSON.parse("SECRET") });
  it.each([
    ["NaN", Number.NaN],
    ["a hole", [undefined]],
    ["a bigint", 1n],
    ["a function", () => 1],
    ["a date", new Date(0)],
    ["a map", new Map()],
    [
      "an instance",
      new (class Point {
        x = 1;
      })(),
    ],
    ["a cycle", cycle],
    ["a getter that throws", throwing],
  ])("refuses %s", (_, free) => {
    const { failure } = read(form, { free });
    expect(failure).toMatchObject({ class: "syntax", issues: [{ path: expect.stringMatching(/^free/) }] });
    expect(JSON.stringify(failure)).not.toContain("SECRET");
  });

  it.each(["{free:1}", '{"free":1,}', "{}{}", '{"free":1,"free":1}', "```json\n{}\n```"])(
    "never repairs %s",
    (text) => {
      expect(read(form, text).failure).toMatchObject({ class: "syntax", code: "INVALID_JSON" });
    },
  );

  it("tells the model to make a cut-off call smaller", () => {
    expect(told(form, '{"free":"First half of the sen')).toMatch(/ARGUMENTS_CUT_OFF.*make it smaller/);
  });

  it("measures size in bytes and depth in levels, the same for text and values", () => {
    const value = { free: [["語語語"]] };
    const bytes = Buffer.byteLength(JSON.stringify(value));
    for (const raw of [value, JSON.stringify(value)]) {
      expect(read(form, raw, { argumentBytes: bytes, argumentDepth: 3 }).input.free).toEqual(value.free);
      expect(read(form, raw, { argumentBytes: bytes - 1 }).failure.faults).toEqual(["too-large"]);
      expect(read(form, raw, { argumentDepth: 2 }).failure.faults).toEqual(["too-deep"]);
    }
  });

  it("refuses a small value that stands for a huge one", () => {
    let free = [1];
    for (let level = 0; level < 60; level++) free = [free, free];
    expect(read(form, { free }).failure.code).toBe("ARGUMENTS_TOO_LARGE");
  });

  it("answers anything with a valid input or a failure that fits", () => {
    const tree = object({ next: { $ref: "#/$defs/T" }, shape: shapes });
    const fields = {
      a: shapes,
      b: { type: "object", additionalProperties: point, "x-sensitive": true },
      c: { type: ["array", "null"], prefixItems: [integer, point], items: string },
      d: { $ref: "#/$defs/T" },
      e: { anyOf: [string, { type: "object" }, { type: "array", items: { $ref: "#/$defs/T" } }] },
    };
    const forms = [undefined, "openai", "anthropic", "gemini"].map((provider) =>
      formOf(object(fields, [], { $defs: { T: tree } }), provider),
    );
    const key = fc.constantFrom(
      ..."a b c d e kind radius lat key value next shape item_1 item_2 rest as_json __proto__".split(" "),
    );
    const values = [fc.constantFrom("CIRCLE", "square", "12", "{}", '{"lat":"1"}', "[", 1, 2 ** 60, null)];
    const anything = fc.anything({ key, values, maxDepth: 3, withObjectString: true, withMap: true });
    fc.assert(
      fc.property(fc.constantFrom(...forms), fc.dictionary(key, anything, { maxKeys: 2 }), (form, raw) => {
        const { input } = read(form, raw);
        expect(
          input ? form.validator.accepts(input) : JSON.parse(told(form, raw)).error.issues.length > 0,
        ).toBe(true);
      }),
      { seed: 3, numRuns: 3000 },
    );
  });
});

describe("one reading", () => {
  it.each([
    [integer, "-12", -12],
    [number, "1.50", 1.5],
    [{ type: "boolean" }, "false", false],
    [{ type: ["integer", "null"] }, "7", 7],
    [{ enum: [1, 3] }, "3", 3],
    [{ enum: ["low", "High"] }, "HIGH", "High"],
    [{ anyOf: [integer, { const: "auto" }] }, "5", 5],
    [{ type: "array", items: integer }, '["1", 2]', [1, 2]],
    [point, '{"lat":"1"}', { lat: 1 }],
    [shapes, { kind: "Circle", radius: "2" }, { kind: "circle", radius: 2 }],
    [shapes, '{"kind":"SQUARE","side":2}', { kind: "square", side: 2 }],
  ])("%j takes %j", (schema, x, meant) => {
    for (const provider of [undefined, "openai"]) {
      const { input, converted } = read(one(schema, provider), { x });
      expect(input).toEqual({ x: meant });
      expect(converted[0]).toMatch(/^x/);
    }
  });

  it.each([
    ...[" 12", "012", "+1", "1e2", "1,000", "9007199254740993", true, [1], null].map((x) => [integer, x]),
    [{ type: "integer", minimum: 1 }, "0"],
    [{ type: ["integer", "null"] }, "null"],
    [{ type: "boolean" }, "yes"],
    [{ type: "boolean" }, 1],
    [string, 12],
    [{ type: "array", items: string }, "a"],
    [{ enum: ["mb", "MB"] }, "Mb"],
    [{ anyOf: [{ type: "string", format: "date" }, integer] }, "2027"],
    [{ anyOf: [object({ a: integer, b: string }), object({ a: string, b: integer })] }, { a: "1", b: "2" }],
    [point, '{"lat":1,"lat":2}'],
  ])("%j refuses %j", (schema, x) => {
    expect(read(one(schema), { x }).failure.issues[0].path).toMatch(/^x/);
  });

  it("leaves a value that passes alone, even beside one that is converted", () => {
    const form = formOf(object({ id: { type: ["string", "integer"] }, free: {}, n: integer }));
    expect(read(form, { id: "1", free: "[]", n: "1" })).toMatchObject({
      input: { id: "1", free: "[]", n: 1 },
      converted: ["n"],
    });
  });

  it("reads JSON text of the wire's form, and arguments that were encoded twice", () => {
    expect(read(one(point, "openai"), { x: '{"lat":1,"note":null}' }).input).toEqual({ x: { lat: 1 } });
    expect(read(one(integer), JSON.stringify('{"x":1}')).input).toEqual({ x: 1 });
  });

  it("gives equal texts separate objects, and counts their depth", () => {
    const form = one({ type: "array", items: point });
    const { x } = read(form, { x: ['{"lat":1}', '{"lat":1}'] }).input;
    expect(x[0]).not.toBe(x[1]);
    expect(read(form, { x: ['{"lat":1}'] }, { argumentDepth: 2 }).failure.faults).toEqual(["too-deep"]);
  });

  it("converts at the bottom of a deep recursive union", () => {
    const node = (name) => object({ next: { $ref: "#/$defs/N" }, n: integer, [name]: string });
    const form = formOf(
      object({ x: { $ref: "#/$defs/N" } }, [], { $defs: { N: { anyOf: [node("a"), node("b")] } } }),
    );
    const chain = (n) => Array.from({ length: 50 }).reduce((next) => ({ next }), { n });
    expect(read(form, { x: chain("1") }).input).toEqual({ x: chain(1) });
    expect(read(form, { x: chain("one") }).failure.issues).toHaveLength(1);
  });
});

describe("large numbers", () => {
  it.each([
    [string, /as a string, in quotes/],
    [{}, /as a string, in quotes/],
    [integer, /at most 9007199254740991/],
    [number, /exponent/],
  ])("advises %j in its own way, as text or already rounded", (schema, advice) => {
    const text = '{"x":7205759403792793611}';
    for (const raw of [text, JSON.parse(text)]) {
      expect(told(one(schema), raw)).toMatch(advice);
      expect(told(one(schema), raw)).not.toContain("72057");
    }
  });

  it("advises inside JSON text too", () => {
    const { issues } = read(one({ type: "object" }, "openai"), { x: '{"id":7205759403792793611}' }).failure;
    expect(issues).toMatchObject([{ path: "x.id", expected: "the exact digits as a string, in quotes" }]);
  });

  it("takes a magnitude only where fractions are allowed", () => {
    for (const x of [6.02214076e23, 1.5e18]) expect(read(one(number), { x }).input).toEqual({ x });
    expect(read(one(integer), { x: 1e19 }).failure.faults).toEqual(["x unsafe-number"]);
    expect(read(one(number), '{"x":10000000000000000001}').failure.faults).toEqual(["x unsafe-number"]);
  });
});

describe("the signature of a failure", () => {
  const form = formOf(
    object({ day: { type: "string", format: "date" }, ids: { type: "array", items: integer } }),
  );
  const signature = (text) => failureSignature("book", read(form, text).failure);

  it("ignores values, spacing, order and indexes, and nothing else", () => {
    const first = signature('{"day":"soon","ids":[true],"a":1}');
    expect(signature('{ "b": 2, "ids": [1, "x", "y"], "day": "later" }')).toBe(first);
    expect(signature('{"day":"soon","ids":[true]}')).not.toBe(first);
    expect(signature('{"day":5,"ids":[true],"a":1}')).not.toBe(first);
  });
});

it("counts a mistake that a long list repeats, and still finds another at its end", () => {
  const form = one({ type: "array", items: object({ lat: number, lon: number }, ["lat", "lon"]) });
  const { failure } = read(form, { x: [...Array(5000).fill({ lon: 1 }), { lat: 1 }] });
  expect(failure.faults).toEqual(["x[].lat required", "x[].lon required"]);
  expect(failure.issues.length + failure.omitted).toBe(5001);
});

it("names a fault deep in long lists by its place on the wire", () => {
  const row = object({ tags: { type: "object", additionalProperties: integer }, note: string }, ["tags"]);
  const form = one({ type: "array", items: { type: "array", items: row } }, "openai");
  const rowOf = (value) => ({ tags: [{ key: "k", value }], note: null });
  const { failure } = read(form, { x: [[], [...Array(3000).fill(rowOf(1)), rowOf(true)]] });
  expect(failure.issues.map(({ path }) => path)).toEqual(["x[1][3000].tags[0].value"]);
});
