const STEPS_PER_MS = 40_000;

class TooSlow extends Error {}

/** An object, since a variable of a module is slower to change. */
const steps = { taken: 0, allowed: Number.POSITIVE_INFINITY };

/** Whether patterns must count their steps just now. */
export const isTimeLimited = (): boolean => steps.allowed !== Number.POSITIVE_INFINITY;

/** The time that limited work has taken so far, in this process. */
export const countedMs = (): number => steps.taken / STEPS_PER_MS;

/** For work that a clock has timed. One step more, so that rounding never leaves a spent limit just unspent. */
export function countMs(ms: number): void {
  steps.taken += Math.ceil(ms * STEPS_PER_MS) + 1;
}

/** Ends the work of `withinSteps` if it cannot afford this many more steps. */
export function takeSteps(count: number): void {
  steps.taken += count;
  if (steps.taken > steps.allowed) giveUp();
}

export function giveUp(): never {
  steps.taken = steps.allowed + 1;
  throw new TooSlow();
}

/** Undefined if the work takes more steps than stand for this much time. */
export function withinSteps<T>(work: () => T, limitMs: number): T | undefined {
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
