import { readdirSync, readFileSync } from "node:fs";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { canonicalJson } from "../../runtime/values/canonical.js";
import { applyDefaults, withoutDefaults } from "../../runtime/values/defaults.js";
import { nearest } from "../../runtime/values/nearest.js";
import { parseJson } from "../../runtime/values/parse-json.js";
import { formatPath, formatPlace, parsePath, valuesAt } from "../../runtime/values/path.js";
import { findProblems } from "../../runtime/values/problems.js";
import { dropUndeclared } from "../../runtime/values/prune.js";
import { corpus, corpusPath, readCorpusJson } from "../support/corpus.js";
import { object, validatorOf } from "../support/schemas.js";

const [text, integer] = [{ type: "string" }, { type: "integer" }];
const variant = (kind, properties, required = []) =>
  object({ kind: { const: kind }, ...properties }, ["kind", ...required]);

describe("parseJson", () => {
  test.each([
    ['{"a":1,"\\u0061":2}', "repeated-key", ["a"]],
    ['{"a":[0,{"id":7205759403792793611}]}', "unsafe-number", ["a", 1, "id"]],
    ["[9007199254740993.0]", "unsafe-number", [0]],
    ["[1e999]", "unsafe-number", [0]],
    ['{"a":"half of the sen', "cut-off", ["a"]],
    ['{"a":[1,', "cut-off", ["a", 1]],
    ['{"a":1}{"a":2}', "syntax", []],
    ['{"a":1,}', "syntax", []],
    ['{"a":"line\nbreak"}', "syntax", ["a"]],
    ["[[[[[1]]]]]", "too-deep", [0, 0, 0, 0]],
  ])("refuses %s", (json, reason, place) => {
    expect(parseJson(json, 4).fault).toMatchObject({ reason, place });
  });

  test("takes numbers that a double holds", () => {
    expect(parseJson("[9007199254740991,6.02e23,0.12345678901234567890]", 4)).toEqual({
      value: [2 ** 53 - 1, 6.02e23, 0.12345678901234568],
    });
  });

  const documents = fc.json({ maxDepth: 3 }).filter((json) => !/\d{16}|e\+/.test(json));

  test("agrees with JSON.parse on damaged texts", () => {
    const damage = fc.constantFrom(...'{}[]",:\\ 0-e.tnu', "");
    fc.assert(
      fc.property(documents, fc.nat(), damage, fc.nat(1), (json, position, inserted, removed) => {
        const at = position % json.length;
        const damaged = json.slice(0, at) + inserted + json.slice(at + removed);
        const { value, fault } = parseJson(damaged, 64);
        if (!fault) expect(value).toEqual(JSON.parse(damaged));
        else if (["syntax", "cut-off"].includes(fault.reason)) expect(() => JSON.parse(damaged)).toThrow();
      }),
      { seed: 4, numRuns: 5000 },
    );
  });

  test("calls every beginning of an object cut off", () => {
    fc.assert(
      fc.property(documents, fc.nat(), (json, position) => {
        const whole = `{"a":${json}}`;
        expect(parseJson(whole.slice(0, position % whole.length), 64).fault.reason).toBe("cut-off");
      }),
      { seed: 5, numRuns: 3000 },
    );
  });
});

test("paths are read and written alike", () => {
  for (const path of [".", "a.b", "a[].b", "[]", "a.*", "*.a[][]", '"a.b".c', '"*"', '""'])
    expect(formatPath(parsePath(path))).toBe(path);
  for (const path of ["", ".a", "a.", "a..b", "a[0]", "a[]b", '"a']) expect(parsePath(path)).toBeUndefined();
  expect(valuesAt({ a: [{ m: { x: 1, y: 2 } }, {}] }, parsePath("a[].m.*"))).toEqual([1, 2]);
  expect(valuesAt({}, parsePath("constructor"))).toEqual([]);
});

test("nearest finds slips, and nothing far", () => {
  const names = ["get_order", "cancel_order"];
  expect(["getOrder", "cancle_order", "refund", "x"].map((name) => nearest(name, names))).toEqual([
    ...names,
    undefined,
    undefined,
  ]);
});

test.runIf(corpus)("canonical JSON matches the vectors of RFC 8785", () => {
  const files = readdirSync(corpusPath("jcs", "input"));
  expect(files.map((file) => canonicalJson(readCorpusJson("jcs", "input", file)))).toEqual(
    files.map((file) => readFileSync(corpusPath("jcs", "output", file), "utf8")),
  );
});

test("defaults follow the branch, create no parent, and are never shared", () => {
  const validator = validatorOf(
    object({
      pay: { oneOf: [variant("card", { tries: { ...integer, default: 2 } }), variant("cash", {})] },
      absent: object({ n: { ...integer, default: 1 } }),
      page: { ...object({ size: { ...integer, default: 10 } }), default: {} },
    }),
  );
  const given = Object.freeze({ pay: Object.freeze({ kind: "card" }) });
  expect(applyDefaults(validator, given)).toEqual({ pay: { kind: "card", tries: 2 }, page: { size: 10 } });
  applyDefaults(validator, {}).page.size = 99;
  expect(applyDefaults(validator, { pay: { kind: "cash" } })).toEqual({
    pay: { kind: "cash" },
    page: { size: 10 },
  });
});

test("taking defaults out never makes two values alike", () => {
  const sized = object({ size: { ...integer, default: 10 } });
  const validator = validatorOf(
    object({ page: { ...sized, default: {} }, either: { anyOf: [object({ q: text }), sized] } }),
  );
  expect(withoutDefaults(validator, { page: { size: 10 } })).toEqual({});
  expect(withoutDefaults(validator, { page: { size: 9 } })).toEqual({ page: { size: 9 } });
  expect(withoutDefaults(validator, { page: { size: 10 }, either: { size: 10 } }).either).toEqual({
    size: 10,
  });
});

test("pruning keeps what the branch meant declares", () => {
  const validator = validatorOf(
    { type: "array", items: { anyOf: [object({ id: text }), object({ id: text, name: text })] } },
    "output",
  );
  const pruned = dropUndeclared(validator, [
    { id: "a", name: "b", secret: 1 },
    { id: "a", secret: 1 },
  ]);
  expect(pruned).toEqual([{ id: "a", name: "b" }, { id: "a" }]);
});

describe("problems", () => {
  const validator = validatorOf(
    object(
      {
        n: { type: ["integer", "null"], minimum: 1 },
        size: { enum: ["s", "m"] },
        pay: {
          oneOf: [
            variant("card", { pin: { ...text, "x-sensitive": true } }, ["pin"]),
            variant("cash", { note: text }),
          ],
        },
      },
      ["n"],
    ),
  );
  const found = (value) =>
    findProblems(validator, value).map(
      ({ place, keyword, sensitive }) => `${formatPlace(place)} ${keyword}${sensitive ? "!" : ""}`,
    );

  test.each([
    [{ size: 3, "a/b": 1 }, ["n required", "a/b additionalProperties!", "size type"]],
    [
      { n: 0, pay: { kind: "card", note: "" } },
      ["n minimum", "pay.pin required!", "pay.note additionalProperties!"],
    ],
    [{ n: 1, pay: { kind: "cheque" } }, ["pay.kind enum!"]],
    [{ n: 1, pay: "1234" }, ["pay type!"]],
  ])("of %j", (value, expected) => {
    expect(found(value)).toEqual(expected);
  });
});
