import fc from "fast-check";
import { expect, test } from "vitest";
import { loweringFaults, samplesOf } from "../support/lowering.js";
import { randomInputs } from "../support/random-schemas.js";
import { contractOf, object, readSchema } from "../support/schemas.js";

const numRuns = Number(process.env.TOOLC_RUNS ?? 250);

function holdsFor(inputs, seed) {
  let values = 0;
  fc.assert(
    fc.property(inputs, (input) => {
      const { document, findings } = readSchema(input);
      fc.pre(findings.length === 0);
      const samples = samplesOf(document, 8);
      values += samples.length;
      expect(loweringFaults(contractOf(document), samples).slice(0, 2)).toEqual([]);
    }),
    { seed, numRuns },
  );
  expect(values).toBeGreaterThan(numRuns * 6);
}

test("random schemas are legal in every dialect, and their values come back unchanged", () => {
  holdsFor(randomInputs(), 1);
});

test("so are random schemas that straddle the limit on depth", () => {
  const buried = fc
    .tuple(randomInputs(), fc.integer({ min: 5, max: 10 }))
    .map(([{ $defs, ...input }, levels]) => {
      let schema = input;
      for (let level = 0; level < levels; level++) schema = object({ inner: schema }, ["inner"]);
      return { ...schema, $defs };
    });
  holdsFor(buried, 2);
});
