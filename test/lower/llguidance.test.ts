import { execFileSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { importTools } from "../support/contracts.js";
import { corpus, corpusServers } from "../support/corpus.js";
import { wireOf } from "../support/lowering.js";
import { randomInputs } from "../support/random-schemas.js";
import { contractOf, object, readSchema } from "../support/schemas.js";

/** A Python that has llguidance. `.ci/run` makes one. */
const python = process.env.TOOLC_LLGUIDANCE;
const script = fileURLToPath(new URL("compile_grammars.py", import.meta.url));

const objectionsTo = (schemas) =>
  JSON.parse(execFileSync(python, [script], { input: JSON.stringify(schemas), maxBuffer: 1 << 28 }));

function soundContracts(inputs) {
  const sound = inputs.map((input) => readSchema(input)).filter(({ findings }) => findings.length === 0);
  expect(sound.length).toBeGreaterThan(inputs.length / 3);
  return sound.map(({ document }) => contractOf(document));
}

function refusals(contracts) {
  const shown = contracts.flatMap((contract) =>
    ["openai", "anthropic"].map((provider) => ({ provider, ...wireOf(contract, provider) })),
  );
  return objectionsTo(shown.map(({ schema }) => schema)).flatMap((objections, index) =>
    objections.map(
      (text) =>
        `${shown[index].name}, ${shown[index].provider}: ${text.slice(0, 200)} in ${JSON.stringify(shown[index].schema).slice(0, 200)}`,
    ),
  );
}

describe.runIf(python)("llguidance", () => {
  test("refuses what a grammar cannot hold", () => {
    const fields = [
      { type: "string", pattern: "^(?!x)" },
      { type: "array", uniqueItems: true },
      { type: "string" },
    ];
    expect(objectionsTo(fields.map((x) => object({ x }, ["x"]))).map(({ length }) => length)).toEqual([
      1, 1, 0,
    ]);
  });

  test.runIf(corpus)("compiles every real tool", async () => {
    const contracts = [];
    for (const { tools } of corpusServers())
      contracts.push(...(await importTools(tools)).tools.map(({ versions }) => versions[0]));
    expect(refusals(contracts)).toEqual([]);
    expect(contracts.length).toBe(1400);
  });

  test("compiles random schemas", () => {
    expect(refusals(soundContracts(fc.sample(randomInputs(), { seed: 1, numRuns: 500 })))).toEqual([]);
  });

  test("compiles random bounds", () => {
    const decimal = fc.tuple(fc.integer({ min: -9999, max: 9999 }), fc.integer({ min: -12, max: 20 }));
    const bounds = fc.record({
      type: fc.constantFrom("number", "integer"),
      keyword: fc.constantFrom("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"),
      value: fc.oneof(
        decimal.map((parts) => Number(parts.join("e"))),
        fc.double({ min: 0, max: 1000, noNaN: true }),
      ),
    });
    const inputs = fc
      .sample(bounds, { seed: 1, numRuns: 1000 })
      .map(({ type, keyword, value }) => object({ x: { type, [keyword]: value } }, ["x"]));
    expect(refusals(soundContracts(inputs))).toEqual([]);
  });

  test("compiles limits that are legal in JavaScript, but that engines read in other ways", () => {
    const patterns = String.raw`\bid\b ^a\B ^a+?$ ^[^]+$ ^a[]?$ ^[[a]+$ ^[a&&b]$ ^[a~~b]$ ^[+--]$ ^\cJ$ ^\0$ ^[\b]$ ^\/$
      ^[\uD800-\uDBFF]$ ^\uD83D\uDE00$ ^\u00e9$ ^\x41$ (^a|b$) ^a$|^b$ ^(a|$) a^b? (^|,)a(,|$) ^$ ^[\w-]+$ ^\s\S\d\D\W$ ^.{1,5000}$ ^[\s\S]*$ ^(?:a|)$ ^\v\f\t$ ^[\-a]$ ^(^a)*$ ^$|^a+$`;
    const fields = [
      ...patterns.split(/\s+/).map((pattern) => ({ type: "string", pattern })),
      { type: "string", format: "date", pattern: "^2" },
      { type: "string", enum: ["a", 'b"', "\n", "é"] },
      { type: "number", multipleOf: 0.01, minimum: 0.005 },
      ...[0.07, 0.0006573, 1e-12].map((multipleOf) => ({ type: "number", multipleOf })),
      { type: "integer", multipleOf: 86_400_000_000 },
      { type: "integer", multipleOf: 2.5 },
      { type: "number", minimum: -Number.MAX_VALUE, maximum: Number.MAX_VALUE },
      { type: "number", minimum: -3.4028235e38, maximum: 3.4028235e38 },
      { type: "number", minimum: 1e-9, maximum: 0.5 },
      { type: "number", exclusiveMinimum: Number.MIN_VALUE },
      { type: "number", minimum: 0, maximum: 2 ** 63 },
      { type: "number", enum: [1e21, 1e-7, -0.5] },
      { type: "array", items: { type: "string" }, maxItems: 2 ** 31 - 1 },
      { type: "array", items: { type: "string" }, minItems: 500, maxItems: 100_000 },
    ];
    expect(refusals(fields.map((x) => contractOf(object({ x }, ["x"]))))).toEqual([]);
  });
});
