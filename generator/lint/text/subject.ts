import { sentencesOf, wordsOf } from "../../words/words.js";

/** What descriptions put before they say what a field is. */
const PREAMBLE = /^(?:[\s*_([]*(?:optional|required|conditional|deprecated)[\s*_)\].:,-]+)*/i;
const LEAD_IN =
  /^(?:(?:specif(?:y|ies)|sets?|provide|takes|expects|(?:must|should) be(?= an? )|enter|this is|filters?(?: \w+)? by) )?(?:(?:the|an?) )?/i;
const SUBJECT_END =
  / (?:of|for|to|in|on|at|by|as|that|which|where|when|whose|per|between|before|after|from|with|used|associated|such|like|is|you|the)\b|[,(:;]| - /i;

/** The first sentence of a description, from the words that say what the field is. */
export function openingOf(description: string): string {
  return (sentencesOf(description.replace(PREAMBLE, ""))[0] ?? "").replace(LEAD_IN, "");
}

/** The noun phrase that a description opens with: postal, code for "The postal code of the depot". */
export function subjectOf(description: string): string[] {
  const words = wordsOf(openingOf(description).split(SUBJECT_END)[0] ?? "");
  return words.length <= 4 ? words : [];
}
