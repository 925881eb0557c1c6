import type { Json } from "./json.js";

/** What generated validators export: given the runtime's helpers, one function for each `check` index. */
export type ValidatorFactory = (helpers: ValidatorHelpers) => CompiledCheck[];

/** Adds each of the value's faults to the list. */
export type CompiledCheck = (value: Json, faults: CheckError[]) => void;

/**
 * `pointer` leads to the value, and `site` tells the places in the check apart. `key` is the missing or further key,
 * or the number of a broken rule.
 */
export type CheckError = [keyword: string, pointer: string, site: number, key?: string | number];

export interface ValidatorHelpers {
  /** How many of these checks the value passes, counting no further than `enough`. */
  countPasses(checks: readonly number[], value: Json, enough: number): number;
  hasFormat(format: string, value: string | number): boolean;
  isAmong(values: readonly Json[], value: Json): boolean;
  isMultiple(divisor: number, value: number): boolean;
  isUnique(items: readonly Json[]): boolean;
  lengthOf(text: string): number;
  pattern(source: string): { test(text: string): boolean };
}
