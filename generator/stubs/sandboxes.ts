import { existsSync } from "node:fs";
import { join, posix } from "node:path";
import { indexFilesOf } from "../../runtime/core/index-files.js";
import renderIndex from "../../templates/sandboxes-index.ts.hbs";
import { type Config, IMPORT_EXTENSIONS } from "../config/config.js";
import { specifierOf } from "../emit/specifier.js";
import type { ToolSummary } from "../emit/summary.js";
import { propertyKey, stringLiteral } from "../print/literal.js";
import type { FileChange } from "../write/change.js";
import { readSourceFiles } from "../write/read-folder.js";
import { CONTEXT_FILE, type ExecutorFolder, INDEX_FILE, mentionsIn } from "./folder.js";

// Stubs are so plain that no parser is needed to add or remove one, however a formatter has laid them out.
const stubOf = ({ name }: ToolSummary): string => `${propertyKey(name)}: { todo: true },`;
const STUB = /^([ \t]+)(["']?)([^\s"':]+)\2\s*:\s*\{\s*todo\s*:\s*true[\s,]*\}[ \t,]*\r?\n/gm;
/** The opening of the exported object, and its entries: up to a brace that starts a line, or else none. */
const OBJECT = /^(export const sandboxes\b[^=]*=\s*\{)(?:([ \t]*(?:\/\/.*)?\r?\n)([\s\S]*?)^(?=\}))?/m;

/**
 * The index of the sandboxes if there is none, or else with a stub for each new tool and none for one that is gone.
 * A tool with a backend gets no stub, since no generated test calls a backend.
 */
export function planSandboxes(
  root: string,
  { sandboxes: folder }: Config,
  executors: ExecutorFolder,
  planned: readonly FileChange[],
): FileChange[] {
  const tools = executors.tools.filter(({ backend }) => !backend);
  if (indexFilesOf(folder).some((file) => existsSync(join(root, file))))
    return update(root, folder, executors, tools);
  // The default folder may lie outside the `rootDir` that holds the executors, where a file would break the build.
  const isAstray = folder === "sandboxes" && posix.dirname(executors.path) !== ".";
  if (tools.length === 0 || isAstray) return [];

  const imports = importsFrom(folder, executors);
  const context =
    planned.find(({ path }) => path === CONTEXT_FILE)?.after ?? executors.files.get(CONTEXT_FILE);
  const after = renderIndex({
    context: /\bexport (type|interface) Context\b/.test(context ?? "") && imports.context,
    generated: imports.generated,
    stubs: tools.map(stubOf),
  });
  return [{ folder, path: INDEX_FILE, after }];
}

function importsFrom(
  folder: string,
  executors: ExecutorFolder,
  extension = executors.imports?.extension,
): Record<"context" | "generated", string> {
  const importOf = (file: string): string =>
    specifierOf(`/${folder}/${INDEX_FILE}`, `/${file}`, extension ?? "js");
  return {
    context: stringLiteral(importOf(`${executors.path}/${CONTEXT_FILE}`)),
    generated: stringLiteral(executors.generatedPackage ?? importOf(`${executors.generated}/${INDEX_FILE}`)),
  };
}

/** Keeps the quotes that the file has. */
function withImport(text: string, literal: string, suited: string): string {
  const inSingleQuotes = (quoted: string): string => `'${quoted.slice(1, -1)}'`;
  return text.replace(literal, () => suited).replace(inSingleQuotes(literal), () => inSingleQuotes(suited));
}

/** The two imports that toolc wrote follow the project's settings, as the executors' do. */
function withSuitedImports(text: string, folder: string, executors: ExecutorFolder): string {
  if (!executors.imports || !text.includes("`toolc generate` only adds a stub")) return text;
  const suited = importsFrom(folder, executors);
  return IMPORT_EXTENSIONS.map((extension) => importsFrom(folder, executors, extension)).reduce(
    (edited, { context, generated }) =>
      withImport(withImport(edited, context, suited.context), generated, suited.generated),
    text,
  );
}

function withStubs(
  text: string,
  folderTexts: string[],
  executors: ExecutorFolder,
  tools: ToolSummary[],
): string {
  const names = new Set(executors.tools.map(({ name }) => name));
  const mentions = mentionsIn(folderTexts.join("\n").replace(/^\s*\/\/.*/gm, ""));
  const stubs = tools.filter(({ name }) => executors.added.has(name) && !mentions(name)).map(stubOf);
  const newline = text.includes("\r\n") ? "\r\n" : "\n";
  return text.replace(OBJECT, (whole, opening, lineEnd?: string, entries = "") => {
    if (!lineEnd && stubs.length === 0) return whole;
    const indent = /^[ \t]+(?=\S)/m.exec(entries)?.[0] ?? "  ";
    // What lies deeper is the user's own data, which may look just the same.
    const kept = entries.replace(STUB, (stub: string, depth: string, _quote: string, name: string) =>
      depth === indent && !names.has(name) ? "" : stub,
    );
    // At the top, where anything that the user spreads into the object overrules them.
    return opening + (lineEnd ?? newline) + stubs.map((stub) => indent + stub + newline).join("") + kept;
  });
}

function update(root: string, folder: string, executors: ExecutorFolder, tools: ToolSummary[]): FileChange[] {
  const files = existsSync(join(root, folder, INDEX_FILE)) ? readSourceFiles(join(root, folder)) : undefined;
  const before = files?.get(INDEX_FILE);
  if (!files || before === undefined) return [];
  const listed = executors.toolsDiffer ? withStubs(before, [...files.values()], executors, tools) : before;
  const after = withSuitedImports(listed, folder, executors);
  return after === before ? [] : [{ folder, path: INDEX_FILE, before, after }];
}
