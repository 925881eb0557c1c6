import fc from "fast-check";
import { expect, test } from "vitest";
import { compare } from "../../generator/compare/compare.js";
import { declareTypes } from "../../generator/emit/types.js";
import { validatorFor } from "../../generator/schema/compile-validator.js";
import { canonicalJson } from "../../runtime/values/canonical.js";
import { applyDefaults, withoutDefaults } from "../../runtime/values/defaults.js";
import { seededRandom } from "../../runtime/values/random.js";
import { sampleValue } from "../../runtime/values/sample.js";
import { isAlwaysPresent } from "../../runtime/values/schema-tree.js";
import { walkValue } from "../../runtime/values/walk.js";
import { documentOf, object, readSchema, validatorOf } from "../support/schemas.js";

const integer = { type: "integer" };
const usually = (value) => ({ ...integer, default: value });
const has = (...required) => ({ required });
const listOf = (items, more) => ({ type: "array", items, ...more });
const abc = (rules) => object({ a: usually(1), b: usually(2), c: usually(3) }, [], rules);
const discount = object({ cents: integer, percent: usually(10), uses: usually(1) }, [], {
  oneOf: [has("cents"), has("percent")],
});
const line = object({ id: integer, n: usually(1) });
const open = (properties, required) => object(properties, required, { additionalProperties: true });

test.each([
  ["oneOf", discount, { cents: 500 }, { cents: 500, uses: 1 }],
  ["not, by the order declared", abc({ not: has("a", "b") }), {}, { a: 1, c: 3 }],
  ["not, by what was sent", abc({ not: has("a", "b") }), { b: 5 }, { b: 5, c: 3 }],
  ["if", abc({ if: has("a"), then: { properties: { b: { minimum: 9 } } } }), { a: 0 }, { a: 0, c: 3 }],
  [
    "dependentRequired",
    object({ a: usually(1), b: integer }, [], { dependentRequired: { a: ["b"] } }),
    {},
    {},
  ],
  ["maxProperties", abc({ maxProperties: 2 }), { c: 0 }, { a: 1, c: 0 }],
  ["const", abc({ const: { b: 2 } }), { b: 2 }, { b: 2 }],
  [
    "a default that needs a later one",
    abc({ dependentRequired: { a: ["c"] }, not: has("b") }),
    {},
    { a: 1, c: 3 },
  ],
  [
    "uniqueItems",
    object({ lines: listOf(line, { uniqueItems: true }) }),
    { lines: [{ id: 1 }, { id: 2 }, { id: 1, n: 1 }] },
    { lines: [{ id: 1 }, { id: 2, n: 1 }, { id: 1, n: 1 }] },
  ],
  [
    "maxContains",
    object({ lines: listOf(line, { contains: has("n"), minContains: 0, maxContains: 1 }) }),
    { lines: [{}, {}] },
    { lines: [{ n: 1 }, {}] },
  ],
  [
    "a second branch of a oneOf",
    { oneOf: [open({ a: usually(1), b: usually(2) }), open({ a: integer }, ["a"])] },
    {},
    { b: 2 },
  ],
  [
    "a rule further out",
    object({ line, z: usually(0) }, [], { not: { properties: { line: has("n") }, required: ["line"] } }),
    { line: {} },
    { line: {}, z: 0 },
  ],
  [
    "a rule inside a default, in a field that may be null",
    object({ x: { ...abc({ maxProperties: 1 }), type: ["object", "null"], default: {} } }),
    {},
    { x: { a: 1 } },
  ],
])(
  "a default that would break a rule is withheld, and the others are applied: %s",
  (_, schema, sent, filled) => {
    const validator = validatorOf(schema);
    const before = structuredClone(sent);
    expect(applyDefaults(validator, sent)).toEqual(filled);
    expect(sent).toEqual(before);
  },
);

function counting(schema) {
  const validator = validatorOf(schema);
  const counted = { ...validator, checks: 0 };
  counted.accepts = (...args) => ++counted.checks && validator.accepts(...args);
  return counted;
}

test("a schema whose rules cannot notice a default costs no validation", () => {
  const validator = counting(abc({ anyOf: [has("a"), has("b")], minProperties: 1, maxProperties: 3 }));
  expect([applyDefaults(validator, { a: 0 }), validator.checks]).toEqual([{ a: 0, b: 2, c: 3 }, 0]);
});

test("each item of a long list is settled on its own", () => {
  const validator = counting(object({ all: listOf(abc({ not: has("a", "b") })) }));
  const { all } = applyDefaults(validator, { all: Array.from({ length: 2000 }, () => ({})) });
  expect(new Set(all.map(canonicalJson))).toEqual(new Set(['{"a":1,"c":3}']));
  expect(validator.checks).toBeLessThan(2000 * 6);
});

test("a long list is validated a bounded number of times, however many defaults clash", () => {
  const validator = counting(object({ lines: listOf(line, { uniqueItems: true }) }));
  const lines = Array.from({ length: 1000 }, (_, id) => [{ id }, { id, n: 1 }]).flat();
  expect(applyDefaults(validator, { lines })).toEqual({ lines });
  expect(validator.checks).toBeLessThanOrEqual(101);
});

test("deeply nested conditions compile in good time", () => {
  let rule = has("a");
  for (let depth = 0; depth < 30; depth++) rule = { if: rule, then: has("b") };
  expect(documentOf(abc(rule)).root.recheck).toBe(0);
});

