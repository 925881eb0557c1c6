import { type Context, createContext, Script } from "node:vm";
import type { SchemaDocument } from "../core/schema.js";

export const PATTERN_MS = 500;
/** For each further call of a turn that has used that up, or else many slow calls would add up to a stall. */
export const HURRIED_PATTERN_MS = 20;

let runner: { script: Script; context: Context } | undefined;

/**
 * Does work that matches a schema's patterns against a value of about `size` characters. Where they might
 * backtrack for long, it is stopped at the limit and the answer is undefined: nothing else interrupts a match.
 */
export function withinTimeLimit<T>(
  document: SchemaDocument,
  size: number,
  work: () => T,
  limitMs = PATTERN_MS,
): T | undefined {
  if (document.quickLength === undefined || size <= document.quickLength) return work();
  runner ??= { script: new Script("work()"), context: createContext() };
  runner.context.work = work;
  try {
    return runner.script.runInContext(runner.context, { timeout: limitMs }) as T;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "ERR_SCRIPT_EXECUTION_TIMEOUT") return undefined;
    throw error;
  } finally {
    runner.context.work = undefined;
  }
}
