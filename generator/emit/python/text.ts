/** Characters that hide, reorder or end a line, and halves of characters. */
const UNPRINTABLE = /[\p{Cc}\p{Cf}\p{Cs}\p{Zl}\p{Zp}]/gu;

function escaped(text: string): string {
  return text.replace(/["\\]/g, "\\$&").replace(UNPRINTABLE, (character) => {
    const code = (character.codePointAt(0) as number).toString(16);
    return code.length > 4 ? `\\U${code.padStart(8, "0")}` : `\\u${code.padStart(4, "0")}`;
  });
}

/** Any text as a string literal. */
export function pythonString(text: string): string {
  return `"${escaped(text)}"`;
}

/** Any paragraphs as a docstring. Nothing gives no docstring. */
export function docstring(paragraphs: (string | false | undefined)[]): string {
  const text = paragraphs.flatMap((paragraph) => (paragraph || "").trim() || []).join("\n\n");
  const lines = text.split(/\r\n|[\n\r]/).map((line) => escaped(line.trimEnd().replaceAll("\t", "  ")));
  // Only at its end, or beside another, could a quote close the string.
  const body = (lines.length > 1 ? [...lines, ""] : lines)
    .join("\n")
    .replace(/\\(.)/g, (pair, sign, at: number, whole: string) =>
      sign === '"' && at + 2 < whole.length && !whole.startsWith('\\"', at + 2) ? sign : pair,
    );
  return text && `"""${body}"""`;
}

export function indented(text: string): string {
  return text.replace(/^(?=.)/gm, "    ");
}
