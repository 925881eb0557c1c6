import type { ConverterName } from "../../runtime/core/executor.js";
import type { Source } from "../../runtime/core/schema.js";
import type { ToolNames } from "./names.js";

/** All that the index and the executor stubs need to know of a tool. */
export interface ToolSummary {
  name: string;
  names: ToolNames;
  /** The newest contract. */
  file: string;
  versions: number[];
  tags: string[];
  /** The paths of its newest input's fields with `x-choices`. */
  choices: string[];
  /** Absent where it needs an executor. */
  backend?: { name: string; http: boolean } | undefined;
  errorCodes: string[];
  exportedTypes: string[];
  /** The results that its newest input takes values from. */
  takesFrom: Source[];
  converters: ConverterName[];
}

/** Relative to the generated folder. */
export function toolPath({ stem }: ToolNames): string {
  return `tools/${stem}.ts`;
}

/** A tool with a backend needs none, unless it has `convert` steps. */
export function needsExecutor({ backend, converters }: ToolSummary): boolean {
  return !backend || converters.length > 0;
}
