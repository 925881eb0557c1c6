import type { ConverterName } from "../../runtime/core/executor.js";
import { needsExecutor, type ToolSummary, toolPath } from "../emit/summary.js";
import {
  type ExecutorFolder,
  executorTypesIn,
  INDEX_FILE,
  mentionsIn,
  stubPath,
  suitedImport,
} from "./folder.js";

// Parsing costs more than the rest of a small build. These searches of the text decide only whether
// it is worth doing: nothing is edited or reported on their word.

/** Whether a tool may lack its entry or its file, or an entry its tool. */
export function mayNeedListing({ files, tools, toolsDiffer }: ExecutorFolder): boolean {
  if (toolsDiffer) return true;
  const index = files.get(INDEX_FILE);
  const isInOnePlace = index !== undefined && !/\.\.\.|\bexport\s*[{*]/.test(index);
  const mentions = mentionsIn(
    isInOnePlace ? index.replace(/^import\b.*/gm, "") : [...files.values()].join("\n"),
  );
  const hasLostItsFile = (tool: ToolSummary): boolean =>
    !files.has(stubPath(tool)) && new RegExp(`["']\\./${tool.names.stem}(\\.[jt]s)?["']`).test(index ?? "");
  const hasRegistry = index !== undefined || mentions("Executors") || mentions("executors");
  return (
    !hasRegistry ||
    tools.some((tool) =>
      mentions(tool.name) ? hasLostItsFile(tool) : needsExecutor(tool) || files.has(stubPath(tool)),
    )
  );
}

/** Whether the index, whose imports toolc wrote, has them from a time of other settings. */
export function mayHaveStaleImports(folder: ExecutorFolder): boolean {
  const imports = folder.files.get(INDEX_FILE)?.matchAll(/\bfrom\s*["']([^"']*)/g) ?? [];
  return [...imports].some(([, specifier = ""]) => suitedImport(folder, INDEX_FILE, specifier) !== specifier);
}

/** The files that may serve a tool that is gone, or fail with a code that is not declared. */
export function suspectFiles(folder: ExecutorFolder): string[] {
  const { files, tools } = folder;
  const byType = new Map(tools.map((tool) => [tool.names.type, tool]));
  const byPath = new Map(tools.map((tool) => [stubPath(tool), tool]));
  const isSuspect = (path: string, text: string): boolean => {
    const served = executorTypesIn(text, folder).map((type) => byType.get(type));
    if (served.includes(undefined)) return true;
    const candidates = path === INDEX_FILE ? tools : [...served, byPath.get(path)].filter((tool) => !!tool);
    const declared = new Set(candidates.flatMap((tool) => tool.errorCodes));
    const used = [...text.matchAll(/\bfail\(\s*["'`]([^"'`]*)/g)].map(([, code]) => code as string);
    return candidates.length > 0 && used.some((code) => !declared.has(code));
  };
  return [...files].filter(([path, text]) => isSuspect(path, text)).map(([path]) => path);
}

export function mentionsConverter(text: string, name: ConverterName): boolean {
  return name.every(mentionsIn(text));
}

/** The tools whose `convert` steps are new, or have no function in sight. `written` are files about to change. */
export function mayLackConverters(
  { files, tools, rewritten }: ExecutorFolder,
  written: Map<string, string>,
): ToolSummary[] {
  return tools.filter((tool) => {
    if (tool.converters.length === 0) return false;
    const own = written.get(stubPath(tool)) ?? files.get(stubPath(tool));
    const texts = own === undefined ? [...files.values()] : [own];
    const isInSight = (name: ConverterName): boolean => texts.some((text) => mentionsConverter(text, name));
    return rewritten.has(toolPath(tool.names)) || !tool.converters.every(isInSight);
  });
}
