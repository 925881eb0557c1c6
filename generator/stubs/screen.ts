import type { ConverterName } from "../../runtime/core/executor.js";
import { needsExecutor, type ToolSummary, toolPath } from "../emit/summary.js";
import {
  candidatesOf,
  type ExecutorFolder,
  executorFilesIn,
  executorTypesIn,
  INDEX_FILE,
  mentionsIn,
  stubPath,
  suitedImport,
  unfilledMessage,
} from "./folder.js";

// Parsing costs more than the rest of a small build. These searches of the text decide only whether
// it is worth doing: nothing is edited or reported on their word.

/** Whether a tool may lack its entry or its file, or an entry its tool. */
export function mayNeedListing(folder: ExecutorFolder): boolean {
  const { files, tools, toolsDiffer } = folder;
  const index = files.get(INDEX_FILE);
  // An empty object has no entry that could have lost its tool.
  if (toolsDiffer && !/\bexecutors\b[^=\n]*=\s*\{\s*\}/.test(index ?? "")) return true;
  const isInOnePlace = index !== undefined && !/\.\.\.|\bexport\s*[{*]/.test(index);
  const mentions = mentionsIn(
    isInOnePlace ? index.replace(/^(import\b|\s*\/\/).*/gm, "") : [...files.values()].join("\n"),
  );
  const hasLostItsFile = (tool: ToolSummary): boolean =>
    !files.has(stubPath(tool)) && new RegExp(`["']\\./${tool.names.stem}(\\.[jt]s)?["']`).test(index ?? "");
  const hasRegistry = index !== undefined || mentions("Executors") || mentions("executors");
  const filesOf = executorFilesIn(folder);
  const isUnused = unusedTest(folder);
  const mayLackEntry = (tool: ToolSummary): boolean => {
    if (!mentions(tool.name)) return needsExecutor(tool) || filesOf(tool).length > 0;
    // An executor's own file may be all that mentions its tool.
    return hasLostItsFile(tool) || (!needsExecutor(tool) && filesOf(tool).some(isUnused));
  };
  return !hasRegistry || tools.some(mayLackEntry);
}

/** Whether no file of the folder imports this one. */
export function unusedTest({ files }: ExecutorFolder): (path: string) => boolean {
  const imported = [...files].flatMap(([path, text]) =>
    [...text.matchAll(/\b(?:from|import\(|require\()\s*["']([^"']*)/g)].flatMap(([, specifier = ""]) =>
      candidatesOf(path, specifier),
    ),
  );
  const used = new Set([INDEX_FILE, ...imported]);
  return (path) => !used.has(path);
}

/** The tools that may have gained a backend while their stub still throws, or lost it and have no `run`. */
export function mayMismatchBackend(folder: ExecutorFolder, written: Map<string, string>): ToolSummary[] {
  const files = new Map([...folder.files, ...written]);
  const filesOf = executorFilesIn({ ...folder, files });
  const unfilled = [...files.values()]
    .flatMap((text) => text.match(/The executor of .* written yet\./g) ?? [])
    .join();
  return folder.tools.filter((tool) => {
    if (tool.backend) return unfilled.includes(unfilledMessage(tool).slice(1, -1));
    const hasRun = (path: string): boolean => /\brun\s*[(:,}]|toolc\/wrap/.test(files.get(path) as string);
    const own = filesOf(tool);
    return folder.rewritten.has(toolPath(tool.names)) && !(own.length === 1 && own.every(hasRun));
  });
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
