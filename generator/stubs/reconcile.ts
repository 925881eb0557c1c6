import { posix } from "node:path";
import type { Finding } from "../diagnostics/diagnostic.js";
import { warning } from "../diagnostics/finding.js";
import { namesOf } from "../emit/names.js";
import { needsExecutor, type ToolSummary } from "../emit/summary.js";
import { foldCase } from "../ir/check-versions.js";
import { addEntries, type NewEntry } from "./add-entries.js";
import {
  type ExecutorFolder,
  type ExecutorUpdate,
  executorFilesIn,
  FUNCTIONS,
  freeStubPath,
  INDEX_FILE,
  importedPath,
  mentionsIn,
  stubPath,
  usersOfTypes,
} from "./folder.js";
import { findMismatches } from "./mismatches.js";
import { findContext, findRegistry, type Registry } from "./registry.js";
import { renderFrame, renderStub } from "./render.js";
import { unusedTest } from "./screen.js";
import { ParsedFiles, pathOf, toolTypeOf } from "./syntax.js";

/** Reads the user's files, adds the stubs and entries that they lack, and reports what no longer matches. */
export function reconcile(folder: ExecutorFolder, suspects: string[]): ExecutorUpdate {
  const files = new ParsedFiles(folder, new Map(folder.files));
  const texts = new Map<string, string>();
  const occupied = new Set([...folder.files.keys()].map(foldCase));
  const create = (path: string, text: string): void => {
    if (occupied.has(foldCase(path))) return;
    occupied.add(foldCase(path));
    texts.set(path, text);
    files.texts.set(path, text);
  };

  if (!folder.files.has(INDEX_FILE) && files.where(/\bExecutors\b/).length === 0) {
    for (const [path, text] of renderFrame(folder, [])) create(path, text);
  }
  const registry = findRegistry(files);
  const reports: ExecutorUpdate["reports"] = findMismatches(files, registry, suspects);

  const context = findContext(files);
  const writeStub = (tool: ToolSummary): NewEntry => {
    const path = freeStubPath(tool, occupied);
    create(path, renderStub(folder, tool, context));
    return { tool: tool.name, path, variable: tool.names.variable };
  };

  const users = usersOfTypes(folder);
  const filesOf = executorFilesIn(folder);
  const isUnused = unusedTest(folder);
  const lost = lostFiles(files, registry);
  const isUnlisted = unlistedTest(folder, registry);
  const editable = registry && files.isEditable(registry.object.getSourceFile()) ? registry : undefined;
  const formerExecutor = ({ formerly }: ToolSummary): string | undefined =>
    formerly
      .flatMap((name) => {
        const entry = registry?.entries.get(name);
        return [
          ...filesOf({ name, names: namesOf(name) }),
          ...(entry ? [pathOf(entry.getSourceFile())] : []),
        ];
      })
      .at(0);
  const entries: NewEntry[] = [];
  for (const tool of folder.tools) {
    const typedFiles = users.get(tool.names.type) ?? [];
    // The gateway would not miss such an executor, and would run the backend without its `check`.
    const [optional] = needsExecutor(tool) ? [] : filesOf(tool);
    if (!isUnlisted(tool)) {
      if (typedFiles.length === 0 && lost.has(stubPath(tool))) writeStub(tool);
      if (optional && isUnused(optional) && !registry?.entries.has(tool.name))
        reports.push(notListed(folder, tool, optional));
      continue;
    }
    // A stub would take the place of the executor that still stands under a former name.
    const former = formerExecutor(tool);
    if (former && typedFiles.length === 0) {
      reports.push(notListed(folder, tool, former));
      continue;
    }
    const found = findExecutor(files, tool, [stubPath(tool), ...typedFiles]);
    if (!found && !needsExecutor(tool)) {
      if (optional && (isUnused(optional) || typedFiles.length > 0))
        reports.push(notListed(folder, tool, optional));
      continue;
    }
    const entry = found ?? (typedFiles.length === 0 ? writeStub(tool) : undefined);
    if (editable && entry) entries.push(entry);
    else reports.push(notListed(folder, tool, entry?.path ?? (typedFiles[0] as string)));
  }
  if (editable && entries.length > 0) {
    texts.set(pathOf(editable.object.getSourceFile()), addEntries(files, editable.object, entries));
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

/** The files that the registry imports and that are not there. Deleting a stub is how to get a fresh one. */
function lostFiles(files: ParsedFiles, registry: Registry | undefined): Set<string> {
  const file = registry?.object.getSourceFile();
  if (!file) return new Set();
  const specifiers = file.getImportDeclarations().map((declaration) => declaration.getModuleSpecifierValue());
  const dangling = specifiers.filter(
    (specifier) => specifier.startsWith(".") && !files.resolve(file, specifier),
  );
  return new Set(dangling.map((specifier) => `${importedPath(pathOf(file), specifier)}.ts`));
}

/** An export that has the tool's executor type, or else the stub's name and an executor's function. */
function findExecutor(
  files: ParsedFiles,
  { name, names }: ToolSummary,
  paths: string[],
): NewEntry | undefined {
  const exported = paths
    .filter((path) => files.folder.files.has(path))
    .flatMap((path) => files.get(path).getVariableDeclarations())
    .filter((declaration) => declaration.getVariableStatement()?.hasExportKeyword());
  const found =
    exported.find((one) =>
      [one, one.getInitializer()].some((node) => node && toolTypeOf(node) === names.type),
    ) ?? exported.find((one) => one.getName() === names.variable && FUNCTIONS.test(one.getText()));
  return found && { tool: name, path: pathOf(found.getSourceFile()), variable: found.getName() };
}

function notListed(folder: ExecutorFolder, tool: ToolSummary, path: string): Finding {
  return warning(
    "executor-not-listed",
    { file: tool.file, pointer: "/name" },
    `"${tool.name}" has no entry among the executors, and toolc cannot tell how to add one.`,
    `Export its executor from ${posix.join(folder.path, path)}, and add it to the object that your gateway is given.`,
  );
}
