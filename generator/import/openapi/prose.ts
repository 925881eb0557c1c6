import type { Json } from "../../../runtime/core/json.js";
import { STOP_WORDS, verbOf } from "../../words/vocabulary.js";
import { phrases, stemOf, wordSet, wordsOf } from "../../words/words.js";
import { asText } from "../as-text.js";
import { withoutMarkup } from "./markup.js";

const PURPOSE_LENGTH = 260;
const FIELD_LENGTH = 140;
/** Up to here, a field's later sentences are kept if they state a rule. Those with values are always kept. */
const RULES_LENGTH = 360;
const BARE_LENGTH = 40;
const ITEM_LENGTH = 70;

const BULLET = /^\s*(?:[-*+•]|\d+\.)\s+/;
const SENTENCE_END =
  /(?<=[.!?][)"]?)(?<!\b(?:e\.g|i\.e|etc|vs|[Mm]ax|[Mm]in|[Ee]x|No|Inc|U\.S)\.)\s+(?=[^a-z])|(?<=。)/;

const VALUES =
  phrases(`(?:possible|allowed|valid|supported|accepted|permitted|available)(?: \\w+)? (?:values?|options?|types?),
  values? (?:are|include), one of, can be(?: either)?(?=:| ?[\`"']), either(?= ?[\`"']), format(?:s|ted)?, ISO[ -]?\\d+, RFC ?\\d+, E\\.164, YYYY\\S*,
  (?:comma|space)[ -](?:separated|delimited), base-?64, (?:milli)?seconds, minor units, cents, UTC, epoch`);
const LISTED_VALUES = /`[^`]+`[^`]*(?:[,;]| or) [^`]{0,4}`|\b(?:can|may) be [^\s,]+, [^\s,]+(?:,| or )/i;
const OF_A_LIST = wordSet(
  "possible allowed valid supported accepted permitted available value option include either",
);
const RULE =
  phrases(`must, required?, only, cannot, max(?:imum)?, min(?:imum)?, at (?:most|least), up to, between, defaults?, exclusive,
  deprecated, ignored, set (?:this |it )?to, permanent(?:ly)?, irreversible`);
/** With its link gone, such a sentence leads nowhere. */
const POINTER =
  /^(?:please )?(?:see|refer to|read more|learn more|find out more|for (?:more|further|additional) (?:info|detail))/i;
const POINTER_INSIDE = /^(?:note: )?(?:for|to) [^,]{3,120}, (?:please )?(?:see|refer to|visit) /i;
/** The binding and the result say these, and a model sends no requests. */
const OF_HTTP =
  /^(?:send an? `?[A-Z]{3,7}`? request|the (?:response|result)(?: body)? will (?:be|contain|have) an? (?:JSON|key)|(?:the value|this) (?:of this )?will be (?:set to )?an? (?:JSON )?(?:object|array))/i;
const HOW_TO_CALL = /^To (.{3,200}?),? (?:send|make|issue) an? `?[A-Z]{3,7}`? request\b.*/;

/** The sentences of Markdown or HTML as plain text. A list is one sentence, with what leads up to it. */
export function plainSentences(markup: string): string[] {
  const text = withoutMarkup(markup);
  const sentences: string[] = [];
  let inList = false;
  for (const block of text.split(/\n\s*\n|\n(?= *(?:[-*+•]|\d+\.) )/)) {
    const line = block
      .replace(BULLET, "")
      .replace(/[\s\p{Cc}]+/gu, " ")
      .trim();
    if (line === "") continue;
    const own = line.split(SENTENCE_END);
    const isItem = BULLET.test(block);
    const lead = sentences.at(-1);
    if (isItem && lead !== undefined && (inList || lead.endsWith(":")))
      sentences[sentences.length - 1] = `${lead}${lead.endsWith(":") ? "" : ";"} ${itemOf(own)}`;
    else for (const sentence of isItem ? [itemOf(own)] : own) sentences.push(sentence);
    inList = isItem;
  }
  return sentences
    .filter((sentence) => !POINTER.test(sentence) && !POINTER_INSIDE.test(sentence))
    .map(closed);
}

/** Of a long item that explains a value, only the value. */
function itemOf([first = "", ...others]: string[]): string {
  const value = first.length > ITEM_LENGTH && /^(`[^`]+`|[\w.]+) ?[-:–—] /.exec(first)?.[1];
  return [value || first, ...others.filter((sentence) => VALUES.test(sentence))]
    .join(" ")
    .replace(/[.,;]$/, "");
}

function closed(sentence: string): string {
  return /[.!?。]$/.test(sentence) ? sentence : `${sentence.replace(/[:,;]$/, "")}.`;
}

/** What a model needs to fill a field in: its first sentences, and those that give values, formats or rules. */
export function fieldProse(markup: string, listed: readonly Json[] = []): string {
  const listedWords = new Set(listed.flatMap((value) => wordsOf(asText(value))));
  const onlyRepeats = (sentence: string): boolean =>
    listed.length > 0 &&
    wordsOf(sentence).every((word) => listedWords.has(word) || OF_A_LIST.has(word) || STOP_WORDS.has(word));
  let text = "";
  let isUnbroken = true;
  for (const sentence of plainSentences(markup).filter((one) => !onlyRepeats(one))) {
    const length = text.length + sentence.length;
    // A short first sentence often only names the field, and leaves what to send to the next.
    const isBare = listed.length === 0 && text.length <= BARE_LENGTH;
    isUnbroken &&= text === "" || length <= (isBare ? RULES_LENGTH : FIELD_LENGTH);
    const hasValues = VALUES.test(sentence) || LISTED_VALUES.test(sentence);
    if (isUnbroken || hasValues || (length <= RULES_LENGTH && RULE.test(sentence))) text += ` ${sentence}`;
  }
  return text.trim();
}

export function firstSentence(markup: string): string {
  return plainSentences(markup)[0] ?? "";
}

/** The summary, and as much of the description as is short and says more. */
export function purposeOf(summary: string, description: string): string {
  const told = plainSentences(description)
    .filter((sentence) => !OF_HTTP.test(sentence))
    .map((sentence) => sentence.replace(HOW_TO_CALL, (_, aim: string) => closed(capitalised(aim))));
  const [first = "", ...more] = plainSentences(summary);
  // Where the description starts by saying the same at more length, that alone is kept.
  const sentences =
    told[0] && adds(told[0], first) && !adds(first, told[0]) ? told : [first, ...more, ...told];
  let text = "";
  for (const sentence of sentences) {
    if (text !== "" && !adds(sentence, text)) continue;
    // A bare summary is worth one longer sentence.
    const room = text.length > PURPOSE_LENGTH / 4 ? PURPOSE_LENGTH : 1.5 * PURPOSE_LENGTH;
    if (text !== "" && text.length + sentence.length > room) break;
    text = `${text} ${sentence}`.trim();
  }
  return text;
}

export function capitalised(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

function adds(sentence: string, text: string): boolean {
  const meanings = (prose: string): string[] =>
    wordsOf(prose)
      .filter((word) => !STOP_WORDS.has(word))
      .map((word) => verbOf(word)?.meaning ?? stemOf(word));
  const known = new Set(meanings(text));
  return meanings(sentence).some((meaning) => !known.has(meaning));
}
