import { Node, type ObjectLiteralExpression, type SourceFile, SyntaxKind } from "ts-morph";
import { INDEX_FILE, importedPath } from "./folder.js";
import { type ContextImport, importOf } from "./render.js";
import { keyOf, type ParsedFiles, pathOf, statedType } from "./syntax.js";

/** The object that maps tool names to executors, however the user has rearranged it. */
export interface Registry {
  object: ObjectLiteralExpression;
  /** By key, those spread in from other objects included. */
  entries: Map<string, Node>;
  /** Whether every key could be read. */
  isComplete: boolean;
}

export function findRegistry(files: ParsedFiles): Registry | undefined {
  const object = findObject(files);
  return object && readRegistry(files, object);
}

export function readRegistry(files: ParsedFiles, object: ObjectLiteralExpression): Registry {
  const registry: Registry = { object, entries: new Map(), isComplete: true };
  const objects = new Set([object]);
  for (const current of objects) {
    for (const member of current.getProperties()) {
      const key = keyOf(member);
      const spread = Node.isSpreadAssignment(member)
        ? objectBehind(files, member.getExpression())
        : undefined;
      if (key !== undefined) registry.entries.set(key, member);
      else if (spread) objects.add(spread);
      else registry.isComplete = false;
    }
  }
  return registry;
}

function findObject(files: ParsedFiles): ObjectLiteralExpression | undefined {
  const named = files.texts.has(INDEX_FILE)
    ? declarationOf(files, files.get(INDEX_FILE), "executors")
    : undefined;
  if (named) return objectBehind(files, named);
  const typed = files
    .where(/\bExecutors\b/)
    .flatMap((file) => file.getDescendants())
    .find((node) => /^Executors\b(?!.*\[)/.test(statedType(node)?.getText() ?? ""));
  return objectBehind(files, typed);
}

/** The value of a member of an object literal. */
export function heldBy(member: Node | undefined): Node | undefined {
  if (Node.isShorthandPropertyAssignment(member)) return member.getNameNode();
  return Node.isPropertyAssignment(member) ? member.getInitializer() : undefined;
}

/** Looks through names, casts, wrapping calls and a function's `return`. */
export function objectBehind(
  files: ParsedFiles,
  node: Node | undefined,
  seen = new Set<Node>(),
): ObjectLiteralExpression | undefined {
  if (Node.isObjectLiteralExpression(node)) return node;
  if (!node || seen.has(node)) return undefined;
  seen.add(node);
  const behind = (next: Node | undefined): ObjectLiteralExpression | undefined =>
    objectBehind(files, next, seen);

  if (Node.isVariableDeclaration(node)) return behind(node.getInitializer());
  if (Node.isIdentifier(node)) return behind(declarationOf(files, node.getSourceFile(), node.getText()));
  if (Node.isFunctionDeclaration(node) || Node.isArrowFunction(node)) return behind(node.getBody());
  if (Node.isBlock(node)) return behind(node.getStatementByKind(SyntaxKind.ReturnStatement)?.getExpression());
  if (Node.isCallExpression(node)) {
    // An argument that names no tool is the function's settings.
    const isToolKey = (member: Node): boolean =>
      files.folder.tools.some(({ name }) => name === keyOf(member));
    return node
      .getArguments()
      .map(behind)
      .find((object) => object?.getProperties().some(isToolKey));
  }
  const isWrapper =
    Node.isSatisfiesExpression(node) || Node.isAsExpression(node) || Node.isParenthesizedExpression(node);
  return isWrapper ? behind(node.getExpression()) : undefined;
}

/** The variable that a file declares, imports or exports under a name. */
export function declarationOf(
  files: ParsedFiles,
  file: SourceFile,
  name: string,
  seen = new Set<Node>(),
): Node | undefined {
  const own = file.getVariableDeclaration(name);
  if (own) return own;
  const link = [
    ...file.getImportDeclarations().flatMap((declaration) => declaration.getNamedImports()),
    ...file.getExportDeclarations().flatMap((declaration) => declaration.getNamedExports()),
  ].find((specifier) => (specifier.getAliasNode()?.getText() ?? specifier.getName()) === name);
  if (!link || seen.has(link)) return undefined;
  const declaration = Node.isImportSpecifier(link)
    ? link.getImportDeclaration()
    : link.getExportDeclaration();
  const specifier = declaration.getModuleSpecifierValue();
  const path = specifier === undefined ? pathOf(file) : files.resolve(file, specifier);
  return path === undefined
    ? undefined
    : declarationOf(files, files.get(path), link.getName(), seen.add(link));
}

/** Where the `X` of `Executors<X>` comes from, as a file at the top of the folder would import it. */
export function findContext(files: ParsedFiles): ContextImport | undefined {
  const reference = files
    .where(/\bExecutors\s*</)
    .flatMap((file) => file.getDescendantsOfKind(SyntaxKind.TypeReference))
    .find((type) => type.getTypeName().getText() === "Executors" && type.getTypeArguments().length > 0);
  const name = reference?.getTypeArguments()[0]?.getText();
  if (!reference || !name) return undefined;

  const file = reference.getSourceFile();
  if ((file.getTypeAlias(name) ?? file.getInterface(name))?.hasExportKeyword()) {
    return { name, specifier: importOf(files.folder, pathOf(file)) };
  }
  const imported = file
    .getImportDeclarations()
    .flatMap((declaration) => declaration.getNamedImports())
    .find((specifier) => (specifier.getAliasNode()?.getText() ?? specifier.getName()) === name);
  if (!imported) return undefined;
  const written = imported.getImportDeclaration().getModuleSpecifierValue();
  const path = files.resolve(file, written) ?? `${importedPath(pathOf(file), written)}.ts`;
  return {
    name: imported.getName(),
    specifier: written.startsWith(".") ? importOf(files.folder, path) : written,
  };
}
