import { type OfferedNames, resolveName } from "./names.js";
import { VARIATIONS } from "./variations.js";

const END_OF_REASONING = "</think>";
const INLINE_CODE = /(?<!`)`[^`\n]+`(?!`)/g;

/**
 * The offered tool that an answer calls in its text, where no call should be. Such a call never runs, since the
 * model may be quoting a page that it has read. Other JSON, and talk about a tool, is not a call.
 */
export function findWrittenCall(text: string, offered: OfferedNames): string | undefined {
  const answer = withoutQuotes(withoutReasoning(text).trim());
  const blocks = answer
    .split("\n")
    .map((line) => (isProse(line.trim()) ? "." : line))
    .join("\n");
  for (const { form, inSentence } of VARIATIONS.writtenCalls) {
    for (const [, written = ""] of (inSentence ? answer : blocks).matchAll(form)) {
      const name = resolveName(written, offered);
      if (name) return name;
    }
  }
  return undefined;
}

/** Some servers leave the reasoning in the text. It counts only where no answer follows it. */
function withoutReasoning(text: string): string {
  const end = text.lastIndexOf(END_OF_REASONING);
  return (end >= 0 && text.slice(end + END_OF_REASONING.length).trim()) || text;
}

/** Inline code is a quotation, unless it is all that was said. */
function withoutQuotes(answer: string): string {
  return answer.replace(INLINE_CODE, (code) => (code === answer ? code.slice(1, -1) : "``"));
}

/** A sentence, or an item of a list. */
function isProse(line: string): boolean {
  return /^(?:[-*•]|\d{1,3}[.)]) /.test(line) || (/^\p{L}/u.test(line) && /[.?!。]$/.test(line));
}