test("only a field whose default may be withheld is optional in the input's type", () => {
  const [{ type }] = declareTypes("Input", [], "input", documentOf(discount));
  expect(type).toMatch(/percent\?: number;.*uses: number;/s);
});

test("a value without its defaults stays the same when a field with a default is added", () => {
  const fields = { a: usually(1), b: usually(2) };
  for (const more of [{}, { c: usually(3) }]) {
    const validator = validatorOf(object({ ...fields, ...more }, [], { not: has("a", "b") }));
    expect(withoutDefaults(validator, applyDefaults(validator, { b: 2 }))).toEqual({ b: 2 });
  }
});

test("a new version with the same rule carries every call, and one that needs the default does not", () => {
  const verdictFor = (target) =>
    compare({ side: "input", source: documentOf(discount), target: documentOf(target) }, []).verdict;
  expect(verdictFor(discount)).toBe("yes");
  expect(verdictFor({ ...discount, required: ["uses"] })).toBe("yes");
  expect(verdictFor(object(discount.properties, ["percent"]))).toBe("no");
});

// Few names and few values, so that rules and defaults meet often.
const key = fc.constantFrom("a", "b", "c");
const keys = fc.uniqueArray(key, { minLength: 1, maxLength: 2 });
const bit = { type: "integer", minimum: 0, maximum: 1 };
const { input } = fc.letrec((tie) => {
  const nested = { maxDepth: 2, depthSize: "max" };
  const pair = (name) => fc.tuple(tie(name), tie(name));
  return {
    condition: fc.oneof(
      { maxDepth: 3 },
      keys.map((names) => has(...names)),
      fc.tuple(key, fc.nat(1)).map(([name, value]) => ({ properties: { [name]: { const: value } } })),
      fc
        .tuple(key, tie("condition"))
        .map(([name, rule]) => ({ properties: { [name]: { ...rule, items: rule } } })),
      fc.nat(2).map((minProperties) => ({ minProperties })),
      tie("rule"),
    ),
    rule: fc.oneof(
      fc.nat(2).map((maxProperties) => ({ maxProperties })),
      fc.tuple(key, keys).map(([name, needed]) => ({ dependentRequired: { [name]: needed } })),
      fc.tuple(keys, keys).map((both) => ({ oneOf: both.map((names) => has(...names)) })),
      key.map((name) => ({ propertyNames: { not: { const: name } } })),
      tie("condition").map((not) => ({ not })),
      fc.record(
        { if: tie("condition"), then: tie("condition"), else: tie("condition") },
        { requiredKeys: ["if", "then"], noNullPrototype: true },
      ),
    ),
    object: fc
      .tuple(tie("field"), tie("field"), tie("field"), fc.oneof(fc.constant({}), tie("rule")), fc.nat(5))
      .map(([a, b, c, rule, form]) =>
        object({ a, b, c }, form === 0 ? ["a"] : [], { ...rule, additionalProperties: form === 1 }),
      ),
    field: fc.oneof(
      nested,
      { weight: 6, arbitrary: fc.constantFrom(bit, { ...bit, default: 0 }, { ...bit, default: 1 }) },
      tie("object"),
      tie("object").map((schema) => ({ ...schema, default: {} })),
      tie("object").map((items) => listOf(items, { uniqueItems: true })),
      fc
        .tuple(tie("object"), tie("condition"))
        .map(([items, contains]) => listOf(items, { contains, maxContains: 1 })),
      pair("object").map((oneOf) => ({ oneOf })),
      pair("object").map((anyOf) => ({ anyOf })),
      fc.constantFrom({ $ref: "#" }, { $ref: "#", default: {} }),
    ),
    input: fc.oneof(
      tie("object"),
      pair("object").map((oneOf) => ({ oneOf })),
    ),
  };
});

test("over random schemas, a filled value is valid, keeps its type's promises, and is found again from its short form", () => {
  let withheld = 0;
  const property = fc.property(input, fc.nat(), (schema, salt) => {
    const { document, findings } = readSchema(schema);
    fc.pre(findings.every(({ severity }) => severity !== "error"));
    const validator = validatorFor(document);
    const random = seededRandom(salt);
    const verdict = compare({ side: "input", source: document, target: document }, []).verdict;
    expect(verdict).not.toBe("no");
    for (let count = 0; count < 12; count++) {
      const value = sampleValue(validator, random, count === 0 ? "minimal" : "random");
      if (value === undefined) break;
      const filled = applyDefaults(validator, value);
      const story = JSON.stringify({ value, filled });
      expect(validator.accepts(filled), story).toBe(true);
      walkValue(validator, value, (node, _, place) => {
        const part = place.reduce((parent, step) => parent[step], filled);
        for (const field of node.kind === "object" ? node.properties : []) {
          if (Object.hasOwn(part, field.name)) continue;
          expect(isAlwaysPresent(field), story).toBe(false);
          if (field.withholdable) withheld++;
        }
      });
      const short = withoutDefaults(validator, filled);
      if (short !== filled) expect(applyDefaults(validator, short), story).toEqual(filled);
    }
  });
  fc.assert(property, { seed: 1, numRuns: 250, endOnFailure: true });
  expect(withheld).toBeGreaterThan(250);
}, 120_000);
