import fc from "fast-check";
import { expect, test } from "vitest";
import { loweringFaults, samplesOf } from "../support/lowering.js";
import { randomInputs } from "../support/random-schemas.js";
import { contractOf, object, readSchema } from "../support/schemas.js";

const RUNS = Number(process.env.TOOLC_RUNS ?? 250);

function holdsFor(inputs, seed, { numRuns = RUNS, sizeOf = () => undefined } = {}) {
  let values = 0;
  fc.assert(
    fc.property(inputs, (input) => {
      const { document, findings } = readSchema(input);
      fc.pre(findings.length === 0);
      const samples = samplesOf(document, 8);
      values += samples.length;
      const contract = contractOf(document, { maxDefinitionBytes: sizeOf(input) });
      expect(loweringFaults(contract, samples).slice(0, 2)).toEqual([]);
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

test("so are random schemas whose definitions are made small", () => {
  // Twice over, so that there is something to share. The sizes stop the steps at every stage.
  const doubled = randomInputs().map(({ $defs, ...input }) => ({
    ...object({ first: input, again: input, last: object({ input }) }, ["first", "again"]),
    $defs,
  }));
  const sizeOf = (input) => 256 + (JSON.stringify(input).length % 4) * 700;
  holdsFor(randomInputs(), 3, { numRuns: RUNS >> 1, sizeOf: () => 256 });
  holdsFor(doubled, 4, { numRuns: RUNS >> 2, sizeOf });
});
