import type { ToolDocument } from "./documents.js";
import { isStopWord, wordsOf } from "./words.js";

const MAX_TOPICS_LENGTH = 400;
/** Words that names have in any field of work. */
const GENERIC = /^(?:add|all|api|create|delete|find|get|list|patch|post|put|remove|search|set|update)$/;
/** What a singular and its plural differ in. */
const ENDING = /(?:ies|e?s|e|y)$/;

interface Topic {
  word: string;
  holders: Set<ToolDocument>;
}

/** A sentence on what the tools are about: their commonest tags, or for tools without any, words of their names. */
export function coverageOf(documents: readonly ToolDocument[]): string {
  const topics = topicsOf(documents);
  const shown: string[] = [];
  let room = MAX_TOPICS_LENGTH;
  for (const { word } of topics) {
    if (word.length > room) continue;
    shown.push(word);
    room -= word.length + 2;
  }
  const count = documents.length === 1 ? "There is 1 tool" : `There are ${documents.length} tools`;
  if (shown.length === 0) return `${count}.`;
  return `${count}, for: ${shown.join(", ")}${shown.length < topics.length ? ", and more" : ""}.`;
}

/** The commonest first, but one that mostly comes with an earlier one goes after those of other subjects. */
function topicsOf(documents: readonly ToolDocument[]): Topic[] {
  const topics = new Map<string, Topic>();
  for (const document of documents) {
    for (const word of document.tags.length > 0 ? document.tags : nameWords(document.tool)) {
      const key = word.replace(ENDING, "");
      if (!topics.get(key)?.holders.add(document)) topics.set(key, { word, holders: new Set([document]) });
    }
  }
  const covered = new Set<ToolDocument>();
  const common = [...topics.values()].sort((a, b) => b.holders.size - a.holders.size);
  const subjects = common.filter(({ holders }) => {
    const fresh = [...holders].filter((document) => !covered.has(document));
    if (fresh.length * 2 < holders.size) return false;
    for (const document of fresh) covered.add(document);
    return true;
  });
  return [...new Set([...subjects, ...common])];
}

function nameWords(name: string): string[] {
  return wordsOf(name).filter((word) => /^\D{3}/.test(word) && !isStopWord(word) && !GENERIC.test(word));
}
