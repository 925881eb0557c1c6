import { posix } from "node:path";
import { type BindingElement, Node, type SourceFile, type StringLiteral, SyntaxKind } from "ts-morph";
import type { Config } from "../config/config.js";
import { type ToolSummary, toolPath } from "../emit/summary.js";
import { propertyKey, stringLiteral } from "../print/literal.js";
import { importedPath, unfilledMessage } from "../stubs/folder.js";
import { declarationOf, objectBehind, readRegistry } from "../stubs/registry.js";
import { BOM, ParsedFiles, pathOf, statedType } from "../stubs/syntax.js";

/** The tool as generated code has it now, and as it will. */
export interface Renaming {
  old: ToolSummary;
  now: ToolSummary;
  config: Config;
}

/** The application's code, by paths from the project's root. */
export function parseCode(texts: Map<string, string>, { old, config }: Renaming): ParsedFiles {
  const place = { path: "", generated: config.generated, files: texts, tools: [old] };
  const unused = {
    exists: () => false,
    added: new Set<string>(),
    rewritten: new Set<string>(),
    toolsDiffer: true,
  };
  return new ParsedFiles({ ...place, ...unused }, texts);
}

/**
 * The new text of each file in which the name surely means the tool: its generated types, and its key among the
 * executors, the sandboxes and the tools. The user's own files and variables keep their names.
 * `undone` are such places in the files that cannot be edited safely.
 */
export function renameInCode(
  files: ParsedFiles,
  renaming: Renaming,
): { edited: Map<string, string>; undone: Node[] } {
  const { old, now } = renaming;
  const edits = new Map<Node, string>();
  const marks = [old.name, old.names.type, old.names.stem];
  const candidates = [...files.texts]
    .filter(([, text]) => marks.some((mark) => text.includes(mark)))
    .map(([path]) => files.get(path));
  for (const file of candidates) {
    renameTypes(file, renaming, edits);
    renameImportTypes(file, renaming, edits);
    renameAccesses(file, renaming, edits);
    for (const literal of file.getDescendantsOfKind(SyntaxKind.StringLiteral))
      if (stringLiteral(literal.getLiteralText()) === unfilledMessage(old))
        edits.set(literal, unfilledMessage(now));
  }
  for (const root of registryRoots(files, renaming)) {
    const object = objectBehind(files, root);
    const member = object && readRegistry(files, object).entries.get(old.name);
    if (Node.isShorthandPropertyAssignment(member))
      edits.set(member, `${propertyKey(now.name)}: ${old.name}`);
    else if (Node.isPropertyNamed(member)) edits.set(member.getNameNode(), propertyKey(now.name));
  }

  const texts = new Map<string, string>();
  for (const [node, replacement] of [...edits].sort(([a], [b]) => b.getStart() - a.getStart())) {
    const file = node.getSourceFile();
    const text = texts.get(pathOf(file)) ?? file.getFullText();
    texts.set(pathOf(file), text.slice(0, node.getStart()) + replacement + text.slice(node.getEnd()));
  }
  const edited = new Map(
    [...texts]
      .filter(([path]) => files.isEditable(files.get(path)))
      .map(([path, text]) => [path, files.texts.get(path)?.startsWith(BOM) ? BOM + text : text]),
  );
  return { edited, undone: [...edits.keys()].filter((node) => !edited.has(pathOf(node.getSourceFile()))) };
}

/** Whether an import leads into a folder of the project. An alias, such as `@/generated`, is known by its name. */
function leadsInto(folder: string, file: SourceFile, specifier: string): boolean {
  return specifier.startsWith(".")
    ? `${importedPath(pathOf(file), specifier)}/`.startsWith(`${folder}/`)
    : specifier.split("/").slice(1).includes(posix.basename(folder));
}

function isGenerated(file: SourceFile, specifier: string, { config }: Renaming): boolean {
  return specifier === config.generatedPackage || leadsInto(config.generated, file, specifier);
}

function renamedType(name: string, { old, now }: Renaming): string | undefined {
  return old.exportedTypes.includes(name) ? now.names.type + name.slice(old.names.type.length) : undefined;
}

/** An import of the tool's own generated module follows it. */
function renameModule(literal: StringLiteral, { old, now }: Renaming, edits: Map<Node, string>): void {
  const [oldModule, module] = [old, now].map(({ names }) => toolPath(names).slice(0, -3)) as [string, string];
  const path = literal.getLiteralText().replace(/\.[jt]s$/, "");
  if (path.endsWith(`/${oldModule}`)) edits.set(literal, literal.getText().replace(oldModule, module));
}

/** Such as `import("./generated/index.js").OldInput`. */
function renameImportTypes(file: SourceFile, renaming: Renaming, edits: Map<Node, string>): void {
  for (const type of file.getDescendantsOfKind(SyntaxKind.ImportType)) {
    const literal = type.getArgument().getFirstChildByKind(SyntaxKind.StringLiteral);
    if (!literal || !isGenerated(file, literal.getLiteralText(), renaming)) continue;
    renameModule(literal, renaming, edits);
    const qualifier = type.getQualifier();
    const name = qualifier && renamedType(qualifier.getText(), renaming);
    if (qualifier && name) edits.set(qualifier, name);
  }
}

