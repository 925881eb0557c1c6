import { describe, expect, it } from "vitest";
import { explainUpgraded, issueAt } from "../../runtime/arguments/explain.js";
import { summariseArguments } from "../../runtime/arguments/summary.js";
import { object, validatorOf } from "../support/schemas.js";
import { formOf, read, told } from "./forms.js";

const [string, integer] = [{ type: "string" }, { type: "integer" }];
const issuesOf = (properties, raw, provider, more) =>
  read(formOf(object(properties, [], more), provider), raw).failure.issues;
const mapOf = (values, more) => ({ type: "object", additionalProperties: values, ...more });
const benefit = {
  oneOf: [
    object({ kind: { const: "amount" }, cents: integer }, ["kind", "cents"]),
    object({ kind: { const: "percent" }, percent: { ...integer, maximum: 20 } }, ["kind", "percent"]),
  ],
};

describe("what the model is told", () => {
  it("names every wrong field at once, with what would pass and what was probably meant", () => {
    const fields = { amount_cents: { ...integer, minimum: 1 }, reason: { enum: ["damaged", "late"] } };
    expect(
      JSON.parse(told(formOf(object(fields, ["amount_cents"])), { amount: 5, reason: "damagd" })),
    ).toEqual({
      error: {
        code: "INVALID_ARGUMENTS",
        retryable: true,
        message: "Nothing was run. Fix every issue and call again.",
        issues: [
          { path: "amount_cents", problem: "missing", expected: "an integer, at least 1" },
          {
            path: "amount",
            problem: "unknown key",
            expected: "only amount_cents, reason",
            suggestion: "amount_cents",
          },
          {
            path: "reason",
            problem: "not an allowed value",
            expected: 'one of "damaged", "late"',
            received: "damagd",
            suggestion: "damaged",
          },
        ],
      },
    });
  });

  it("quotes only the start of a value", () => {
    expect(issuesOf({ a: { ...string, maxLength: 5 } }, { a: "x".repeat(900) })).toMatchObject([
      { problem: "too long: got 900 characters", received: `${"x".repeat(45)}…` },
    ]);
  });

  it("names the branch that was meant, and no other", () => {
    expect(issuesOf({ benefit }, { benefit: { kind: "PERCENT", percent: 50 } })).toMatchObject([
      { path: "benefit.percent", problem: 'too large (when kind is "percent")' },
    ]);
    const either = { anyOf: [object({ a: integer }, ["a"]), object({ b: integer, c: integer }, ["b", "c"])] };
    expect(issuesOf({ either }, { either: { b: 1 } })).toMatchObject([
      { path: "either.c", problem: "missing (in the form with b and c)" },
    ]);
  });

  it("looks past a wrong tag where the other keys leave one branch", () => {
    expect(issuesOf({ benefit }, { benefit: { kind: "percnt", percent: 50 } })).toMatchObject([
      { path: "benefit.kind", suggestion: "percent" },
      { path: "benefit.percent", expected: "an integer, at most 20" },
    ]);
  });

  it("speaks of pairs, wrappers, tuples and JSON text as they were shown", () => {
    const fields = {
      labels: mapOf(integer),
      other: mapOf(integer),
      due: { type: ["string", "null"], format: "date" },
      until: { type: ["integer", "null"] },
      at: { type: "array", prefixItems: [integer, string], items: false },
      meta: { type: "object" },
    };
    const raw = {
      labels: [
        { key: "a", value: "x" },
        { key: "a", value: 1 },
      ],
      other: 5,
      due: { value: "soon" },
      until: true,
      at: { item_1: 1, item_2: 2 },
      meta: "[]",
    };
    expect(issuesOf(fields, raw, "openai").map(({ path, expected }) => [path, expected])).toEqual([
      ["labels[1].key", "each key once"],
      ["labels[0].value", "an integer"],
      ["other", 'an array of {"key": …, "value": …} pairs; or null to leave it out'],
      ["due.value", "a string, in date format (YYYY-MM-DD)"],
      ["until", '{"value": X}, where X is an integer, or null; or null to leave it out'],
      ["at.item_2", "a string"],
      ["meta", "a string that holds the JSON of an object; or null to leave it out"],
    ]);
  });

  it("uses wire names in paths, lists of keys and rules", () => {
    const rule = { anyOf: [{ required: ["a b"] }, { required: ["c"] }] };
    expect(issuesOf({ "a b": integer, c: integer }, { a_b: true }, "anthropic")[0].path).toBe("a_b");
    expect(
      issuesOf({ "a b": integer, c: integer }, { d: 1 }, "anthropic", rule)
        .map((i) => i.expected)
        .sort(),
    ).toEqual(["give at least one of a_b, c", "only a_b, c"]);
  });

  it("points inside JSON text", () => {
    const $defs = { T: object({ v: integer, next: { $ref: "#/$defs/T" } }) };
    const raw = { tree: '{"next":{"v":true}}' };
    expect(issuesOf({ tree: { $ref: "#/$defs/T" } }, raw, "anthropic", { $defs })).toMatchObject([
      { path: "tree.next.v", problem: "wrong type: got a boolean, inside the JSON text" },
    ]);
  });

  it("counts a hundred thousand mistakes, and still names the different one after them", () => {
    const form = formOf(object({ ids: { type: "array", items: integer }, last: integer }), "openai");
    const { error } = JSON.parse(told(form, { ids: Array(100_000).fill(true), last: "x" }));
    const paths = error.issues.flatMap((issue) => issue.paths ?? issue.path);
    expect(paths).toContain("last");
    expect(paths.length + error.moreIssues).toBe(100_001);
  });
});

