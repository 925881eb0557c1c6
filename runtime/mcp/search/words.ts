/** Scripts that put no spaces between words, and Korean, which joins its particles to them. */
const UNSPACED = String.raw`\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{sc=Hangul}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}`;
const UNSPACED_RUN = new RegExp(`([${UNSPACED}]+)`, "u");
/** `getHTTPUrl`, `listIDs` and `S3Bucket` part where a reader would part them. */
const WORD = /(?:\p{Lu}{2,}s(?!\p{Ll})|\p{Lu}+(?!\p{Ll})|\p{Lu}?\p{Ll}+|[\p{L}\p{M}]+)\p{N}*|\p{N}+/gu;
const ACCENTS = /(?<=[\p{sc=Latin}\p{sc=Greek}])\p{M}+/gu;
const NOT_A_LETTER = /[^\p{L}\p{M}]/gu;
const NOT_ASCII = /[^\0-\x7f]/;
/** Longer ones are ids and encoded data. */
const MAX_WORD_LENGTH = 40;

/** English function words, and what an apostrophe leaves behind. */
const STOP_WORDS = new Set(
  `a about am an and any are as at be been being but by can could d did do does for from had has have he her here him
  his how i if in into is it its just ll m may me might must my of on or our please re s shall she should so some such
  t than that the their them then there these they this those to us ve very was we were what when where which while
  who whom whose why will with would you your`.split(/\s+/),
);

/** The words of a name or a text, in lower case and without accents. */
export function wordsOf(text: string): string[] {
  if (!NOT_ASCII.test(text)) return spacedWords(text);
  const plain = text.normalize("NFKD").replace(ACCENTS, "").normalize("NFC");
  return plain.split(UNSPACED_RUN).flatMap((part, index) => (index % 2 ? pairsOf(part) : spacedWords(part)));
}

export function isStopWord(word: string): boolean {
  return STOP_WORDS.has(word);
}

function spacedWords(text: string): string[] {
  const words = text.match(WORD) ?? [];
  return words.filter((word) => word.length <= MAX_WORD_LENGTH).map((word) => word.toLowerCase());
}

/** Each pair of neighbours stands for a word, which needs no dictionary. A Han character can be one by itself. */
function pairsOf(run: string): string[] {
  return run.split(NOT_A_LETTER).flatMap((part) => {
    const letters = [...part];
    const pairs = letters.slice(1).map((letter, index) => letters[index] + letter);
    return letters.length === 1 ? letters : [...pairs, ...(part.match(/\p{sc=Han}/gu) ?? [])];
  });
}
