import fc from "fast-check";
import { expect, test } from "vitest";
import { Constants } from "../../generator/emit/constants.js";
import { stringLiteral } from "../../generator/print/literal.js";

function printed(value) {
  const { declarations, expression } = new Constants(stringLiteral).print(value);
  const source = `${declarations.join("\n")}\nreturn ${expression};`;
  return { source, value: new Function(source)() };
}

const objectsIn = (value) =>
  typeof value === "object" && value ? [value, ...Object.values(value).flatMap(objectsIn)] : [];

test("any data comes back equal, and holds no object twice", () => {
  fc.assert(
    fc.property(fc.jsonValue(), fc.jsonValue(), (a, b) => {
      const data = JSON.parse(JSON.stringify({ a, again: [a, { a, b }, { a, b }], name: b }));
      const { value } = printed(data);
      expect(JSON.stringify(value)).toBe(JSON.stringify(data));
      expect(new Set(objectsIn(value)).size).toBe(objectsIn(value).length);
    }),
    { seed: 1, numRuns: 300 },
  );
});

test("a repeated part may stand under any name", () => {
  const examples = ["2026-01 sales", "адрес1", "1.5", "$1", "", "class"].map((name) => [name]);
  fc.assert(
    fc.property(fc.string({ unit: fc.constantFrom(..."a1_$-. 住") }), (name) => {
      const part = (members) => ({ ...members, text: "long enough to be written once ".repeat(4) });
      const data = [{ [name]: part({ kind: 1 }) }, part({ kind: 1 }), part({ name }), part({ name })];
      expect(printed(data).value).toEqual(data);
    }),
    { seed: 1, examples },
  );
});

test("a large part that repeats is written once", () => {
  const address = () => ({
    type: "object",
    required: ["street", "city", "postal_code", "country", "recipient"],
  });
  const { source } = printed({ billing: address(), shipping: address(), returns: address() });
  expect(source.match(/postal_code/g)).toHaveLength(1);
});
