import type { Json } from "./json.js";

/** What generated validators export: given the runtime's helpers, one function for each `check` index. */
export type ValidatorFactory = (helpers: ValidatorHelpers) => CompiledCheck[];

export interface CompiledCheck {
  (value: Json): boolean;
  errors?: CheckError[] | null;
}

/** An error as ajv reports it. */
export interface CheckError {
  instancePath: string;
  schemaPath: string;
  keyword: string;
  params: Record<string, Json>;
}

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
