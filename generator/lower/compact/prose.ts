import type { Annotations } from "../../../runtime/core/schema.js";

/** How much of what is written about a node is shown. */
export type Wording = "whole" | "brief" | "none";

/** After a full stop that no small letter follows, or at a blank line. A colon keeps its list. */
const SENTENCE_END =
  /(?<=[.!?]["')\]*`]{0,3})(?<!\b(?:e\.g|i\.e|vs|etc|approx|[A-Z]\.[A-Z]|[Ee]x|No)\.|\n\d{1,2}\.)(?=\s+[^\s\p{Ll}])(?!\s+(?:[-*•]|\d+\.) )|(?<=[。！？])|(?<=[^\s:])(?=[ \t\r]*\n[ \t\r]*\n)/u;

/** Words of a sentence that says what a value has to be, which a schema often leaves to its prose. */
const BINDING =
  /\b(?:must|required|stands for|cannot|one of|(?:possible|allowed|valid|supported|accepted) values|format(?:ted)?|cents|minor units|(?:milli)?seconds|minutes)(?!\w)|\bcan be(?::| `)/i;

/** Such as "1: low, 2: high", without which numbered values mean nothing. */
const LEGEND = /^\s*`?-?\d+`?\s?[:=]/;

/** A text's first sentence, and the later ones that bind the value. */
export function briefOf(text: string): string {
  const [first, ...later] = text.trim().split(SENTENCE_END);
  return [first, ...later.filter((sentence) => BINDING.test(sentence) || LEGEND.test(sentence))].join("");
}

type Prose = Pick<Annotations, "title" | "description" | "examples">;

/** What is left of a node's prose. A title counts only where it is all that there is. */
export function proseOf({ title, description, examples }: Prose, wording: Wording): Prose {
  if (wording === "whole") return { title, description, examples };
  if (wording === "none") return {};
  return description ? { description: briefOf(description) } : { title };
}
