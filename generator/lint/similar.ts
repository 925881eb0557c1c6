import { FILLER, STOP_WORDS, verbOf } from "../words/vocabulary.js";
import { fold, groupBy, sentencesOf, stemOf, wordSet, wordsOf } from "../words/words.js";
import type { Tool } from "./model.js";

/** A tool is compared with the last few tools that share one of its rarest words, so the search is linear. */
const RAREST = 8;
const NEIGHBOURS = 12;
const WEIGHTS = { name: 3, purpose: 1, field: 1 };
/** A sentence that this many purposes have is boilerplate. */
const BOILERPLATE = 3;

/** The first of each group stands for the others. */
const SYNONYMS = new Map(
  `order purchase, ticket case, customer client buyer shopper, document doc, directory folder dir, voucher coupon,
  shipping delivery, repository repo, image picture photo, message msg, status state, payment transaction,
  user member, event meeting appointment, task todo, note memo, email mail, log history`
    .split(/,\s+/)
    .flatMap((group) => group.split(" ").map((word) => [word, group.split(" ")[0] as string] as const)),
);
/** In a name, these do not tell a model which of two tools to take. */
const WEAK = wordSet(
  "advanced quick fast smart enhanced extended legacy old alt other plus pro record entry",
);
/** Verbs that stand for another at the start of a name or purpose. */
const LOOSE = new Map(
  Object.entries({
    create: "open file log issue start new report trigger launch queue kick",
    grant: "give offer award",
    get: "check",
    verify: "verify confirm authenticate validate",
    cancel: "stop call",
  }).flatMap(([meaning, words]) => words.split(" ").map((word) => [word, meaning] as const)),
);

export interface Profile {
  tool: Tool;
  /** What the verb of its name means, and that of its purpose. */
  verb?: string;
  purposeVerb?: string;
  /** The words of its name, apart from the verb. */
  subject: string[];
  /** Of its name, the opening of its purpose and its required fields. */
  words: Set<string>;
  /** Whether its name is of many things. */
  many: boolean;
  required: string[];
  /** Weighted by rarity, and scaled to length 1. */
  terms: Map<string, number>;
}

export function termsOf(words: readonly string[]): string[] {
  return words
    .filter((word) => !STOP_WORDS.has(word) && !FILLER.has(word))
    .map((word) => stemOf(SYNONYMS.get(word) ?? verbOf(word)?.meaning ?? word));
}

/** The verb among these words, and what it means. In `issue_refund`, it is `refund`. */
function actOf(words: readonly string[]): { words: string[]; meaning?: string } {
  const [first = "", second = ""] = words.filter((word) => !STOP_WORDS.has(word));
  const isLight = ["issue", "make", "create", "process", "send", "give"].includes(first);
  if (isLight && verbOf(second)?.writes) return { words: [first, second], meaning: verbOf(second)?.meaning };
  const verb = LOOSE.has(first) ? first : words.find((word) => verbOf(word));
  return verb ? { words: [verb], meaning: LOOSE.get(verb) ?? verbOf(verb)?.meaning } : { words: [] };
}

function profileOf(tool: Tool, sentences: string[]): Profile {
  const opening = wordsOf(sentences.slice(0, 2).join(" "));
  const act = actOf(tool.words);
  const subject = termsOf(
    tool.words.filter((word) => !act.words.includes(word) && !WEAK.has(word) && !/^\d$/.test(word)),
  );
  const roots = tool.fields.filter(({ depth }) => depth === 1);
  const required = roots.filter((field) => field.required);
  const terms = new Map<string, number>();
  const add = (list: string[], weight: number): void => {
    for (const term of new Set(list)) terms.set(term, (terms.get(term) ?? 0) + weight);
  };
  add(subject, WEIGHTS.name);
  add(termsOf(opening), WEIGHTS.purpose);
  add(
    roots.map((field) => `.${fold(field.name)}`),
    WEIGHTS.field,
  );
  return {
    tool,
    verb: act.meaning,
    purposeVerb: actOf(opening.slice(0, 3)).meaning,
    subject,
    words: new Set([...subject, ...termsOf([...opening, ...required.flatMap((field) => field.words)])]),
    many: /(?:[^su]s|all)(?:$|[_A-Z-])/.test(tool.name.replace(/details/i, "")),
    required: required.map((field) => fold(field.name)),
    terms,
  };
}

/** Answers how many tools have each term. */
function weigh(profiles: Profile[]): Map<string, number> {
  const counts = new Map<string, number>();
  for (const { terms } of profiles)
    for (const term of terms.keys()) counts.set(term, (counts.get(term) ?? 0) + 1);
  for (const { terms } of profiles) {
    let squares = 0;
    for (const [term, weight] of terms) {
      const weighed = weight * Math.log(2 + profiles.length / (counts.get(term) as number));
      terms.set(term, weighed);
      squares += weighed ** 2;
    }
    for (const [term, weight] of terms) terms.set(term, weight / Math.sqrt(squares));
  }
  return counts;
}

/** From 0 to 1. */
export function likeness(a: Profile, b: Profile): number {
  let sum = 0;
  for (const [term, weight] of a.terms) sum += weight * (b.terms.get(term) ?? 0);
  return sum;
}

/** Each tool, with a bounded number of the earlier ones that are most likely to resemble it. */
export function* withNeighbours(tools: readonly Tool[]): Generator<[Profile, Profile[]]> {
  const sentences = tools.map(({ purpose }) => sentencesOf(purpose.text));
  const uses = groupBy(sentences.flat(), (sentence) => sentence);
  const isOwn = (sentence: string): boolean => (uses.get(sentence)?.length ?? 0) < BOILERPLATE;
  const profiles = tools.map((tool, index) => {
    const all = sentences[index] as string[];
    return profileOf(tool, all.some(isOwn) ? all.filter(isOwn) : all);
  });
  const counts = weigh(profiles);
  const holders = new Map<string, Profile[]>();
  for (const profile of profiles) {
    const shared = [...profile.terms].filter(([term]) => (counts.get(term) as number) > 1);
    const rarest = shared.sort((a, b) => b[1] - a[1]).slice(0, RAREST);
    const keys = [
      `=${profile.tool.purpose.text}`,
      `=${profile.verb} ${profile.subject.toSorted()}`,
      ...rarest.map(([term]) => term),
    ];
    yield [profile, [...new Set(keys.flatMap((key) => holders.get(key)?.slice(-NEIGHBOURS) ?? []))]];
    for (const key of keys) if (!holders.get(key)?.push(profile)) holders.set(key, [profile]);
  }
}
