import type { SchemaDocument } from "../core/schema.js";

// The time that patterns take is counted in steps of the matcher, and never read from a clock. So a verdict is the
// same on every machine, and the limit holds on Workers, whose clock stands still while code runs.

export const PATTERN_MS = 500;
/** For each further call of a turn that has used that up, or else many slow calls would add up to a stall. */
export const HURRIED_PATTERN_MS = 20;
const STEPS_PER_MS = 40_000;

class TooSlow extends Error {}

/** An object, since a variable of a module is slower to change. */
const steps = { taken: 0, allowed: Number.POSITIVE_INFINITY };

/** Whether patterns must count their steps just now. */
export const isTimeLimited = (): boolean => steps.allowed !== Number.POSITIVE_INFINITY;

/** The time that has been counted so far, in this process. */
export const countedMs = (): number => steps.taken / STEPS_PER_MS;

/** Ends the work of `withinTimeLimit` if it cannot afford this many more steps. */
export function takeSteps(count: number): void {
  steps.taken += count;
  if (steps.taken > steps.allowed) giveUp();
}

export function giveUp(): never {
  steps.taken = steps.allowed + 1;
  throw new TooSlow();
}

/**
 * Does work that matches a schema's patterns against a value of about `size` characters. Unless the compiler has
 * proved them quick at that size, it is stopped at the limit and the answer is undefined.
 */
export function withinTimeLimit<T>(
  document: SchemaDocument,
  size: number,
  work: () => T,
  limitMs = PATTERN_MS,
): T | undefined {
  if (document.quickLength === undefined || size <= document.quickLength) return work();
  const outer = steps.allowed;
  steps.allowed = Math.min(outer, steps.taken + limitMs * STEPS_PER_MS);
  try {
    const result = work();
    // The work may have caught the exception.
    return steps.taken > steps.allowed ? undefined : result;
  } catch (error) {
    if (error instanceof TooSlow) return undefined;
    throw error;
  } finally {
    steps.allowed = outer;
  }
}
