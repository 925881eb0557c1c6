import { printable } from "./print.js";

const MAX_CHARACTERS = 1000;

/**
 * Names in backticks, and the words that GitHub would make a mention, a reference, a link, an emoji or a formula
 * of. A backslash does not stop that, but a code span does.
 */
const LITERAL = /`([^`]+)`|(?<![^\s`])([^\s`]*?(?:[@#$]|:\/\/|www\.|:[\w+-]+:|GH-\d)[^\s`]*)/gi;

function shortened(text: string): string {
  const line = printable(text);
  return line.length > MAX_CHARACTERS ? `${line.slice(0, MAX_CHARACTERS).replace(/\p{Cs}$/u, "")}...` : line;
}

export function codeSpan(text: string): string {
  const content = shortened(text);
  const longest = Math.max(0, ...(content.match(/`+/g) ?? []).map((run) => run.length));
  const [fence, space] = ["`".repeat(longest + 1), longest > 0 ? " " : ""];
  return fence + space + content + space + fence;
}

/** One line of a message as GitHub's Markdown, in which nothing but its code spans has any effect. */
export function inlineText(text: string): string {
  const line = shortened(text).trim();
  let result = "";
  let end = 0;
  for (const { 0: whole, 1: name, 2: word = "", index } of line.matchAll(LITERAL)) {
    // The fences of two spans that touched would be read as one.
    result += (escaped(line.slice(end, index)) || (end > 0 ? " " : "")) + codeSpan(name ?? word);
    end = index + whole.length;
  }
  return (result + escaped(line.slice(end))).replace(/^(\d*)([-+.)])/, "$1\\$2");
}

function escaped(text: string): string {
  return text
    .replace(/[\\*[\]<>&~|]|(?<![\p{L}\p{N}])_|_(?![\p{L}\p{N}])/gu, "\\$&")
    .replaceAll("`", "&#96;");
}
