import { describe, expect, test, vi } from "vitest";
import { compare } from "../../generator/compare/compare.js";
import { compileCheck } from "../../generator/schema/ajv.js";
import { documentOf, object } from "../support/schemas.js";
import { closed, judgeOf } from "./independent.js";
import { integer, list, map, text } from "./support.js";

vi.mock("../../generator/schema/ajv.js", { spy: true });

const field = ({ $defs, ...schema }) => ({ ...object({ x: schema }, ["x"]), ...($defs && { $defs }) });
const comparing = (before, after) =>
  compare({ side: "input", source: documentOf(before), target: documentOf(after) });
const number = (more) => ({ type: "number", ...more });
const whole = (more) => ({ ...integer, ...more });
const string = (more) => ({ ...text, ...more });
const matching = (pattern, more) => string({ pattern, ...more });
const tagged = (kind, fields = {}) => object({ kind: { const: kind }, ...fields }, ["kind"]);
const tree = (value, name = "Tree") => {
  const self = { $ref: `#/$defs/${name}` };
  return { ...self, $defs: { [name]: object({ value, children: list(self) }) } };
};
const pair = object({ a: text, b: text });
const eitherKey = [{ required: ["a"] }, { required: ["b"] }];

describe("proves that all still fits", () => {
  test.each([
    ["a wider type", integer, { type: ["number", "null"] }],
    [
      "integers between exclusive bounds",
      whole({ exclusiveMinimum: 0, exclusiveMaximum: 4 }),
      { enum: [1, 2, 3] },
    ],
    [
      "a range split in two",
      whole({ minimum: 0, maximum: 1e9 }),
      { anyOf: [whole({ maximum: 500 }), whole({ minimum: 501 })] },
    ],
    ["a finer decimal step", number({ multipleOf: 0.05 }), number({ multipleOf: 0.01 })],
    ["two steps at once", whole({ multipleOf: 1.5 }), whole({ multipleOf: 3 })],
    ["int32 within bounds", whole({ format: "int32" }), whole({ maximum: 2 ** 31, format: "int64" })],
    ["members that fit a pattern", { enum: ["ab", "cd"] }, matching("^(?=.{2}$)[a-d]+")],
    ["a wider pattern", matching("^ord_[0-9]{1,24}$"), matching("^[a-z]+_\\w+$", { maxLength: 28 })],
    ["a pattern written another way", matching("^(a|b)*$"), matching("^(a*b*)*$")],
    ["an unanchored pattern", matching("^\\d{3}-\\d{4}$"), matching("\\d-\\d")],
    ["a pattern as an enum", matching("^[ab][12]$"), { enum: ["a1", "a2", "b1", "b2"] }],
    ["a Unicode property", matching("^[a-zé]+$"), matching("^\\p{L}+$")],
    [
      "a hard pattern that stays",
      matching("^(?!x)(a)\\1", { maxLength: 5 }),
      matching("^(?!x)(a)\\1", { maxLength: 9 }),
    ],
    ["a format within a pattern", string({ format: "date" }), matching("^\\d{4}-\\d\\d-\\d\\d$")],
    ["a format within a length", string({ format: "uuid" }), string({ minLength: 36, maxLength: 36 })],
    [
      "a tuple as a list",
      { type: "array", prefixItems: [integer, integer], items: false },
      list(number(), { maxItems: 2 }),
    ],
    [
      "too few members to repeat",
      list({ enum: ["a", "b"] }, { uniqueItems: true }),
      list(text, { maxItems: 2 }),
    ],
    ["one item cannot repeat", list(text, { maxItems: 1 }), list(text, { uniqueItems: true })],
    ["contains", list(integer, { minItems: 1 }), list({}, { contains: number() })],
    ["a closed object as a map", pair, { ...map(text), maxProperties: 2 }],
    ["a new optional field", object({ a: text }), pair],
    ["a union pulled inside", { anyOf: [tagged("a"), tagged("b")] }, object({ kind: { enum: ["a", "b"] } })],
    [
      "a union pushed outside",
      object({ kind: { enum: ["a", "b"] } }, ["kind"]),
      { oneOf: [tagged("a"), tagged("b")] },
    ],
    [
      "oneOf to anyOf",
      { oneOf: [integer, number({ minimum: 2 })] },
      { anyOf: [integer, number({ minimum: 2 })] },
    ],
    ["a weaker rule", { ...pair, oneOf: eitherKey }, { ...pair, anyOf: eitherKey, maxProperties: 1 }],
    [
      "a condition that always held",
      object({ a: text, b: text }, ["b"]),
      { ...pair, dependentRequired: { a: ["b"] } },
    ],
    ["recursion", tree(integer), tree(number(), "Node")],
  ])("%s", (_, before, after) => {
    expect(comparing(field(before), field(after))).toEqual({ verdict: "yes" });
  });
});

