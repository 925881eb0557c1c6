import renderExecutor from "../../templates/executor.ts.hbs";
import renderContext from "../../templates/executors-context.ts.hbs";
import renderIndex from "../../templates/executors-index.ts.hbs";
import { specifierOf } from "../emit/specifier.js";
import type { ToolSummary } from "../emit/summary.js";
import { propertyKey, stringLiteral } from "../print/literal.js";
import {
  CONTEXT_FILE,
  type ExecutorPlace,
  generatedIndex,
  INDEX_FILE,
  type NamedTool,
  stubPath,
  unfilledMessage,
} from "./folder.js";

/** Where a stub finds the application's context type. */
export interface ContextImport {
  name: string;
  specifier: string;
}

export function defaultContext(folder: ExecutorPlace): ContextImport {
  return { name: "Context", specifier: importOf(folder, CONTEXT_FILE) };
}

/** How a file at the top of the folder imports another. */
export function importOf({ imports }: ExecutorPlace, path: string): string {
  return specifierOf(INDEX_FILE, path, imports?.extension ?? "js");
}

/** A tool's line in the `executors` object. */
export function entryOf(toolName: string, variable: string): string {
  return toolName === variable ? variable : `${propertyKey(toolName)}: ${variable}`;
}

export function generatedSpecifier(folder: ExecutorPlace): string {
  return stringLiteral(folder.generatedPackage ?? importOf(folder, generatedIndex(folder)));
}

export function renderStub(
  folder: ExecutorPlace,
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
    unfilled: !tool.backend && unfilledMessage(tool),
  });
}

/** The index, listing `tools`, and the file that declares the context type. */
export function renderFrame(folder: ExecutorPlace, tools: NamedTool[]): [path: string, text: string][] {
  const index = renderIndex({
    generated: generatedSpecifier(folder),
    context: stringLiteral(defaultContext(folder).specifier),
    tools: tools.map((tool) => ({
      variable: tool.names.variable,
      specifier: stringLiteral(importOf(folder, stubPath(tool))),
      entry: entryOf(tool.name, tool.names.variable),
    })),
  });
  return [
    [INDEX_FILE, index],
    [CONTEXT_FILE, renderContext({})],
  ];
}
