import type { Diagnostic, Finding } from "../diagnostics/diagnostic.js";
import type { ToolSummary } from "../emit/summary.js";

export const INDEX_FILE = "index.ts";
export const CONTEXT_FILE = "context.ts";

/** The user's executors as they stand, and what the contracts now ask of them. */
export interface ExecutorFolder {
  /** Project-relative, as is `generated`. */
  path: string;
  generated: string;
  /** The text of each source file, by its path inside the folder. */
  files: Map<string, string>;
  tools: ToolSummary[];
  /** The tools that the previous output lacked. Empty where there was none to compare with. */
  added: Set<string>;
  /** Whether the previous output had any other set of tools, or is not there. */
  toolsDiffer: boolean;
  /** The paths of the generated files that change. */
  rewritten: Set<string>;
}

export interface ExecutorUpdate {
  /** The whole new text of each file that is to be written. */
  texts: Map<string, string>;
  reports: (Finding | Diagnostic)[];
}

export function stubPath({ names }: ToolSummary): string {
  return `${names.stem}.ts`;
}

/** The start of the name of each type such as `GetOrderExecutor` that a text takes from generated code. */
export function executorTypesIn(text: string, generated: string): string[] {
  const folderName = generated.split("/").at(-1) as string;
  return [...text.matchAll(/\bimport\b[^{};]*\{([^{}]*)\}\s*from\s*["']([^"']*)["']/g)]
    .filter(([, , specifier]) => specifier?.split("/").includes(folderName))
    .flatMap(
      ([, names]) =>
        names?.match(/(?<!\p{ID_Continue})\p{ID_Continue}+(?=Executor(?!\p{ID_Continue}))/gu) ?? [],
    );
}

/** Whether a text holds a name whole, not as part of a longer one. Indexed, as it is asked of every tool. */
export function mentionsIn(text: string): (name: string) => boolean {
  const word = /[\p{ID_Continue}$-]+/gu;
  const words = new Set(text.match(word));
  return (name) =>
    name.match(word)?.[0] === name ? words.has(name) : text.includes(JSON.stringify(name).slice(1, -1));
}
