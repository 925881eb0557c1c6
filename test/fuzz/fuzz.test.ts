import { expect, it } from "vitest";
import { fuzz, TARGETS } from "./fuzz.js";

it.each(TARGETS)("fuzzing finds no fault in $name", async (target) => {
  const { faults, outcomes } = await fuzz(target, 10_000, 1);
  expect(faults).toEqual([]);
  // Inputs that are all refused at the door would prove little.
  expect(outcomes.accepted ?? outcomes.calls).toBeGreaterThan(10);
  expect(Object.keys(outcomes).length).toBeGreaterThan(1);
});
