import { listOf } from "../../runtime/values/describe.js";

const WORD = /\p{Lu}{2,}s(?!\p{Ll})|\p{Lu}+(?!\p{Ll})|\p{Lu}?\p{Ll}+|\p{Lo}+|\d+/gu;
const LONGEST_QUOTE = 80;
const MOST_NAMED = 6;

/** The words of a name or of a text, in lower case and the singular: `getOrderIDs` is get, order, id. */
export function wordsOf(text: string): string[] {
  return splitWords(text).map(singular);
}

/** In lower case, but otherwise as written. */
export function splitWords(text: string): string[] {
  return (text.match(WORD) ?? []).map((word) => word.toLowerCase());
}

const NOT_PLURAL = /(?:ss|us|is|^(?:ha|wa|it|doe|new|alia|sm|serie|specie))s?$/;
/** Nouns that end in the `e` which other plurals add: movies are not like cities, nor caches like batches. */
const ENDS_IN_E = /(?:(?:mov|cook|calor|self|zomb|rook|smooth|brown|hood|goal)ie|cache|niche)s$/;

/** Takes the `s` off a verb too. */
function singular(word: string): string {
  if (!word.endsWith("s") || word.length < 3 || NOT_PLURAL.test(word)) return word;
  if (ENDS_IN_E.test(word)) return word.slice(0, -1);
  return word.replace(/(?<=..)ies$/, "y").replace(/(?<=x|ch|sh|ss|status|alias|bonus|^bus)es$|s$/, "");
}

/** What the forms of a word share: `refunded` and `refunding` are `refund`. Not always a word itself. */
export function stemOf(word: string): string {
  return word.length > 4 ? word.replace(/(?:ing|ed|e)$/, "").replace(/(.)\1$/, "$1") : word.replace(/e$/, "");
}

export function wordSet(words: string): ReadonlySet<string> {
  return new Set(words.trim().split(/\s+/).map(singular));
}

/** A pattern for any of these words or phrases, which are separated by commas. */
export function anyOf(phrases: string): string {
  return `(?:${phrases.trim().replace(/,\s+/g, "|")})`;
}

/** Finds any of these phrases as whole words, in any letter case. */
export function phrases(list: string): RegExp {
  return new RegExp(`\\b${anyOf(list)}(?!\\w)`, "i");
}

/** Ends at a full stop and at a line break, but not at `e.g.` or `1.5`. */
export function sentencesOf(text: string): string[] {
  return text
    .split(/(?<!\be\.g|\bi\.e|\bmax|\bmin|\bvs|\bex|\bno|\.\.)[.!?](?:\s+|$)|\n/i)
    .map((sentence) => sentence.trim())
    .filter(Boolean);
}

/** The sentence of `text` up to this index. */
export function leadUpTo(text: string, index: number): string {
  return (
    sentencesOf(`${text.slice(Math.max(0, index - 200), index)}\0`)
      .at(-1)
      ?.slice(0, -1) ?? ""
  );
}

/** Makes names and values comparable whatever their case and separators. */
export function fold(text: string): string {
  return text.toLowerCase().replace(/[\s_-]/g, "");
}

export function quote(text: string): string {
  const line = text
    .replace(/\s+/g, " ")
    .replaceAll('"', "'")
    .trim()
    .replace(/(?<=\w)\.$/, "");
  return `"${line.length > LONGEST_QUOTE ? `${line.slice(0, LONGEST_QUOTE - 3)}...` : line}"`;
}

/** The first few names in backticks, and a count of the others. */
export function named(names: readonly string[], conjunction: "and" | "or" = "and"): string {
  const shown = names.slice(0, names.length > MOST_NAMED + 1 ? MOST_NAMED : undefined);
  const others = names.length > shown.length ? [`${names.length - shown.length} more`] : [];
  return listOf([...shown.map((name) => `\`${name}\``), ...others], conjunction);
}

export function groupBy<Item, Key>(items: Iterable<Item>, keyOf: (item: Item) => Key): Map<Key, Item[]> {
  const groups = new Map<Key, Item[]>();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.get(key)?.push(item)) groups.set(key, [item]);
  }
  return groups;
}
