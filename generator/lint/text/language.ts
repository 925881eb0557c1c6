import { verbOf } from "../../words/vocabulary.js";

const set = (words: string): Set<string> => new Set(words.split(/\s+/));

/** Common in English, and not in its neighbours: so not `a`, `in`, `is`, `on`, `an` or `as`. */
const ENGLISH = set(`the of to for and with from that this which when whether if by be are or it its all your
  you how what will should must can not only each use used number name`);

/** Common in French, Spanish, Portuguese, Italian, German, Dutch, Indonesian or Nordic, and not in English. */
const OTHER = set(`le la les un une des du de et ou pour dans sur avec est sont au aux par qui que ce cette
  el los las una del y para por con sin es al su se como cuando desde hasta o da dos das um uma em na ao com
  pelo pela seu sua il lo gli di della dei delle che nel sono der die dem den ein eine einen einer eines und
  oder mit von zu zum zur ist im nach nicht wird werden auf aus bis als het een van voor naar niet zijn
  yang dan untuk dari dengan och att ett av og til ve bir ile dla oraz`);

const NON_LATIN = /[^\P{L}\p{sc=Latin}]/gu;
const ACCENTED = /[^\0-\x7f]/;
/** A text this long with no English word in it is in some language that the lists do not know. */
const TELLING_LENGTH = 10;

/** Above 0 for English, below 0 for another language, and 0 where a text is too short to say. */
export function englishness(text: string): number {
  // Quoted values are data, in whatever language.
  const prose = text.replace(/"[^"\n]{0,80}"|`[^`\n]{0,80}`|\B'[^'\n]{0,80}'\B/g, " ");
  const words = prose.match(/(?<![\p{L}\d_./-])\p{L}+(?![\p{L}\d_/-])/gu) ?? [];
  let english = 0;
  let other = (prose.match(NON_LATIN)?.length ?? 0) / 2;
  for (const word of words) {
    const lower = word.toLowerCase();
    if (ENGLISH.has(lower) || verbOf(lower)) english++;
    // Capitals throughout are a code, such as DE.
    else if ((OTHER.has(lower) && word !== word.toUpperCase()) || ACCENTED.test(word)) other++;
  }
  if (english === 0 && words.length >= TELLING_LENGTH) other++;
  return english - other;
}

/** Whether rules that read English may read a text with this score, which stands among others. */
export function isEnglish(score: number, surroundings: boolean): boolean {
  return surroundings ? score >= 0 : score > 1;
}
