import MiniSearch from "minisearch";
import { stemmer } from "stemmer";
import { fieldText, type ToolDocument } from "./documents.js";
import { isStopWord, wordsOf } from "./words.js";

const MAX_QUERY_LENGTH = 4000;
const MAX_QUERY_TERMS = 128;
/** Where there is no stemmer for a script, a word's first letters stand for it. */
const STEM_LENGTH = 5;
const NAME = /[\p{L}\p{N}_]+(?:[.-]+[\p{L}\p{N}_]+)*/gu;
const COMPOUND_NAME = /[_.-]|[a-z][A-Z]/;

/** The names of the tools for a query. */
export interface Ranking {
  /** Best first. */
  names: string[];
  /** How many of the first ones the query spells out. */
  named: number;
  /** Whether the query has nothing but those names. */
  isLookup: boolean;
}

export type Ranker = (query: string) => Ranking;

/** Indexes the tools, in steps between which other requests are served. */
export async function createRanker(documents: readonly ToolDocument[]): Promise<Ranker> {
  const stems = new Map<string, string>();
  const termsOf = (text: string): string[] =>
    keywordsOf(text).map((word) => {
      if (!stems.has(word)) stems.set(word, stemOf(word));
      return stems.get(word) as string;
    });
  const index = new MiniSearch<ToolDocument>({
    idField: "name",
    // What a tool says of itself counts twice: as part of the whole, and apart from its fields, which can be many.
    fields: ["head", "whole"],
    extractField: ({ name, tags, prose, schema }, field) =>
      field === "name" ? name : [name, ...tags, prose, field === "whole" ? fieldText(schema) : ""].join("\n"),
    tokenize: termsOf,
    processTerm: (term) => term,
  });
  await index.addAllAsync(documents, { chunkSize: 100 });
  const vocabulary = new Set(stems.values());
  const namesIn = nameFinder(documents);

  return (whole) => {
    const query = whole.slice(0, MAX_QUERY_LENGTH);
    const terms = [...new Set(keywordsOf(query).map(stemOf))].slice(0, MAX_QUERY_TERMS);
    const results = index.search(query, {
      tokenize: () => terms,
      bm25: { k: 1.2, b: 0.75, d: 0 },
      prefix: (term) => /^\D{4}/.test(term),
      fuzzy: (term) => /^\D{5}/.test(term) && !vocabulary.has(term) && 0.2,
      maxFuzzy: 2,
      weights: { prefix: 0.4, fuzzy: 0.3 },
    });
    // MiniSearch multiplies by the number of terms that match, which favours long definitions.
    const ranked = results
      .map(({ id, score, queryTerms }) => ({ name: id as string, score: score / queryTerms.length }))
      .sort((a, b) => b.score - a.score);
    const { named, isLookup } = namesIn(query);
    return {
      names: [...new Set([...named, ...ranked.map(({ name }) => name)])],
      named: named.size,
      isLookup,
    };
  };
}

function keywordsOf(text: string): string[] {
  return wordsOf(text).filter((word) => !isStopWord(word));
}

function stemOf(word: string): string {
  return /^\w/.test(word) ? stemmer(word) : [...word].slice(0, STEM_LENGTH).join("");
}

/** Finds the tools that a query names, in any letter case and with any separators. */
function nameFinder(
  documents: readonly ToolDocument[],
): (query: string) => { named: Set<string>; isLookup: boolean } {
  const fold = (name: string): string => name.toLowerCase().replace(/[_.-]/g, "");
  // Later entries win, so a name as it is listed never finds another tool.
  const names = new Map([
    ...documents.map(({ name, tool }) => [fold(tool), name] as const),
    ...documents.map(({ name }) => [fold(name), name] as const),
    ...documents.map(({ name, tool }) => [tool, name] as const),
    ...documents.map(({ name }) => [name, name] as const),
  ]);
  const find = (word: string): string | undefined => names.get(word) ?? names.get(fold(word));
  return (query) => {
    const exact = names.get(query.trim());
    if (exact) return { named: new Set([exact]), isLookup: true };
    const words: string[] = query.match(NAME) ?? [];
    // In a sentence, a plain word such as `search` is no name.
    const spelt = words.length === 1 ? words : words.filter((word) => COMPOUND_NAME.test(word));
    const named = spelt.flatMap((word) => find(word) ?? []);
    return { named: new Set(named), isLookup: named.length > 0 && named.length === words.length };
  };
}
