import { posix } from "node:path";
import renderExecutor from "../../templates/executor.ts.hbs";
import renderContext from "../../templates/executors-context.ts.hbs";
import renderIndex from "../../templates/executors-index.ts.hbs";
import { propertyKey, stringLiteral } from "../emit/literal.js";
import type { ToolSummary } from "../emit/summary.js";
import { CONTEXT_FILE, type ExecutorFolder, INDEX_FILE } from "./folder.js";

/** Where a stub finds the application's context type. */
export interface ContextImport {
  name: string;
  specifier: string;
}

export const DEFAULT_CONTEXT: ContextImport = {
  name: "Context",
  specifier: specifierOf(INDEX_FILE, CONTEXT_FILE),
};

/** How one file imports another. Both paths start from the same folder. */
export function specifierOf(importer: string, file: string): string {
  // Resolved first, so that a path may climb above the folder that it starts from.
  const path = posix.relative(posix.resolve(posix.dirname(importer)), posix.resolve(file));
  return (path.startsWith("../") ? path : `./${path}`).replace(/\.([cm]?)tsx?$/, ".$1js");
}

/** A tool's line in the `executors` object. */
export function entryOf(toolName: string, variable: string): string {
  return toolName === variable ? variable : `${propertyKey(toolName)}: ${variable}`;
}

function generatedSpecifier({ path, generated }: ExecutorFolder): string {
  return stringLiteral(specifierOf(posix.join(path, INDEX_FILE), posix.join(generated, "index.ts")));
}

export function renderStub(
  folder: ExecutorFolder,
  tool: ToolSummary,
  context: ContextImport | undefined,
): string {
  return renderExecutor({
    type: tool.names.type,
    variable: tool.names.variable,
    generated: generatedSpecifier(folder),
    context: context && {
      binding: context.name === "Context" ? "Context" : `${context.name} as Context`,
      specifier: stringLiteral(context.specifier),
    },
    contextArgument: context ? "<Context>" : "",
    unfilled: stringLiteral(`The executor of ${tool.name} has not been written yet.`),
  });
}

/** The index, listing `tools`, and the file that declares the context type. */
export function renderFrame(folder: ExecutorFolder, tools: ToolSummary[]): [path: string, text: string][] {
  const index = renderIndex({
    generated: generatedSpecifier(folder),
    context: stringLiteral(DEFAULT_CONTEXT.specifier),
    tools: tools.map((tool) => ({
      variable: tool.names.variable,
      specifier: stringLiteral(`./${tool.names.stem}.js`),
      entry: entryOf(tool.name, tool.names.variable),
    })),
  });
  return [
    [INDEX_FILE, index],
    [CONTEXT_FILE, renderContext({})],
  ];
}
