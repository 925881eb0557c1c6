import { posix } from "node:path";
import type { Finding } from "../diagnostics/diagnostic.js";
import { warning } from "../diagnostics/finding.js";
import type { ToolSummary } from "../emit/summary.js";
import { foldCase } from "../ir/check-versions.js";
import { addEntries, type NewEntry } from "./add-entries.js";
import { type ExecutorFolder, executorTypesIn, INDEX_FILE, mentionsIn, stubPath } from "./folder.js";
import { findMismatches } from "./mismatches.js";
import type { ExecutorUpdate } from "./plan.js";
import { findContext, findRegistry, type Registry } from "./registry.js";
import { renderFrame, renderStub } from "./render.js";
import { importedPath, ParsedFiles, pathOf, toolTypeOf } from "./syntax.js";

/** Reads the user's files, adds the stubs and entries that they lack, and reports what no longer matches. */
export function reconcile(folder: ExecutorFolder, suspects: string[]): ExecutorUpdate {
  const files = new ParsedFiles(folder, new Map(folder.files));
  const texts = new Map<string, string>();
  const occupied = new Map([...folder.files.keys()].map((path) => [foldCase(path), path]));
  const create = (path: string, text: string): void => {
    if (occupied.has(foldCase(path))) return;
    texts.set(path, text);
    files.texts.set(path, text);
  };

  if (!folder.files.has(INDEX_FILE) && files.where(/\bExecutors\b/).length === 0) {
    for (const [path, text] of renderFrame(folder, [])) create(path, text);
  }
  const registry = findRegistry(files);
  const reports: ExecutorUpdate["reports"] = findMismatches(files, registry, suspects);

  const context = findContext(files);
  const homes = executorFiles(folder);
  const lost = lostFiles(files, registry);
  const isUnlisted = unlistedTest(folder, registry);
  const entries: NewEntry[] = [];
  for (const tool of folder.tools) {
    const home = homes.get(tool.names.type) ?? occupied.get(foldCase(stubPath(tool)));
    if (home === undefined && (isUnlisted(tool) || lost.has(stubPath(tool)))) {
      create(stubPath(tool), renderStub(folder, tool, context));
    }
    if (!isUnlisted(tool)) continue;
    const path = home ?? stubPath(tool);
    const variable = home === undefined ? tool.names.variable : exportedExecutor(files, home, tool);
    if (registry && variable !== undefined) entries.push({ tool: tool.name, path, variable });
    else reports.push(notListed(folder, tool, path));
  }
  if (registry && entries.length > 0) {
    texts.set(pathOf(registry.object.getSourceFile()), addEntries(files, registry.object, entries));
  }
  return { texts, reports };
}

/** Where some keys cannot be read, a stub's entry might hide the real executor: add only what is surely absent. */
function unlistedTest(
  folder: ExecutorFolder,
  registry: Registry | undefined,
): (tool: ToolSummary) => boolean {
  if (registry)
    return ({ name }) => !registry.entries.has(name) && (registry.isComplete || folder.added.has(name));
  const mentions = mentionsIn(folder.files.get(INDEX_FILE) ?? "");
  return ({ name }) => folder.added.has(name) && !mentions(name);
}

/** For each tool's type, the file that imports its executor type. */
function executorFiles({ files, generated }: ExecutorFolder): Map<string, string> {
  return new Map(
    [...files].flatMap(([path, text]) =>
      executorTypesIn(text, generated).map((type) => [type, path] as const),
    ),
  );
}

/** The files that the registry imports and that are not there. Deleting a stub is how to get a fresh one. */
function lostFiles(files: ParsedFiles, registry: Registry | undefined): Set<string> {
  const file = registry?.object.getSourceFile();
  if (!file) return new Set();
  const specifiers = file.getImportDeclarations().map((declaration) => declaration.getModuleSpecifierValue());
  const dangling = specifiers.filter(
    (specifier) => specifier.startsWith(".") && !files.resolve(file, specifier),
  );
  return new Set(dangling.map((specifier) => `${importedPath(file, specifier)}.ts`));
}

function exportedExecutor(files: ParsedFiles, path: string, { names }: ToolSummary): string | undefined {
  const exported = files
    .get(path)
    .getVariableDeclarations()
    .filter((declaration) => declaration.getVariableStatement()?.hasExportKeyword());
  const typed = exported.find((declaration) =>
    [declaration, declaration.getInitializer()].some((node) => node && toolTypeOf(node) === names.type),
  );
  return (typed ?? exported.find((declaration) => declaration.getName() === names.variable))?.getName();
}

function notListed(folder: ExecutorFolder, tool: ToolSummary, path: string): Finding {
  return warning(
    "executor-not-listed",
    { file: tool.file, pointer: "/name" },
    `"${tool.name}" has no entry among the executors, and toolc cannot tell how to add one.`,
    `Export its executor from ${posix.join(folder.path, path)}, and add it to the object that your gateway is given.`,
  );
}
