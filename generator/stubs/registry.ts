import { Node, type ObjectLiteralExpression, type SourceFile, SyntaxKind } from "ts-morph";
import { INDEX_FILE } from "./folder.js";
import { type ContextImport, specifierOf } from "./render.js";
import { importedPath, keyOf, type ParsedFiles, pathOf, statedType } from "./syntax.js";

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
  if (!object) return undefined;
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

/** Looks through names, casts and wrapping calls such as `Object.freeze`. */
function objectBehind(files: ParsedFiles, start: Node | undefined): ObjectLiteralExpression | undefined {
  const seen = new Set<Node>();
  let node = start;
  while (node && !seen.has(node) && !Node.isObjectLiteralExpression(node)) {
    seen.add(node);
    if (Node.isVariableDeclaration(node)) node = node.getInitializer();
    else if (Node.isIdentifier(node)) node = declarationOf(files, node.getSourceFile(), node.getText());
    else if (Node.isCallExpression(node))
      node = /^Object\.(freeze|seal)$/.test(node.getExpression().getText())
        ? node.getArguments()[0]
        : undefined;
    else if (
      Node.isSatisfiesExpression(node) ||
      Node.isAsExpression(node) ||
      Node.isParenthesizedExpression(node)
    ) {
      node = node.getExpression();
    } else return undefined;
  }
  return Node.isObjectLiteralExpression(node) ? node : undefined;
}

/** The variable that a file declares, imports or exports under a name. */
function declarationOf(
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
    return { name, specifier: specifierOf(INDEX_FILE, pathOf(file)) };
  }
  const imported = file
    .getImportDeclarations()
    .flatMap((declaration) => declaration.getNamedImports())
    .find((specifier) => (specifier.getAliasNode()?.getText() ?? specifier.getName()) === name);
  if (!imported) return undefined;
  const written = imported.getImportDeclaration().getModuleSpecifierValue();
  const path = files.resolve(file, written) ?? `${importedPath(file, written)}.ts`;
  return {
    name: imported.getName(),
    specifier: written.startsWith(".") ? specifierOf(INDEX_FILE, path) : written,
  };
}
