import { expect, test } from "vitest";
import { applyDefaults } from "../../runtime/values/defaults.js";
import { documentOf, object, readSchema, validatorOf } from "../support/schemas.js";

const text = { type: "string" };
const findingsOf = (schema) => readSchema(object({ x: schema })).findings;

test.each([
  [String.raw`\Aabc\z`, "the letter A"],
  [String.raw`^\p{L}+\-x$`, "the letter p"],
  ["^[[:alpha:]]+$", "[:alpha:]"],
  ["/^a$/i", "slashes"],
  ["\bword", "backspace"],
  ["(?i:a)", "not a regular expression"],
])("the pattern %j would not mean what it seems to, and is refused", (pattern, cause) => {
  expect(findingsOf({ ...text, pattern })).toMatchObject([
    { code: "invalid-pattern", message: expect.stringContaining(cause) },
  ]);
});

test.each([String.raw`^\p{L}+$`, String.raw`^\d\_\\A\b\n$`, "/api/", "^/a/$", "[:a:]"])(
  "the pattern %j stands",
  (pattern) => expect(findingsOf({ ...text, pattern })).toEqual([]),
);

test.each([
  [{ ...text, minimum: 3 }, "ineffective-keyword", "minimum", "`minLength`"],
  [{ type: "array", maxLength: 3 }, "ineffective-keyword", "maxLength", "`maxItems`"],
  [{ type: "array", properties: {} }, "ineffective-keyword", "properties", "under items"],
  [{ type: "integer", format: "date" }, "ineffective-keyword", "format", "the type"],
  [{ ...text, else: text }, "ineffective-keyword", "else", "the if"],
  [{ type: "integer", minimum: 5, maximum: 1 }, "unsatisfiable-schema", "maximum", "Correct"],
  [{ ...text, enum: [] }, "unsatisfiable-schema", "enum", "Correct"],
  [{ allOf: [text, { type: "integer" }] }, "unsatisfiable-schema", "allOf", "anyOf"],
  [{ ...text, const: 3 }, "unsatisfiable-schema", "const", "Correct"],
  [{ ...text, description: "Id", "as returned": null }, "unknown-keyword", "as returned", "comma"],
])("%j is reported", (schema, code, keyword, remedy) => {
  expect(findingsOf(schema)).toMatchObject([
    { code, at: { pointer: `/properties/x/${keyword}` }, remedy: expect.stringContaining(remedy) },
  ]);
});

test.each([[{ type: ["integer", "string"], minimum: 1, maxLength: 3 }], [{ ...text, format: "int64" }]])(
  "%j is sound",
  (schema) => expect(findingsOf(schema)).toEqual([]),
);

test("the default of a value that may also be null is applied, and no other branch's is promised", () => {
  const input = (other) => object({ x: { anyOf: [{ ...text, default: "a" }, other] } });
  expect(applyDefaults(validatorOf(input({ type: "null" })), {})).toEqual({ x: "a" });
  expect(JSON.stringify(documentOf(input({ type: "number" })))).not.toContain("default");
});
