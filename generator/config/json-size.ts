import { MAX_NESTING, MAX_SEPARATORS } from "../load/limits.js";

// JSON is measured before a library parses it: parsers recurse, and a value costs far more memory than its text.

/** The offset of the first bracket that opens more than `levels` levels. The text may have comments, or be broken. */
export function tooDeepAt(text: string, levels: number): number | undefined {
  return findExcess(text, levels, Infinity)?.offset;
}

/** Which limit of a project's files this JSON is past, and where. */
export function excessOf(text: string): { offset: number; message: string } | undefined {
  const excess = findExcess(text, MAX_NESTING, MAX_SEPARATORS);
  if (!excess) return undefined;
  const message = excess.isDeep
    ? `This file nests more than ${MAX_NESTING} levels deep.`
    : `This file has more than ${MAX_SEPARATORS} commas and brackets.`;
  return { offset: excess.offset, message };
}

function findExcess(
  text: string,
  levels: number,
  separators: number,
): { offset: number; isDeep: boolean } | undefined {
  // A parser that recovers from faults passes over a bracket of the wrong kind.
  const closers: string[] = [];
  let count = 0;
  for (let offset = 0; offset < text.length; offset++) {
    const char = text[offset];
    if (char === '"') offset = endOfString(text, offset);
    else if (char === "/") offset = endOfComment(text, offset);
    else if (char === closers[closers.length - 1]) closers.pop();
    else if (char === "," || char === "[" || char === "{") {
      if (char !== "," && closers.push(char === "[" ? "]" : "}") > levels) return { offset, isDeep: true };
      if (++count > separators) return { offset, isDeep: false };
    }
  }
  return undefined;
}

function endOfString(text: string, start: number): number {
  let offset = start + 1;
  while (text[offset] !== '"' && !endsLine(text[offset])) offset += text[offset] === "\\" ? 2 : 1;
  return offset;
}

/** `start` itself, where no comment starts there. */
function endOfComment(text: string, start: number): number {
  if (text[start + 1] === "*") return text.indexOf("*/", start + 2) + 1 || text.length;
  let offset = start;
  if (text[start + 1] === "/") while (!endsLine(text[offset])) offset++;
  return offset;
}

function endsLine(char: string | undefined): boolean {
  return char === undefined || char === "\n" || char === "\r";
}
