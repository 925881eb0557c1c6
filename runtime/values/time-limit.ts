import type { Context, Script } from "node:vm";
import { isOnWorkers } from "../core/platform.js";
import type { SchemaDocument } from "../core/schema.js";
import { countMs, withinSteps } from "./steps.js";

// Only `node:vm` can interrupt JavaScript's own matcher. Workers lack it, and their clock stands still while code
// runs, so there a slower matcher is used whose steps are counted as time.

export const PATTERN_MS = 500;
/** For each further call of a turn that has used that up, or else many slow calls would add up to a stall. */
export const HURRIED_PATTERN_MS = 20;
/** How fast even a busy machine reads. */
const CHARACTERS_PER_MS = 1000;

/** A value that is only large must not be taken for a slow pattern. */
export const limitFor = (characters: number, baseMs = PATTERN_MS): number =>
  baseMs + Math.floor(characters / CHARACTERS_PER_MS);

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
  // Bun's matcher gives up on a slow pattern by itself, and says that the text does not match.
  const countsSteps = isOnWorkers() || process.versions.bun !== undefined;
  return countsSteps ? withinSteps(work, limitMs) : withinTimeout(work, limitMs);
}

let runner: { script: Script; context: Context } | undefined;

function withinTimeout<T>(work: () => T, limitMs: number): T | undefined {
  const vm = process.getBuiltinModule("node:vm");
  runner ??= { script: new vm.Script("work()"), context: vm.createContext() };
  runner.context.work = work;
  const start = performance.now();
  let spentMs = limitMs;
  try {
    const result = runner.script.runInContext(runner.context, { timeout: limitMs }) as T;
    spentMs = performance.now() - start;
    return result;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "ERR_SCRIPT_EXECUTION_TIMEOUT") return undefined;
    throw error;
  } finally {
    runner.context.work = undefined;
    countMs(spentMs);
  }
}