describe("secrets", () => {
  const MARK = "CANARY_51xQ";
  const secret = { ...string, maxLength: 4, "x-sensitive": true };
  const short = { ...string, maxLength: 4 };
  const leaks = (value) => /CANA|NARY|51xQ/i.test(JSON.stringify(value));

  it.each([
    ["a sensitive field", { a: secret }, { a: MARK }],
    [
      "a field under a sensitive one",
      { a: object({ b: short }, [], { "x-sensitive": true }) },
      { a: { b: MARK } },
    ],
    ["a value in place of an object that holds one", { a: object({ b: secret }) }, { a: MARK }],
    [
      "another branch's sensitive field",
      { a: { anyOf: [object({ b: short, c: string }), object({ b: secret })] } },
      { a: { b: MARK, c: "" } },
    ],
    ["an undeclared key's value", { a: string }, { b: MARK }],
    ["an object in place of a string", { a: string }, { a: { token: MARK } }],
    ["JSON text in place of a number", { a: integer }, { a: `{"token":"${MARK}"}` }],
    ["a sensitive map's key", { a: mapOf(integer, { "x-sensitive": true }) }, { a: { [MARK]: true } }],
    [
      "a sensitive object's stray key",
      { a: object({ b: string }, [], { "x-sensitive": true }) },
      { a: { [MARK]: 1 } },
    ],
    [
      "a sensitive map's repeated key",
      { a: mapOf(integer, { "x-sensitive": true }) },
      `{"a":{"${MARK}":1,"${MARK}":2}}`,
    ],
    ["broken JSON", { a: string }, `{"${MARK}": ${MARK}}`],
    ["broken JSON text", { a: { type: "object" } }, { a: `{"${MARK}": ${MARK}}` }],
  ])("keeps %s out of a failure", (_, properties, raw) => {
    for (const provider of [undefined, "openai", "gemini"]) {
      const { failure } = read(formOf(object(properties), provider), raw);
      expect(failure.issues.length).toBeGreaterThan(0);
      expect(leaks(failure)).toBe(false);
    }
  });

  it("suggests no member for a sensitive field", () => {
    const [issue] = issuesOf({ a: { enum: ["diabetes", "none"], "x-sensitive": true } }, { a: "diabetis" });
    expect(Object.keys(issue)).toEqual(["path", "problem", "expected"]);
  });

  it("follows a field to the version that calls it sensitive", () => {
    const later = [
      {
        input: object({ auth: object({ token: short }), b: short }),
        changes: [{ step: "rename", from: "a", to: "auth.token" }],
      },
      { input: object({ auth: object({ token: secret }), b: short }) },
    ];
    const form = formOf(object({ a: short, b: short }), undefined, later);
    expect(read(form, { a: MARK, b: "plain" }).failure.issues.map((issue) => issue.received)).toEqual([
      undefined,
      "plain",
    ]);
    expect(summariseArguments(form, { a: "abc", b: "ab" })).toEqual({
      a: { type: "string" },
      b: { type: "string", length: 2 },
    });
  });

  it("shows the model its own keys, and events none of them", () => {
    const form = formOf(object({ a: mapOf(integer) }));
    const { failure } = read(form, { [MARK]: 1, a: { [MARK]: true } });
    expect(failure.issues.map(({ path }) => path)).toEqual([MARK, `a.${MARK}`]);
    expect(failure.faults).toEqual(["* additionalProperties", "a.* type"]);
    expect(read(form, { a: { [MARK]: "1" } }).converted).toEqual(["a.*"]);
    expect(leaks(read(form, `{"${MARK}":1,"${MARK}":1}`).failure.faults)).toBe(false);
  });

  it("summarises an input in the contract's words", () => {
    const fields = {
      benefit,
      labels: mapOf(string),
      ids: {},
      note: string,
      plan: { enum: ["a"], "x-sensitive": true },
    };
    const input = {
      benefit: { kind: "amount", cents: 500 },
      labels: { [MARK]: MARK },
      ids: [MARK],
      note: MARK,
      plan: "a",
    };
    expect(summariseArguments(formOf(object(fields)), input)).toEqual({
      benefit: { type: "object", count: 2 },
      "benefit.kind": { type: "string", member: "amount" },
      "benefit.cents": { type: "number" },
      labels: { type: "object", count: 1 },
      ids: { type: "array", count: 1 },
      note: { type: "string", length: 11 },
      plan: { type: "string" },
    });
  });
});

describe("a call to an old version", () => {
  const lines = (fields) => ({ type: "array", items: object(fields) });
  const newest = object({
    lines: lines({ text: { ...string, maxLength: 3 } }),
    cents: { ...integer, maximum: 100 },
  });
  const changes = [
    { step: "rename", from: "lines[].my note", to: "lines[].text" },
    { step: "rename", from: "euros", to: "cents" },
    { step: "convert", field: "cents" },
  ];
  const form = formOf(object({ lines: lines({ "my note": string }), euros: integer }), "anthropic", [
    { input: newest, changes },
  ]);
  const reading = read(form, { lines: [{}, { my_note: "long" }], euros: 2 });

  it("is refused in its own names, and without bounds in other units", () => {
    const upgraded = { lines: [{}, { text: "long" }], cents: 200 };
    expect(explainUpgraded(form, reading, validatorOf(newest), upgraded).issues).toEqual([
      {
        path: "lines[1].my_note",
        problem: "too long: got 4 characters",
        expected: "a string, at most 3 characters",
        received: "long",
      },
      {
        path: "euros",
        problem: "this value is no longer accepted (converted for the current version: too large)",
        received: 2,
      },
    ]);
  });

  it("has a valid field named as it wrote it", () => {
    expect(issueAt(form, reading, ["lines", 1, "text"], "unknown")).toEqual({
      issue: { path: "lines[1].my_note", problem: "unknown", received: "long" },
      fault: "lines[].my note",
    });
  });
});
