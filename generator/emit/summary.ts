import type { ConverterName } from "../../runtime/core/executor.js";
import type { Source } from "../../runtime/core/schema.js";
import { forEachSchema } from "../../runtime/values/schema-tree.js";
import type { Contract } from "../ir/contract.js";
import type { ToolNames } from "./names.js";

/** All that the index and the executor stubs need to know of a tool. */
export interface ToolSummary {
  name: string;
  names: ToolNames;
  /** The newest contract. */
  file: string;
  versions: number[];
  formerly: string[];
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

/** The parts of a summary that come from the newest contract's own words. */
export function describeNewest({
  input,
  policy: { backend },
  metadata,
  formerly = [],
}: Contract): Pick<ToolSummary, "formerly" | "tags" | "choices" | "takesFrom" | "backend"> {
  const takesFrom: Source[] = [];
  const choices = new Set<string>();
  forEachSchema(input, (schema) => {
    takesFrom.push(...(schema.from ?? []));
    if (schema.choices) choices.add(schema.choices);
  });
  return {
    formerly,
    tags: metadata?.tags ?? [],
    choices: [...choices].sort(),
    takesFrom,
    backend: backend && { name: backend.name, http: backend.request !== undefined },
  };
}

/** Gives, for a tool, the paths into its output that any of these take values from. */
export function sourcePaths(tools: readonly Pick<ToolSummary, "takesFrom">[]): (tool: string) => string[] {
  const paths = new Map<string, Set<string>>();
  for (const { tool, path } of tools.flatMap(({ takesFrom }) => takesFrom))
    paths.set(tool, (paths.get(tool) ?? new Set()).add(path));
  return (tool) => [...(paths.get(tool) ?? [])].sort();
}