describe("finds a small witness, which stock ajv confirms", () => {
  test.each([
    ["a type", { type: ["string", "null"] }, text, null],
    ["a fraction", number(), integer, 0.5],
    ["one point of a bound", number({ maximum: 1e6 }), number({ exclusiveMaximum: 1e6 }), 1e6],
    ["a narrow gap", number(), { anyOf: [number({ maximum: 7.001 }), number({ minimum: 7.002 })] }, 7.0011],
    ["a step", whole({ multipleOf: 6 }), whole({ multipleOf: 4 }), 6],
    ["a bound far away", integer, whole({ minimum: -(2 ** 40) }), -(2 ** 40) - 1],
    ["one member of many", { enum: [...Array(900).keys()] }, whole({ not: { const: 617 } }), 617],
    ["a length", string({ maxLength: 2000 }), string({ maxLength: 1999 }), "a".repeat(2000)],
    ["the empty string", text, string({ minLength: 1 }), ""],
    ["one character of a pattern", matching("^v[0-9]{3}$"), matching("^v[0-9][0-8][0-9]$"), "v191"],
    ["a length within a pattern", matching("^(ab)+$"), matching("^(ab){1,3}$"), "abababab"],
    ["a long repetition", matching("^.{1,2000}$"), matching("^.{1,1000}$"), "a".repeat(1001)],
    ["a line break", text, matching("^.*$"), "\n"],
    ["a lookahead", matching("^[a-z]+$"), matching("^(?!admin$)[a-z]+$"), "admin"],
    ["a new format", text, string({ format: "email" }), "a"],
    ["a lenient format", text, string({ format: "uri-reference" }), expect.any(String)],
    ["another format", string({ format: "date" }), string({ format: "date-time" }), expect.any(String)],
    [
      "a long value of a format",
      string({ format: "uri" }),
      string({ format: "uri", maxLength: 200 }),
      expect.any(String),
    ],
    ["an item", list({ enum: ["a", "b"] }), list({ const: "a" }), ["b"]],
    ["a repeat", list(integer), list(integer, { uniqueItems: true }), [1, 1]],
    ["many distinct items", list(integer, { uniqueItems: true }), list(integer, { maxItems: 2 }), [1, 0, 2]],
    ["a place in a tuple", list(text), { type: "array", prefixItems: [text, { const: "a" }] }, ["a", "b"]],
    [
      "mixed items",
      list({ type: ["string", "null"] }),
      { anyOf: [list(text), list({ type: "null" })] },
      [null, "a"],
    ],
    [
      "maxContains",
      list(integer),
      list({}, { contains: { const: 5 }, minContains: 0, maxContains: 1 }),
      [5, 5],
    ],
    ["a required field", pair, object({ a: text, b: text }, ["b"]), {}],
    ["a removed field", pair, object({ a: text }), { b: "a" }],
    ["a closed object", { ...pair, additionalProperties: true }, pair, { c: "a" }],
    [
      "a field of an open object",
      map(true),
      { ...object({ n: integer }), additionalProperties: true },
      { n: "a" },
    ],
    ["a map's keys", map(text), { ...map(text), propertyNames: { maxLength: 2 } }, { aaa: "a" }],
    [
      "a branch",
      { oneOf: [tagged("a"), tagged("b"), tagged("c")] },
      { oneOf: [tagged("a"), tagged("c")] },
      { kind: "b" },
    ],
    [
      "an overlap",
      { anyOf: [integer, number({ minimum: 9 })] },
      { oneOf: [integer, number({ minimum: 9 })] },
      9,
    ],
    ["a rule", { ...pair, anyOf: eitherKey }, { ...pair, oneOf: eitherKey }, { a: "a", b: "a" }],
    ["recursion", tree(number()), tree(integer), { value: 0.5 }],
    [
      "a limit on depth",
      tree(text),
      object({ value: text, children: list(object({ value: text })) }),
      { children: [{ children: [] }] },
    ],
  ])("%s", (_, before, after, x) => {
    const { verdict, refusals } = comparing(field(before), field(after));
    expect([verdict, refusals?.[0].witness]).toEqual(["no", { x }]);
    for (const { witness } of refusals) {
      expect([before, after].map((schema) => judgeOf(closed(field(schema)))(witness))).toEqual([true, false]);
    }
  });
});

