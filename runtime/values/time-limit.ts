import { type Context, createContext, Script } from "node:vm";
import type { SchemaDocument } from "../core/schema.js";

const PATTERN_TIME_LIMIT_MS = 500;

let runner: { script: Script; context: Context } | undefined;

/**
 * Does work that matches a schema's patterns against a value of about `size` characters. Where they might
 * backtrack for long, it is stopped at the limit and the answer is undefined: nothing else interrupts a match.
 * `extraMs` is for what the work does besides.
 */
export function withinTimeLimit<T>(
  document: SchemaDocument,
  size: number,
  work: () => T,
  extraMs = 0,
): T | undefined {
  if (document.quickLength === undefined || size <= document.quickLength) return work();
  runner ??= { script: new Script("work()"), context: createContext() };
  runner.context.work = work;
  try {
    return runner.script.runInContext(runner.context, { timeout: PATTERN_TIME_LIMIT_MS + extraMs }) as T;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "ERR_SCRIPT_EXECUTION_TIMEOUT") return undefined;
    throw error;
  } finally {
    runner.context.work = undefined;
  }
}
