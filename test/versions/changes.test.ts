import { describe, expect, test } from "vitest";
import { object } from "../support/schemas.js";
import { diagnose, integer, labels, list, map, OUTPUT, rename, set, text } from "./support.js";

const inputs = (before, after, changes, more = {}) =>
  diagnose({ input: before, ...more }, { input: after, changes, ...more });
const outputs = (before, after, changes) =>
  diagnose({ output: before }, { output: after, changes: changes.map((step) => ({ ...step, ...OUTPUT })) });
const all = (properties) => object(properties, Object.keys(properties));
const tagged = (kind, fields) => all({ kind: { const: kind }, ...fields });
const short = { ...text, maxLength: 3 };

describe("steps that carry every old call compile", () => {
  test.each([
    ["a rename, then a convert", all({ a: text }), all({ b: integer }), [rename("a", "b"), { convert: "b" }]],
    ["a convert, then a rename", all({ a: text }), all({ b: integer }), [{ convert: "a" }, rename("a", "b")]],
    [
      "a swap",
      all({ a: text, b: integer }),
      all({ a: integer, b: text }),
      [rename("a", "t"), rename("b", "a"), rename("t", "b")],
    ],
    ["a default that became required", object({ a: { ...text, default: "x" } }), all({ a: text }), []],
    ["an optional field that is set", object({ a: text }), all({ a: text }), [set("a", "x")]],
    [
      "a move out of a parent that goes",
      all({ o: all({ a: text }) }),
      all({ a: text }),
      [rename("o.a", "a")],
    ],
    [
      "the same, with the parent dropped",
      all({ o: all({ a: text }) }),
      all({ a: text }),
      [rename("o.a", "a"), { drop: "o" }],
    ],
    [
      "a move into a new parent",
      all({ a: text }),
      all({ o: all({ a: text, b: text }) }),
      [rename("a", "o.a"), set("o.b", "x")],
    ],
    ["a set under a new parent", object({}), all({ o: all({ b: text }) }), [set("o.b", "x")]],
    [
      "a set in one branch",
      { oneOf: [tagged("a"), tagged("b")] },
      { oneOf: [tagged("a"), tagged("b", { n: integer })] },
      [set("n", 1)],
    ],
    [
      "items of maps",
      all({ m: map(list(all({ a: text }))) }),
      all({ m: map(list(all({ b: text }))) }),
      [rename("m.*[].a", "m.*[].b")],
    ],
    [
      "a map of unique items",
      all({ t: list({ enum: ["a", "b"] }, { uniqueItems: true }) }),
      all({ t: list({ enum: ["c", "b"] }, { uniqueItems: true }) }),
      [{ map: { field: "t[]", values: { a: "c" } } }],
    ],
    ["a replaced value", all({ a: text }), all({ a: integer }), [{ drop: "a" }, set("a", 1)]],
    ["a converted whole", all({ name: text }), all({ first: text, last: text }), [{ convert: "." }]],
    [
      "a narrowed field that is renamed",
      all({ a: text }),
      all({ b: short }),
      [{ narrow: "a" }, rename("a", "b")],
    ],
    [
      "a narrowed tag",
      { oneOf: [tagged("a"), tagged("b", { n: integer })] },
      tagged("a"),
      [{ narrow: "kind" }],
    ],
    [
      "a rule on renamed fields",
      object({ a: text, b: text }, [], { oneOf: [{ required: ["a"] }, { required: ["b"] }] }),
      object({ c: text, b: text }, [], { oneOf: [{ required: ["c"] }, { required: ["b"] }] }),
      [rename("a", "c")],
    ],
  ])("%s", async (_, before, after, changes) => {
    expect(await inputs(before, after, changes)).toEqual([]);
  });
});

describe("an old call that does not arrive is an error with a witness", () => {
  test.each([
    ["no steps", all({ a: text }), all({ a: short }), [], { a: "aaaa" }],
    ["a value that does not fit", object({}), all({ n: integer }), [set("n", "one")], {}],
    [
      "a member left out",
      all({ e: { enum: ["a", "b"] } }),
      all({ e: { enum: ["c"] } }),
      [{ map: { field: "e", values: { a: "c" } } }],
      { e: "b" },
    ],
    [
      "an old default",
      object({ a: { ...text, default: "long" } }),
      object({ a: { ...text, not: { const: "long" } } }),
      [],
      {},
    ],
    ["a convert of what may be absent", object({ a: text }), all({ a: integer }), [{ convert: "a" }], {}],
    [
      "a narrow of another field",
      all({ a: text, b: text }),
      all({ a: integer, b: short }),
      [{ narrow: "a" }],
      { a: "a", b: "aaaa" },
    ],
    [
      "a narrow of a sibling in items",
      all({ l: list(all({ a: text, b: text })) }),
      all({ l: list(all({ a: short, b: short })) }),
      [{ narrow: "l[].a" }],
      { l: [{ a: "a", b: "aaaa" }] },
    ],
    [
      "a convert of another field",
      all({ a: text, b: text }),
      all({ a: integer, b: short }),
      [{ convert: "a" }],
      { a: "a", b: "aaaa" },
    ],
    [
      "what is left in a parent",
      all({ o: object({ a: text, b: text }) }),
      object({ a: text }),
      [rename("o.a", "a")],
      { o: { b: "a" } },
    ],
    [
      "members that merge in a set",
      all({ t: list({ enum: ["a", "b"] }, { uniqueItems: true }) }),
      all({ t: list({ const: "b" }, { uniqueItems: true }) }),
      [{ map: { field: "t[]", values: { a: "b" } } }],
      { t: expect.arrayContaining(["a", "b"]) },
    ],
  ])("%s", async (_, before, after, changes, witness) => {
    expect(await inputs(before, after, changes)).toMatchObject([
      { code: "input-not-carried", severity: "error", witness },
    ]);
  });
});

