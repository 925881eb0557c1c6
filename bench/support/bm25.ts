import type { ListedTool } from "./corpus.js";

const K1 = 1.2;
const B = 0.75;

/** Runs of letters and digits in lower case, parted at camelCase too. */
export function plainTokens(text: string): string[] {
  const parted = text.replace(/(?<=\p{Ll})(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll})/gu, " ");
  return parted.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];
}

/**
 * Okapi BM25 with Lucene's IDF. A tool is one document: its name and description, and the name, description and
 * enum values of each parameter, at any depth. The result gives the names that match a query, best first.
 */
export function bm25(tools: ListedTool[], tokensOf = plainTokens): (query: string) => string[] {
  const documents = tools.map(({ name, description, inputSchema }) => {
    const tokens = tokensOf([name, description, ...textsOf(inputSchema)].join(" "));
    return { name, length: tokens.length, counts: countsOf(tokens) };
  });
  const holders = countsOf(documents.flatMap(({ counts }) => [...counts.keys()]));
  const meanLength = documents.reduce((sum, { length }) => sum + length, 0) / documents.length;
  const weight = (token: string, { counts, length }: (typeof documents)[number]): number => {
    const [count, held] = [counts.get(token) ?? 0, holders.get(token) ?? 0];
    const idf = Math.log(1 + (documents.length - held + 0.5) / (held + 0.5));
    return (idf * count * (K1 + 1)) / (count + K1 * (1 - B + (B * length) / meanLength));
  };
  return (query) => {
    const tokens = tokensOf(query);
    return documents
      .map((entry) => ({ ...entry, score: tokens.reduce((sum, token) => sum + weight(token, entry), 0) }))
      .filter(({ score }) => score > 0)
      .sort((a, b) => b.score - a.score)
      .map(({ name }) => name);
  };
}

function textsOf(schema: unknown): unknown[] {
  if (!schema) return [];
  const { description = "", enum: values = [], properties = {}, items } = Object(schema);
  const fields = Object.entries(properties).flatMap(([name, field]) => [name, ...textsOf(field)]);
  return [description, ...values, ...fields, ...textsOf(items)];
}

function countsOf(tokens: string[]): Map<string, number> {
  const counts = new Map<string, number>();
  for (const token of tokens) counts.set(token, (counts.get(token) ?? 0) + 1);
  return counts;
}
