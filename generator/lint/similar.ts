import { FILLER, STOP_WORDS, verbOf } from "../words/vocabulary.js";
import { fold, groupBy, sentencesOf, splitWords, stemOf, wordSet, wordsOf } from "../words/words.js";
import type { Tool } from "./model.js";

/** A tool is compared with the last few tools that share one of its rarest words, so the search is linear. */
const RAREST = 8;
const NEIGHBOURS = 12;
/** A sentence that this many purposes have is boilerplate. */
const BOILERPLATE = 3;
/** In a name, these do not tell a model which of two tools to take. */
const WEAK = wordSet(
  "a an the of for advanced quick fast smart enhanced legacy old alt v basic simple info information detail data",
);

export interface Profile {
  tool: Tool;
  /** What the verb of its name means or, failing that, the verb of its purpose. */
  act?: string;
  /** The other words of its name that tell it apart, in their order. */
  subject: string[];
  /** How many of them are plural. A list is of many things however it is named. */
  plurals: number;
  /** Its purpose's first sentences of its own, and their terms. */
  opening: string[];
  gist: Set<string>;
  /** The names of the fields at its root. */
  inputs: Set<string>;
}

/** The same for verbs that mean the same. */
export function meaningOf(word: string): string {
  return verbOf(word)?.meaning ?? word;
}

/** The words that carry meaning, in a form that can be compared. */
export function termsOf(words: readonly string[]): string[] {
  return words
    .filter((word) => !STOP_WORDS.has(word) && !FILLER.has(word))
    .map((word) => stemOf(meaningOf(word)));
}

/** Whether a text has any of these words in some form: `min` is in "minimum", and `rxiv` in "bioRxiv". */
export function mentions(text: string, words: readonly string[]): boolean {
  const folded = fold(text);
  return words.some((word) => folded.includes(word.slice(0, 4)));
}

/** The share of their members that both have, from 0 to 1. */
export function overlap(a: ReadonlySet<string>, b: ReadonlySet<string>): number {
  const shared = [...a].filter((member) => b.has(member)).length;
  return shared === a.size + b.size ? 1 : shared / (a.size + b.size - shared);
}

function profileOf(tool: Tool, opening: string[]): Profile {
  const { name, words, fields } = tool;
  const said = wordsOf(opening.join(" "));
  // In `issue_delete_label`, the purpose shows which word is the verb.
  const verb =
    words.find((word) => verbOf(word) && meaningOf(word) === meaningOf(said[0] ?? "")) ?? tool.verb;
  const meaning = verbOf(verb ?? said[0])?.meaning;
  // A digit is a version, unless the purpose has it too.
  const tells = (word: string): boolean =>
    word !== verb && !WEAK.has(word) && (!/^\d$/.test(word) || said.includes(word));
  // In `depots_get_label`, what comes before the verb only names a group.
  const own = splitWords(name).slice(verb === words.at(-1) ? 0 : words.indexOf(verb ?? "") + 1);
  const plurals = own.filter((word) => word !== "details" && !words.includes(word)).length;
  return {
    tool,
    // `get_orders` does what `list_orders` does, though `orders_get` may only name its group.
    act: meaning === "get" && plurals > 0 && verb !== words.at(-1) ? "find" : meaning,
    subject: words.filter(tells),
    plurals: verb === "list" ? 1 : plurals,
    opening,
    gist: new Set(termsOf(said)),
    inputs: new Set(fields.filter(({ depth }) => depth === 1).map((field) => fold(field.name))),
  };
}

/** Each tool, with a bounded number of the earlier ones that are most likely to resemble it. */
export function* withNeighbours(tools: readonly Tool[]): Generator<[Profile, Profile[]]> {
  const sentences = tools.map(({ purpose }) => sentencesOf(purpose.text));
  const uses = groupBy(sentences.flat(), (sentence) => sentence);
  const isOwn = (sentence: string): boolean => (uses.get(sentence)?.length ?? 0) < BOILERPLATE;
  const profiles = tools.map((tool, index) => {
    const all = sentences[index] as string[];
    return profileOf(tool, (all.some(isOwn) ? all.filter(isOwn) : all).slice(0, 2));
  });
  const termsIn = ({ subject, gist }: Profile): string[] => [...new Set([...subject, ...gist])];
  const counts = groupBy(profiles.flatMap(termsIn), (term) => term);
  const countOf = (term: string): number => counts.get(term)?.length ?? 0;
  const holders = new Map<string, Profile[]>();
  for (const profile of profiles) {
    const shared = termsIn(profile).filter((term) => countOf(term) > 1);
    const keys = [
      `=${profile.tool.purpose.text}`,
      `=${profile.act} ${profile.subject}`,
      ...shared.sort((a, b) => countOf(a) - countOf(b)).slice(0, RAREST),
    ];
    yield [profile, [...new Set(keys.flatMap((key) => holders.get(key)?.slice(-NEIGHBOURS) ?? []))]];
    for (const key of keys) if (!holders.get(key)?.push(profile)) holders.set(key, [profile]);
  }
}
