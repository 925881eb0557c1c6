/** Any text as the lines of a comment: it cannot end the comment, and TypeScript reads no tag in it. */
export function commentLines(text: string): string[] {
  return text
    .replaceAll("*/", "*\\/")
    .replace(/(?<![\w\\])@(?=\w)/g, "\\@")
    .trim()
    .split(/\r\n|[\n\r\u0085\u2028\u2029]/)
    .map((line) => line.replace(/[\p{Cc}\p{Cs}\u202a-\u202e\u2066-\u2069]/gu, " ").trimEnd());
}

/** Lines from `commentLines`, and any tags, as a JSDoc block. No lines give no block. */
export function jsDoc(lines: string[]): string {
  if (lines.length <= 1) return lines[0] ? `/** ${lines[0]} */` : "";
  return ["/**", ...lines.map((line) => ` * ${line}`.trimEnd()), " */"].join("\n");
}