test("reports each field that breaks, once", () => {
  const before = object({ a: text, b: { enum: [1, 2] }, c: list(pair), d: text });
  const after = object({ b: { const: 1 }, c: list(object({ a: text })), d: text, e: text }, ["e"]);
  const places = comparing(before, after).refusals.map(({ problem }) => problem.place.join("."));
  expect(places.sort()).toEqual(["a", "b", "c.0.b", "e"]);
});

test("a broken rule or limit hides no break among the parts", () => {
  const before = object({ a: text, b: list(text) });
  const after = object({ a: integer, b: list(integer, { minItems: 1 }) }, [], { anyOf: eitherKey });
  const faults = comparing(before, after).refusals.map(
    ({ problem }) => `${problem.place.join(".")} ${problem.keyword}`,
  );
  expect(faults.sort()).toEqual([" rule", "a type", "b minItems", "b.0 type"]);
});

const EXPLOSIVE = "^[ab]*a[ab]{40}$";

test.each([
  ["backreferences", matching("^(a+)b\\1$"), matching("^(a+)b\\1$|^c$")],
  ["an automaton that is too large", matching(EXPLOSIVE), matching(`${EXPLOSIVE}|^c$`)],
])("is undecided on %s, names the field, and still finds a break beside it", (_, before, after) => {
  const [source, target] = [before, after].map((hard) => object({ easy: text, hard }));
  expect(comparing(source, target)).toEqual({ verdict: "undecided", fields: ["hard"] });
  expect(comparing(source, object({ hard: after })).refusals).toMatchObject([{ witness: { easy: "a" } }]);
});

test("gives up on a witness that a pattern would take for ever to match", () => {
  const [before, after] = [string({ minLength: 60 }), matching("^(a+)+b$")];
  expect(comparing(field(before), field(after)).verdict).not.toBe("yes");
});

test("decides wide objects and large unions", () => {
  const wide = (maxLength) =>
    object(Object.fromEntries(Array.from({ length: 400 }, (_, n) => [`f${n}`, string({ maxLength })])));
  const union = (maximum) => ({
    oneOf: Array.from({ length: 250 }, (_, n) => tagged(`k${n}`, { n: whole({ maximum }) })),
  });
  expect([comparing(wide(5), wide(6)).verdict, comparing(union(5), union(6)).verdict]).toEqual([
    "yes",
    "yes",
  ]);
  expect([comparing(wide(6), wide(5)).verdict, comparing(union(6), union(5)).verdict]).toEqual(["no", "no"]);
});

test("compiles no validator for a yes", () => {
  const schema = field(tree(matching(EXPLOSIVE)));
  const [source, target] = [documentOf(schema), documentOf(schema)];
  vi.mocked(compileCheck).mockClear();
  expect(compare({ side: "input", source, target }, []).verdict).toBe("yes");
  expect(compileCheck).not.toHaveBeenCalled();
});
