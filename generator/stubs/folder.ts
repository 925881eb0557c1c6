import { posix } from "node:path";
import type { ExtensionChoice } from "../config/conventions.js";
import type { Diagnostic, Finding } from "../diagnostics/diagnostic.js";
import { extensionOf, specifierOf } from "../emit/specifier.js";
import type { ToolSummary } from "../emit/summary.js";
import { foldCase } from "../ir/check-versions.js";
import { stringLiteral } from "../print/literal.js";

export const INDEX_FILE = "index.ts";
export const CONTEXT_FILE = "context.ts";
/** What an executor may have. */
export const FUNCTIONS = /\b(run|check|reconcile)\b/;

/** Where the user's executors are, and how they import. */
export interface ExecutorPlace {
  /** Project-relative, as is `generated`. */
  path: string;
  generated: string;
  generatedPackage?: string;
  /** Of relative imports. Absent where the project does not say: the files then keep their own. */
  imports?: ExtensionChoice;
  /** The text of each source file, by its path inside the folder. */
  files: Map<string, string>;
}

/** The user's executors as they stand, and what the contracts now ask of them. */
export interface ExecutorFolder extends ExecutorPlace {
  /** Whether there is a file of any kind at a path from the folder. */
  exists: (path: string) => boolean;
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

export type NamedTool = Pick<ToolSummary, "name" | "names">;

export function stubPath({ names }: NamedTool): string {
  return `${names.stem}.ts`;
}

/** Steps around a file that is no executor, such as db.ts for a tool called db. `occupied` has its case folded. */
export function freeStubPath(tool: NamedTool, occupied: ReadonlySet<string>): string {
  let path = stubPath(tool);
  while (occupied.has(foldCase(path))) path = path.replace(/\.ts$/, "_.ts");
  return path;
}

/** The message of the error that a stub throws. */
export function unfilledMessage({ name }: NamedTool): string {
  return stringLiteral(`The executor of ${name} has not been written yet.`);
}

/** The generated index, by its path from the executors' folder. */
export function generatedIndex({ path, generated }: ExecutorPlace): string {
  return posix.relative(`/${path}`, `/${generated}/index.ts`);
}

/** Where a relative import leads, from the folder and without an extension. */
export function importedPath(importer: string, specifier: string): string {
  return posix.join(posix.dirname(importer), specifier).replace(/\.[cm]?[jt]sx?$/, "");
}

const SOURCE_ENDINGS: Record<string, string[]> = {
  ".js": [".ts", ".tsx"],
  ".jsx": [".tsx", ".ts"],
  ".mjs": [".mts"],
  ".cjs": [".cts"],
};

/** The files that an import may name, in the order that they are tried. */
export function candidatesOf(importer: string, specifier: string): string[] {
  if (!specifier.startsWith(".")) return [];
  const base = importedPath(importer, specifier);
  const endings = SOURCE_ENDINGS[posix.extname(specifier)];
  if (endings) return endings.map((ending) => base + ending);
  if (extensionOf(specifier) === "ts") return [posix.join(posix.dirname(importer), specifier)];
  return [...[".ts", ".tsx", ".mts", ".cts"].map((ending) => base + ending), posix.join(base, INDEX_FILE)];
}

/** An import as the project's settings would have it. Only those of the folder's own files and of generated code change. */
export function suitedImport(folder: ExecutorFolder, importer: string, specifier: string): string {
  const { imports, generatedPackage } = folder;
  const target = targetOf(folder, importer, specifier);
  if (generatedPackage && target === generatedIndex(folder)) return generatedPackage;
  if (!target || !imports || extensionOf(specifier) === imports.extension) return specifier;
  // The import may mean a file that is not TypeScript, as lib.js beside lib/index.ts.
  const named = posix.join(posix.dirname(importer), specifier);
  const rivals = target === `${named}/${INDEX_FILE}` ? ["", ".js", ".jsx", ".json"] : [""];
  if (named !== target && rivals.some((ending) => folder.exists(named + ending))) return specifier;
  const suited = specifierOf(importer, target, imports.extension);
  return targetOf(folder, importer, suited) === target ? suited : specifier;
}

function targetOf(folder: ExecutorFolder, importer: string, specifier: string): string | undefined {
  const candidates = candidatesOf(importer, specifier);
  return (
    candidates.find((path) => folder.files.has(path) || path === generatedIndex(folder)) ??
    // A stub that was deleted is about to be written again.
    candidates.find((path) => folder.tools.some((tool) => stubPath(tool) === path))
  );
}

/** The start of the name of each type such as `GetOrderExecutor` that a text takes from generated code. */
export function executorTypesIn(text: string, { generated, generatedPackage }: ExecutorPlace): string[] {
  const folderName = generated.split("/").at(-1) as string;
  return [...text.matchAll(/\bimport\b[^{};]*\{([^{}]*)\}\s*from\s*["']([^"']*)["']/g)]
    .filter(([, , specifier]) => specifier === generatedPackage || specifier?.split("/").includes(folderName))
    .flatMap(
      ([, names]) =>
        names?.match(/(?<!\p{ID_Continue})\p{ID_Continue}+(?=Executor(?!\p{ID_Continue}))/gu) ?? [],
    );
}

/** For each tool's type, the files that import its executor type. */
export function usersOfTypes(folder: ExecutorPlace): Map<string, string[]> {
  const users = new Map<string, string[]>();
  for (const [path, text] of folder.files) {
    for (const type of executorTypesIn(text, folder)) users.set(type, [...(users.get(type) ?? []), path]);
  }
  return users;
}

/** The files that may hold a tool's executor: those that import its type, and its stub's if that looks like one. */
export function executorFilesIn(folder: ExecutorPlace): (tool: NamedTool) => string[] {
  const users = usersOfTypes(folder);
  return (tool) => {
    const own = FUNCTIONS.test(folder.files.get(stubPath(tool)) ?? "") ? [stubPath(tool)] : [];
    return [...new Set([...own, ...(users.get(tool.names.type) ?? [])])];
  };
}

/** Whether a text holds a name whole, not as part of a longer one. Indexed, as it is asked of every tool. */
export function mentionsIn(text: string): (name: string) => boolean {
  const word = /[\p{ID_Continue}$-]+/gu;
  const words = new Set(text.match(word));
  return (name) =>
    name.match(word)?.[0] === name ? words.has(name) : text.includes(JSON.stringify(name).slice(1, -1));
}