function renameTypes(file: SourceFile, renaming: Renaming, edits: Map<Node, string>): void {
  const renamed = (name: string): string | undefined => renamedType(name, renaming);
  const identifiers = file.getDescendantsOfKind(SyntaxKind.Identifier);
  const inUse = new Set(identifiers.map((node) => node.getText()));
  const [imported, namespaces] = [new Set<string>(), new Set<string>()];
  for (const declaration of [...file.getImportDeclarations(), ...file.getExportDeclarations()]) {
    const literal = declaration.getModuleSpecifier();
    if (!literal || !isGenerated(file, literal.getLiteralText(), renaming)) continue;
    renameModule(literal, renaming, edits);
    const isImport = Node.isImportDeclaration(declaration);
    if (isImport) namespaces.add(declaration.getNamespaceImport()?.getText() ?? "");
    for (const specifier of isImport ? declaration.getNamedImports() : declaration.getNamedExports()) {
      const [name, hasAlias] = [specifier.getName(), specifier.getAliasNode() !== undefined];
      const newName = renamed(name);
      if (!newName) continue;
      if (isImport && !hasAlias && !inUse.has(newName)) imported.add(name);
      // The new name means something else here, or other files import this one's export by the old.
      else edits.set(specifier.getNameNode(), `${newName}${hasAlias ? "" : ` as ${name}`}`);
    }
  }
  for (const node of identifiers) {
    const [name, parent] = [node.getText(), node.getParent()];
    const newName = renamed(name);
    if (!newName || edits.has(node)) continue;
    const isWanted = Node.isQualifiedName(parent)
      ? namespaces.has(parent.getLeft().getText())
      : imported.has(name);
    const isExported = Node.isExportSpecifier(parent) && !parent.getAliasNode();
    if (isWanted) edits.set(node, isExported ? `${newName} as ${name}` : newName);
  }
}

/** Such as `tools.old_name`, `{ old_name } = tools`, `executors["old_name"]` and `Tools["old_name"]`. */
function renameAccesses(file: SourceFile, renaming: Renaming, edits: Map<Node, string>): void {
  const { old, now, config } = renaming;
  const holders = new Set(
    file.getImportDeclarations().flatMap((declaration) => {
      const specifier = declaration.getModuleSpecifierValue();
      const isOurs =
        isGenerated(file, specifier, renaming) ||
        [config.executors, config.sandboxes].some((folder) => folder && leadsInto(folder, file, specifier));
      return (isOurs ? declaration.getNamedImports() : [])
        .filter((named) => /^([Tt]ools|[Ee]xecutors|sandboxes)$/.test(named.getName()))
        .map((named) => named.getAliasNode()?.getText() ?? named.getName());
    }),
  );
  if (holders.size === 0) return;
  const isHolder = (node: Node): boolean => holders.has(node.getText().replace(/<.*/s, ""));
  const isTakenFromHolder = (element: BindingElement): boolean => {
    const source = element.getParent().getParentIfKind(SyntaxKind.VariableDeclaration)?.getInitializer();
    return source !== undefined && isHolder(source) && !element.getDotDotDotToken();
  };
  const key = stringLiteral(now.name);
  const isKey = (node: Node | undefined): node is Node => node?.getText().slice(1, -1) === old.name;
  for (const node of file.getDescendants()) {
    if (
      Node.isPropertyAccessExpression(node) &&
      isHolder(node.getExpression()) &&
      node.getName() === old.name
    ) {
      const holder = node.getExpression().getText() + (node.hasQuestionDotToken() ? "?." : "");
      if (propertyKey(now.name) === now.name) edits.set(node.getNameNode(), now.name);
      else edits.set(node, `${holder}[${key}]`);
    } else if (Node.isBindingElement(node) && isTakenFromHolder(node)) {
      const [written, name] = [node.getPropertyNameNode(), node.getNameNode()];
      if (!written && name.getText() === old.name) edits.set(name, `${propertyKey(now.name)}: ${old.name}`);
      else if (written && (written.getText() === old.name || isKey(written)))
        edits.set(written, propertyKey(now.name));
    } else if (Node.isElementAccessExpression(node) && isHolder(node.getExpression())) {
      const argument = node.getArgumentExpression();
      if (isKey(argument)) edits.set(argument, key);
    } else if (Node.isIndexedAccessTypeNode(node) && isHolder(node.getObjectTypeNode())) {
      if (isKey(node.getIndexTypeNode())) edits.set(node.getIndexTypeNode(), key);
    }
  }
}

/** What may stand for an object of executors or of sandboxes: the folders' own, and whatever has such a type. */
function registryRoots(files: ParsedFiles, renaming: Renaming): (Node | undefined)[] {
  const named = (["executors", "sandboxes"] as const).flatMap((name) => {
    const folder = renaming.config[name];
    const paths = folder
      ? [`${folder}/index.ts`, `${folder}.ts`].filter((path) => files.texts.has(path))
      : [];
    return paths.map((path) => declarationOf(files, files.get(path), name));
  });
  const typed = files
    .where(/\b(Executors|Sandboxes)\b/)
    .filter((file) =>
      file.getImportDeclarations().some((one) => isGenerated(file, one.getModuleSpecifierValue(), renaming)),
    )
    .flatMap((file) => file.getDescendants())
    .filter((node) => /^(Partial<)?(Executors|Sandboxes)\b(?!.*\[)/.test(statedType(node)?.getText() ?? ""));
  return [...named, ...typed];
}
