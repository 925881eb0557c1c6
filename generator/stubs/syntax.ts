import { posix } from "node:path";
import { Node, Project, type SourceFile } from "ts-morph";
import type { Diagnostic, Finding } from "../diagnostics/diagnostic.js";
import { candidatesOf, type ExecutorFolder } from "./folder.js";

const ROOT = "/executors/";
export const BOM = "\ufeff";

/** The folder's files as syntax trees, each parsed when first asked for. Nothing here reaches the disk. */
export class ParsedFiles {
  private readonly project = new Project({ useInMemoryFileSystem: true, skipLoadingLibFiles: true });

  constructor(
    readonly folder: ExecutorFolder,
    readonly texts: Map<string, string>,
  ) {}

  get(path: string): SourceFile {
    return (
      this.project.getSourceFile(ROOT + path) ??
      this.project.createSourceFile(ROOT + path, this.texts.get(path))
    );
  }

  /** The files whose text passes a test, which spares parsing the others. */
  where(test: RegExp): SourceFile[] {
    return [...this.texts].filter(([, text]) => test.test(text)).map(([path]) => this.get(path));
  }

  /** The path of the file that an import names, if it is in the folder. */
  resolve(importer: SourceFile, specifier: string): string | undefined {
    return candidatesOf(pathOf(importer), specifier).find((path) => this.texts.has(path));
  }

  /** An edit could damage a file that does not parse, or that was not UTF-8. */
  isEditable(file: SourceFile): boolean {
    return (
      !file.getFullText().includes("\ufffd") &&
      this.project.getProgram().getSyntacticDiagnostics(file).length === 0
    );
  }

  /** A warning at a place in one of the files. */
  warn(node: Node, statement: Pick<Finding, "code" | "message" | "remedy">): Diagnostic {
    const file = node.getSourceFile();
    const { line, column } = file.getLineAndColumnAtPos(node.getStart());
    const sourceLine = file.getFullText().split(/\r?\n/)[line - 1] ?? "";
    const path = posix.join(this.folder.path, pathOf(file));
    return { ...statement, severity: "warning", file: path, line, column, sourceLine };
  }
}

export function pathOf(file: SourceFile): string {
  return file.getFilePath().slice(ROOT.length);
}

/** The key of a member of an object literal, where it is written out. */
export function keyOf(member: Node): string | undefined {
  if (!Node.isPropertyNamed(member) && !Node.isShorthandPropertyAssignment(member)) return undefined;
  const name = member.getNameNode();
  if (Node.isIdentifier(name)) return name.getText();
  const key = Node.isComputedPropertyName(name) ? name.getExpression() : name;
  return Node.isStringLiteral(key) || Node.isNumericLiteral(key) ? key.getLiteralText() : undefined;
}

/** The type that a declaration, an expression or a function's result is given, as written. */
export function statedType(node: Node): Node | undefined {
  if (Node.isReturnTyped(node)) return node.getReturnTypeNode();
  const isTyped =
    Node.isVariableDeclaration(node) ||
    Node.isSatisfiesExpression(node) ||
    Node.isAsExpression(node) ||
    Node.isParameterDeclaration(node);
  return isTyped ? node.getTypeNode() : undefined;
}

/** `GetOrder` for a node that is given the type `GetOrderExecutor` or `GetOrderContext`. */
export function toolTypeOf(node: Node): string | undefined {
  return /(\p{ID_Continue}+)(?:Executor|Context)(?!\p{ID_Continue})/u.exec(
    statedType(node)?.getText() ?? "",
  )?.[1];
}
