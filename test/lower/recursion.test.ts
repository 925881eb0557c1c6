import { describe, expect, test } from "vitest";
import { PROVIDERS } from "../../runtime/core/wire.js";
import { loweringFaults, samplesOf, wireOf } from "../support/lowering.js";
import { contractOf, object } from "../support/schemas.js";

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
