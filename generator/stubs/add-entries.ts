import { type ObjectLiteralExpression, type SourceFile, SyntaxKind } from "ts-morph";
import { extensionOf, specifierOf } from "../emit/specifier.js";
import { stringLiteral } from "../print/literal.js";
import { entryOf } from "./render.js";
import { BOM, type ParsedFiles, pathOf } from "./syntax.js";

export interface NewEntry {
  tool: string;
  /** The file that exports the executor, and under which name. */
  path: string;
  variable: string;
}

export interface Insertion {
  at: number;
  text: string;
  /** The text replaces all up to here. */
  end?: number;
}

/** The text of the registry's file with these entries and their imports. All that was there stays as it was. */
export function addEntries(files: ParsedFiles, object: ObjectLiteralExpression, entries: NewEntry[]): string {
  const file = object.getSourceFile();
  const taken = new Set(file.getDescendantsOfKind(SyntaxKind.Identifier).map((name) => name.getText()));
  const imported = new Map<string, string>();
  for (const declaration of file.getImportDeclarations()) {
    const path = files.resolve(file, declaration.getModuleSpecifierValue()) ?? "";
    for (const name of declaration.getNamedImports()) {
      imported.set(`${path}#${name.getName()}`, name.getAliasNode()?.getText() ?? name.getName());
    }
  }

  const imports: string[] = [];
  const members = entries.map(({ tool, path, variable }) => {
    let local = path === pathOf(file) ? variable : imported.get(`${path}#${variable}`);
    if (local === undefined) {
      for (local = variable; taken.has(local); ) local += "_";
      taken.add(local);
      imports.push(importLike(files, file, local === variable ? local : `${variable} as ${local}`, path));
    }
    return entryOf(tool, local);
  });

  return withInsertions(files, file, [insertImports(file, imports), ...insertMembers(object, members)]);
}

export function withInsertions(files: ParsedFiles, file: SourceFile, insertions: Insertion[]): string {
  const original = files.texts.get(pathOf(file)) as string;
  const newline = original.includes("\r\n") ? "\r\n" : "\n";
  let text = file.getFullText();
  for (const { at, text: added, end = at } of insertions.reverse().sort((a, b) => b.at - a.at)) {
    text = text.slice(0, at) + added.replaceAll("\n", newline) + text.slice(end);
  }
  return original.startsWith(BOM) ? BOM + text : text;
}

/** An import with the quotes and semicolon of the file's last relative one, and by default its extension. */
function importLike({ folder }: ParsedFiles, file: SourceFile, binding: string, path: string): string {
  const model = file
    .getImportDeclarations()
    .findLast((declaration) => declaration.isModuleSpecifierRelative());
  const extension =
    folder.imports?.extension ?? (model ? extensionOf(model.getModuleSpecifierValue()) : "js");
  const specifier = specifierOf(pathOf(file), path, extension);
  const isSingleQuoted = model?.getModuleSpecifier().getText().startsWith("'") && !specifier.includes("'");
  const quoted = isSingleQuoted ? `'${stringLiteral(specifier).slice(1, -1)}'` : stringLiteral(specifier);
  return `import { ${binding} } from ${quoted}${model?.getText().endsWith(";") === false ? "" : ";"}`;
}

function insertImports(file: SourceFile, imports: string[]): Insertion {
  const last = file.getImportDeclarations().at(-1);
  if (!last) return { at: 0, text: imports.map((line) => `${line}\n`).join("") };
  const at = last.getTrailingCommentRanges().at(-1)?.getEnd() ?? last.getEnd();
  return { at, text: imports.map((line) => `\n${line}`).join("") };
}

export function insertMembers(object: ObjectLiteralExpression, members: string[]): Insertion[] {
  const last = object.getProperties().at(-1);
  const written = object.getText();
  // After any comment that ends the object.
  const at = object.getStart() + written.slice(0, -1).trimEnd().length;
  const isOneLine = !written.includes("\n");
  const comma =
    last && !object.compilerNode.properties.hasTrailingComma ? [{ at: last.getEnd(), text: "," }] : [];
  if (last && isOneLine) return [...comma, { at, text: ` ${members.join(", ")}` }];

  const before = object
    .getSourceFile()
    .getFullText()
    .slice(0, last?.getStart() ?? 0);
  const indent = /^[ \t]*/.exec(before.slice(before.lastIndexOf("\n") + 1))?.[0] || "  ";
  const lines = members.map((member) => `\n${member},`.replaceAll("\n", `\n${indent}`)).join("");
  return [...comma, { at, text: isOneLine ? `${lines}\n` : lines }];
}