describe("a faulty step is an error at its line", () => {
  const before = object(
    { amount: integer, other: integer, kind: { enum: ["a"] }, l: list(all({ a: text })) },
    ["amount"],
  );
  const after = object({ ...before.properties, cents: integer });
  test.each([
    [rename("amout", "cents"), "unknown-field", "Did you mean `amount`?"],
    [rename("amount", "cent"), "unknown-field", "Did you mean `cents`?"],
    [rename("amount", "other"), "step-overwrites", "`drop` what is in the way"],
    [rename("l[].a", "a"), "invalid-change", "`convert`"],
    [rename("amount", "amount"), "invalid-change", "Remove it."],
    [rename(".", "all"), "invalid-change", "Name a field"],
    [set("amount", 1), "step-overwrites", "`drop: amount`"],
    [set("nothing", 1), "unknown-field", "has the fields"],
    [{ drop: "other" }, "step-loses-value", "Remove this step"],
    [{ drop: "l.a" }, "unknown-field", "is a list"],
    [{ drop: "l[]" }, "invalid-change", "Name a field"],
    [{ map: { field: "kind", values: { b: "a" } } }, "invalid-change", "old member"],
    [{ convert: "cents" }, "unknown-field", "has the fields"],
    [{ narrow: "amonut" }, "unknown-field", "Did you mean `amount`?"],
  ])("%j", async (step, code, remedy) => {
    const diagnostics = await inputs(before, after, [step]);
    expect(diagnostics).toMatchObject([{ code, severity: "error", remedy: expect.stringContaining(remedy) }]);
    expect(diagnostics[0].sourceLine).toContain(Object.keys(step)[0]);
  });

  test("unwrapping an object would lose its other fields", async () => {
    const diagnostics = await inputs(all({ o: object({ a: text, b: text }, ["a"]) }), all({ o: text }), [
      rename("o.a", "o"),
    ]);
    expect(diagnostics).toContainEqual(
      expect.objectContaining({ code: "step-overwrites", witness: { o: { a: "a", b: "a" } } }),
    );
  });
});

describe("the action's key", () => {
  const keyed = (key, scope = "principal") => ({
    idempotency: { class: "non_idempotent_write", key, scope },
  });
  const input = all({ id: { enum: ["a"] }, n: integer });

  test.each([
    { convert: "id" },
    { convert: "." },
    { narrow: "id" },
    { map: { field: "id", values: { a: "a" } } },
  ])("may not be touched by %j", async (step) => {
    expect(labels(await inputs(input, input, [step], keyed(["id"])))).toEqual(["error step-touches-key"]);
  });

  test("may be renamed, and is followed through the rename", async () => {
    const renamed = (changes) =>
      diagnose(
        { input, ...keyed(["id"]) },
        { input: all({ ref: text, n: integer }), ...keyed(["ref"]), changes },
      );
    expect(await renamed([rename("id", "ref"), { convert: "n" }])).toEqual([]);
    expect(labels(await renamed([rename("id", "ref"), { convert: "ref" }]))).toEqual([
      "error step-touches-key",
    ]);
  });

  test("may be made of other values only where no action spans both versions", async () => {
    const reordered = (scope) =>
      diagnose({ input, ...keyed(["id", "n"], scope) }, { input, ...keyed(["n", "id"], scope) });
    expect(labels(await reordered("principal"))).toEqual(["error action-key-changed"]);
    expect(labels(await reordered("conversation"))).toEqual(["error action-key-changed"]);
    expect(labels(await reordered("task"))).toEqual(["warning action-key-changed"]);
  });

  const fallback = { ...text, default: "x" };
  test.each([
    ["a key field", text, fallback, ["error action-key-changed"]],
    [
      "a new part of one",
      object({ a: text }),
      object({ a: text, b: fallback }),
      ["error action-key-changed"],
    ],
    ["a key field that had another", { ...text, default: "y" }, fallback, []],
  ])("spanning versions is checked for a default on %s", async (_, before, after, expected) => {
    const diagnostics = await diagnose(
      { input: object({ id: before }), ...keyed(["id"], "principal") },
      { input: object({ ref: after }), ...keyed(["ref"], "principal"), changes: [rename("id", "ref")] },
    );
    expect(labels(diagnostics)).toEqual(expected);
  });
});

test("an undecided comparison is a warning, which `narrow` settles", async () => {
  const [before, after] = ["^(a+)b\\1$", "^(a+)b\\1$|c"].map((pattern) =>
    all({ code: { ...text, pattern } }),
  );
  expect(await inputs(before, after, [])).toMatchObject([
    { code: "comparison-undecided", severity: "warning", message: expect.stringContaining("`code`") },
  ]);
  expect(await inputs(before, after, [{ narrow: "code" }])).toEqual([]);
});

test("results are checked backwards, and a misfit is a warning", async () => {
  const [before, after] = [
    all({ id: text, state: { enum: ["a"] } }),
    all({ ref: text, state: { enum: ["b"] }, more: text }),
  ];
  const steps = [rename("id", "ref"), { map: { field: "state", values: { a: "b" } } }];
  expect(await outputs(before, after, steps)).toEqual([]);
  expect(await outputs(before, after, steps.slice(1))).toMatchObject([
    { code: "output-not-carried", severity: "warning", message: expect.stringContaining("`id` is required") },
  ]);
  expect(labels(await outputs(before, after, [rename("ref", "id")]))).toEqual(["error unknown-field"]);
});

test("the steps of the oldest version that is kept are not checked", async () => {
  expect(await diagnose({ version: 2, changes: [rename("a", "b")] })).toEqual([]);
});
