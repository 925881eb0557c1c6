import { expect, test } from "vitest";
import { shortened } from "../../generator/schema/shorten-check.js";
import { findProblems } from "../../runtime/values/problems.js";
import { object, validatorOf } from "../support/schemas.js";

const LIKE_CODE = [
  "errors",
  "vErrors",
  "schema0",
  "schema0.required",
  "func0.call(",
  "valid0",
  "faults",
  "data",
];
const LIKE_LINES = [
  'a",schemaPath:"b',
  "x,schemaPath:",
  "\nerrors++;\n",
  "const _errs0 = errors;",
  "\\",
  "\u2028",
];

test.each([...LIKE_CODE, ...LIKE_LINES])("a field called %j is checked like any other", (name) => {
  const many = Object.fromEntries([..."abcdefghij"].map((key) => [key, { type: "string" }]));
  const inner = object({ ...many, [name]: { enum: [name] } }, [name], { not: { required: ["a", name] } });
  const validator = validatorOf(object({ [name]: { type: "array", items: inner } }));
  const problemsOf = (item) =>
    findProblems(validator, { [name]: [item] }).map(({ keyword, place }) => [keyword, ...place]);
  expect(problemsOf({ [name]: name })).toEqual([]);
  expect(problemsOf({ [name]: "other" })).toEqual([["enum", name, 0, name]]);
  expect(problemsOf({ [name]: name, a: "" })).toEqual([["rule", name, 0]]);
  expect(problemsOf({ z: 1 })).toEqual([
    ["required", name, 0, name],
    ["additionalProperties", name, 0, "z"],
  ]);
});

test.each(["enum", "const"])("a key called __proto__ in a value of %s stays a key", (keyword) => {
  const member = JSON.parse('{"__proto__":{"a":1}}');
  const validator = validatorOf(
    object({ e: { [keyword]: keyword === "enum" ? [member, { b: 1 }] : member } }),
  );
  expect(validator.accepts({ e: member })).toBe(true);
  expect(validator.accepts({ e: {} })).toBe(false);
});

test("code in another layout is refused, not taken for a check that passes everything", () => {
  expect(() => shortened("export const validate = other;", { type: "string" })).toThrow("layout");
});
