import { stringLiteral } from "../print/literal.js";
import { type ExecutorFolder, suitedImport } from "./folder.js";
import { BOM, ParsedFiles } from "./syntax.js";

/** The new text of each file that has imports which no longer suit the project. Only their specifiers change. */
export function updateImports(folder: ExecutorFolder): Map<string, string> {
  const files = new ParsedFiles(folder, folder.files);
  const texts = new Map<string, string>();
  for (const [path, original] of folder.files) {
    const file = files.get(path);
    let text = file.getFullText();
    for (const literal of file.getImportStringLiterals().toSorted((a, b) => b.getStart() - a.getStart())) {
      const suited = suitedImport(folder, path, literal.getLiteralText());
      if (suited === literal.getLiteralText()) continue;
      const keepsQuotes = literal.getText().startsWith("'") && !suited.includes("'");
      const quoted = keepsQuotes ? `'${stringLiteral(suited).slice(1, -1)}'` : stringLiteral(suited);
      text = text.slice(0, literal.getStart()) + quoted + text.slice(literal.getEnd());
    }
    if (text !== file.getFullText() && files.isEditable(file))
      texts.set(path, original.startsWith(BOM) ? BOM + text : text);
  }
  return texts;
}
