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

type Kind = "lower" | "upper" | "digit" | "sign" | "space" | "other";

function kindOf(code: number): Kind {
  if (code >= 0x61 && code <= 0x7a) return "lower";
  if (code >= 0x41 && code <= 0x5a) return "upper";
  if (code >= 0x30 && code <= 0x39) return "digit";
  if (code <= 0x20) return "space";
  return code < 0x80 ? "sign" : "other";
}

function weightOf(code: number): number {
  if (code >= 0x2e80) return WEIGHTS.ideograph;
  return code >= 0x370 && code < 0x1e00 ? WEIGHTS.otherLetter : WEIGHTS.accented;
}

/** An offline estimate of the tokens in a text, such as the JSON of a tool's definition. */
export function estimateTokens(text: string): number {
  let tokens = 0;
  let previous: Kind = "space";
  let length = 0;
  for (let index = 0; index < text.length; index++) {
    const code = text.charCodeAt(index);
    const kind = kindOf(code);
    length = kind === previous || (kind === "lower" && previous === "upper") ? length + 1 : 1;
    previous = kind;
    if (kind === "other") tokens += weightOf(code);
    else if (kind === "digit") tokens += length % 3 === 1 ? WEIGHTS.digits : 0;
    else if (kind === "sign") tokens += length === 1 ? WEIGHTS.signs : WEIGHTS.sign;
    else if (kind === "space") continue;
    else if (length === 1) tokens += WEIGHTS.word;
    else if (length > SHORT_WORD) tokens += WEIGHTS.letter;
  }
  return Math.round(tokens);
}
