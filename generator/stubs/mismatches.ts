import { type CallExpression, Node, type SourceFile, SyntaxKind } from "ts-morph";
import type { Diagnostic } from "../diagnostics/diagnostic.js";
import { suggest } from "../diagnostics/finding.js";
import type { ToolSummary } from "../emit/summary.js";
import { executorTypesIn, stubPath } from "./folder.js";
import type { Registry } from "./registry.js";
import { keyOf, type ParsedFiles, pathOf, toolTypeOf } from "./syntax.js";

/** Entries and executors whose tool is gone, and `ctx.fail` with a code that the contract does not declare. */
export function findMismatches(
  files: ParsedFiles,
  registry: Registry | undefined,
  suspects: string[],
): Diagnostic[] {
  const { tools } = files.folder;
  const byName = new Map(tools.map((tool) => [tool.name, tool]));
  const byType = new Map(tools.map((tool) => [tool.names.type, tool]));
  const byPath = new Map(tools.map((tool) => [stubPath(tool), tool]));
  const withoutTool = (node: Node, message: string, what: string): Diagnostic =>
    files.warn(node, {
      code: "executor-without-tool",
      message,
      remedy: `Remove this ${what}, or bring back the contract. If the tool was renamed, move the code to its new stub.`,
    });

  const strayEntries = [...(registry?.entries ?? [])]
    .filter(([name]) => !byName.has(name))
    .map(([name, node]) => withoutTool(node, `No contract declares the tool "${name}".`, "entry"));

  const strayExecutors = (file: SourceFile): Diagnostic[] =>
    file
      .getImportDeclarations()
      .flatMap((declaration) => {
        const gone = executorTypesIn(declaration.getText(), files.folder).filter((type) => !byType.has(type));
        return declaration
          .getNamedImports()
          .filter((name) => gone.some((type) => name.getName() === `${type}Executor`));
      })
      .map((name) => withoutTool(name, `No contract gives the type ${name.getName()} any more.`, "executor"));

  /** The nearest thing around a call that says which tool it serves. */
  const toolOf = (call: Node): ToolSummary | undefined => {
    for (const ancestor of call.getAncestors()) {
      const parameters = Node.isParametered(ancestor) ? ancestor.getParameters() : [];
      const typed = [...parameters, ancestor].map((node) => byType.get(toolTypeOf(node) ?? "")).find(Boolean);
      const key = keyOf(ancestor) ?? "";
      const tool = typed ?? (registry?.entries.get(key) === ancestor ? byName.get(key) : undefined);
      if (tool) return tool;
    }
    return byPath.get(pathOf(call.getSourceFile()));
  };

  const undeclaredCode = (call: CallExpression): Diagnostic[] => {
    const [argument] = call.getArguments();
    const isWrittenOut = Node.isStringLiteral(argument) || Node.isNoSubstitutionTemplateLiteral(argument);
    if (!isWrittenOut || !/^(?!assert\.)(\w+\.)?fail$/.test(call.getExpression().getText())) return [];
    const code = argument.getLiteralText();
    const tool = toolOf(call);
    if (!tool || tool.errorCodes.includes(code)) return [];
    const remedy = suggest(
      code,
      tool.errorCodes,
      `Declare it under \`errors\` in ${tool.file}, or fail with a code that is.`,
    );
    const message = `"${tool.name}" does not declare the error code "${code}".`;
    return [files.warn(argument, { code: "undeclared-error-code", message, remedy })];
  };

  return [
    ...strayEntries,
    ...suspects.flatMap((path) => [
      ...strayExecutors(files.get(path)),
      ...files.get(path).getDescendantsOfKind(SyntaxKind.CallExpression).flatMap(undeclaredCode),
    ]),
  ];
}
