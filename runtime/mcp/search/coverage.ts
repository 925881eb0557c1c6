import type { ToolDocument } from "./documents.js";
import { isStopWord, wordsOf } from "./words.js";

const MAX_TOPICS_LENGTH = 400;
/** Words that names have in any field of work. */
const GENERIC = /^(?:add|all|api|create|delete|find|get|list|patch|post|put|remove|search|set|update)$/;

/** A sentence on what the tools are about: their commonest tags, or for tools without any, words of their names. */
export function coverageOf(documents: readonly ToolDocument[]): string {
  const holders = new Map<string, ToolDocument[]>();
  for (const document of documents) {
    for (const topic of new Set(document.tags.length > 0 ? document.tags : nameWords(document.tool)))
      if (!holders.get(topic)?.push(document)) holders.set(topic, [document]);
  }
  const topics: string[] = [];
  const covered = new Set<ToolDocument>();
  let room = MAX_TOPICS_LENGTH;
  for (const [topic, held] of [...holders].sort(([, a], [, b]) => b.length - a.length)) {
    // A word that mostly comes with an earlier one would take the room of another subject.
    const fresh = held.filter((document) => !covered.has(document));
    if (fresh.length * 2 < held.length || topic.length > room) continue;
    topics.push(topic);
    room -= topic.length + 2;
    for (const document of fresh) covered.add(document);
  }
  const count = documents.length === 1 ? "There is 1 tool" : `There are ${documents.length} tools`;
  if (topics.length === 0) return `${count}.`;
  return `${count}, for: ${topics.join(", ")}${covered.size < documents.length ? ", and more" : ""}.`;
}

function nameWords(name: string): string[] {
  return wordsOf(name).filter((word) => /^\D{3}/.test(word) && !isStopWord(word) && !GENERIC.test(word));
}
