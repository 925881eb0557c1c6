import { describe, expect, test } from "vitest";
import { convert } from "../../runtime/arguments/convert.js";
import { PROVIDERS } from "../../runtime/core/wire.js";
import { findProblems } from "../../runtime/values/problems.js";
import { loweringFaults, samplesOf, wireOf } from "../support/lowering.js";
import { contractOf, object, validatorOf } from "../support/schemas.js";

const to = (name) => ({ $ref: `#/$defs/${name}` });
const numbered = (count, make) => Array.from({ length: count }, (_, n) => make(n));
const withDefinitions = (entries) => ({
  ...object({ x: to("D0") }, ["x"]),
  $defs: Object.fromEntries(entries),
});

const expressions = (kinds) =>
  withDefinitions([
    ["D0", { oneOf: numbered(kinds, (n) => to(`K${n}`)) }],
    ...numbered(kinds, (n) => [`K${n}`, object({ op: { const: `k${n}` }, left: to("D0") }, ["op"])]),
  ]);
const records = (count) =>
  withDefinitions(
    numbered(count, (n) => [
      `D${n}`,
      object({ a: to(`D${(n + 1) % count}`), b: to(`D${(n * 7 + 5) % count}`) }),
    ]),
  );

describe.each([
  ["an expression of 40 kinds", expressions(40), 100_000],
  ["100 records that refer to each other", records(100), 40_000],
])("%s", (_, input, mostBytes) => {
  const contract = contractOf(input);

  test.each(PROVIDERS)("stays small for %s", (provider) => {
    expect(JSON.stringify(wireOf(contract, provider).schema).length).toBeLessThan(mostBytes);
  });

  test("needs no JSON in strings where there is recursion", () => {
    expect(JSON.stringify(wireOf(contract, "openai").schema)).not.toContain("written out as a string");
  });
});

test.each([[expressions(12)], [records(14)]])("mutual recursion loses nothing", (input) => {
  const contract = contractOf(input);
  expect(loweringFaults(contract, samplesOf(contract.input, 20))).toEqual([]);
});

test("what JSON in strings refers to is said once", () => {
  const input = withDefinitions([["D0", object({ left: to("D0"), right: to("D0") })]]);
  const { schema } = wireOf(contractOf(input), "anthropic");
  expect(schema.properties.x.properties.left.description).toContain('{"$ref":"#D0"}');
  expect(schema.description).toContain('#D0 is {"type":"object","properties":{"left":{"$ref":"#D0"}');
});

test("a fault deep in a union of many kinds is found without trying every kind at every level", () => {
  const validator = validatorOf(expressions(15));
  let reads = 0;
  const watched = (op, left) => ({
    op,
    get left() {
      reads++;
      return left;
    },
  });
  const value = { x: numbered(10, () => "k14").reduce((left, op) => watched(op, left), { op: "wrong" }) };
  expect(convert(validator, value, 64)).toBe(value);
  expect(findProblems(validator, value)).toMatchObject([{ keyword: "enum", value: "wrong" }]);
  expect(reads).toBeLessThan(2000);
});

test("a variant's name in another letter case is still understood", () => {
  const value = { x: { op: "K2", left: { op: "K1" } } };
  expect(convert(validatorOf(expressions(3)), value, 64)).toEqual({ x: { op: "k2", left: { op: "k1" } } });
});
