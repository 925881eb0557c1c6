/**
 * Tokens for each kind of piece, fitted once to OpenAI's o200k_base tokenizer on real tool definitions.
 * bench/lint-tokens.ts measures the error.
 */
const WEIGHTS = {
  word: 1,
  /** For each letter of a word past `SHORT_WORD`. */
  letter: 0.07,
  /** For up to three. */
  digits: 1.35,
  signs: 0.8,
  /** For each sign of a run but the first. */
  sign: 0.13,
  ideograph: 0.65,
  accented: 1.6,
  /** Cyrillic, Greek, Arabic, Devanagari and the like. */
  otherLetter: 0.3,
};
const SHORT_WORD = 8;
const PIECE = /([A-Z]?[a-z]+|[A-Z]+)|(\d{1,3})|([!-/:-@[-`{-~]+)|[^\0-\x7f]/g;

/** An offline estimate of the tokens in a text, such as the JSON of a tool's definition. */
export function estimateTokens(text: string): number {
  let tokens = 0;
  for (const [piece, word, digits, signs] of text.matchAll(PIECE)) {
    if (word) tokens += WEIGHTS.word + WEIGHTS.letter * Math.max(0, word.length - SHORT_WORD);
    else if (digits) tokens += WEIGHTS.digits;
    else if (signs) tokens += WEIGHTS.signs + WEIGHTS.sign * (signs.length - 1);
    else if (piece >= "\u2e80") tokens += WEIGHTS.ideograph;
    else tokens += piece >= "\u0370" && piece < "\u1e00" ? WEIGHTS.otherLetter : WEIGHTS.accented;
  }
  return Math.round(tokens);
}
