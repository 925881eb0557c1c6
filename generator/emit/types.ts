import type { Schema, SchemaDocument } from "../../runtime/core/schema.js";
import { jsDoc } from "./comment.js";
import { identifier } from "./names.js";
import { withoutLibraryLogging } from "./type-printer.js";
import { docLines, type TypeContext, typeText } from "./type-tree.js";

export interface TypeDeclaration {
  name: string;
  /** A JSDoc block, or nothing. */
  doc: string;
  type: string;
}

/**
 * The types of an input or output: the root under `name`, and each recursive part as `name_Part`.
 * `summary` is the first lines of the root's JSDoc.
 */
export function declareTypes(
  name: string,
  summary: string[],
  role: TypeContext["role"],
  document: SchemaDocument = { root: { kind: "any" } },
): TypeDeclaration[] {
  const definitions = Object.entries(document.definitions ?? {});
  const definitionNames = new Map<string, string>();
  const taken = new Set<string>();
  for (const [index, [key]] of definitions.entries()) {
    const wanted = `${name}_${identifier(key)}`;
    definitionNames.set(key, taken.has(wanted) ? `${wanted}_${index + 1}` : wanted);
    taken.add(wanted);
  }

  const context: TypeContext = { role, definitionNames, mixedDepth: 0 };
  const declare = (typeName: string, schema: Schema, firstLines: string[]): TypeDeclaration => ({
    name: typeName,
    doc: jsDoc([...firstLines, ...docLines(schema, context)]),
    type: tidy(typeText(schema, context)),
  });
  return withoutLibraryLogging(() => [
    declare(name, document.root, summary),
    ...definitions.map(([key, schema]) => declare(definitionNames.get(key) as string, schema, [])),
  ]);
}

/** Indents the library's output, ends its members and folds one-line comments, in place of Prettier. */
function tidy(text: string): string {
  let depth = 0;
  return text
    .replace(/^\/\*\*\n \* (.*)\n \*\/$/gm, "/** $1 */")
    .split("\n")
    .map((line) => {
      if (line.startsWith("}")) depth--;
      const indented = "  ".repeat(depth) + line;
      if (line.startsWith("/**") || line.startsWith(" *")) return indented.trimEnd();
      if (!line.endsWith("{")) return depth > 0 ? `${indented};` : indented;
      depth++;
      return indented;
    })
    .join("\n");
}
