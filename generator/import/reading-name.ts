import { ALSO_NOUNS, STOP_WORDS, verbOf } from "../words/vocabulary.js";
import { splitWords, wordSet } from "../words/words.js";

// A write that is taken for a read loses its protection against repeats, so these lists are narrower than
// lint's: `return_item`, `resolve_ticket` and `pull_image` all write.
const READING_VERBS = wordSet("get fetch retrieve describe find search lookup inspect show enumerate");
const READING_VERBS_OR_NOUNS = wordSet("list read view query count check preview browse poll");

/** Verbs that act, beyond those that lint is sure of. */
const ACTING_VERBS = wordSet(`
  add set mark move clear make put run exec execute start stop trigger toggle copy clone duplicate share
  apply pin unpin import`);
const CONJUNCTIONS = wordSet("and or then");
/** `check_in` and `check_out` write. */
const PARTICLES = wordSet("in out off");
/** What sets a namespace apart more firmly than the separator of words does. */
const NAMESPACE = /^.*(?:__|[./:])/;

/** Whether a tool's name starts with a reading verb, after any prefix such as a server's, and names no other act. */
export function nameReads(name: string): boolean {
  const words = splitWords(name);
  const index = words.findIndex(isReading);
  const verb = words[index];
  if (verb === undefined) return false;
  const [prefix, rest] = [words.slice(0, index), words.slice(index + 1)];
  if (prefix.some((word) => verbOf(word)?.writes || ACTING_VERBS.has(word) || CONJUNCTIONS.has(word)))
    return false;
  if (joinsAnotherAct(rest)) return false;
  if (READING_VERBS.has(verb)) return true;

  // The word may be the object instead, as in `list_add_item` and `shuffle_list`.
  const [next] = rest;
  if (rest.some(isActing) || (verb === "check" && PARTICLES.has(next ?? ""))) return false;
  const isFirst = index === 0 || index === splitWords(NAMESPACE.exec(name)?.[0] ?? "").length;
  return isFirst || (next !== undefined && !STOP_WORDS.has(next));
}

/** True of `get_or_create_user` and `find_text_and_replace`, but not of `get_terms_and_conditions`. */
function joinsAnotherAct(rest: readonly string[]): boolean {
  return rest.some((word, index) => {
    const next = rest[index + 1];
    if (!CONJUNCTIONS.has(word) || next === undefined || isReading(next)) return false;
    return index === 0 || word === "then" || verbOf(next)?.writes === true || isActing(next);
  });
}

function isReading(word: string): boolean {
  return READING_VERBS.has(word) || READING_VERBS_OR_NOUNS.has(word);
}

function isActing(word: string): boolean {
  return ACTING_VERBS.has(word) || (verbOf(word)?.writes === true && !ALSO_NOUNS.has(word));
}
