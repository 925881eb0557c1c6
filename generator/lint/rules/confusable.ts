import { listOf } from "../../../runtime/values/describe.js";
import { NEGATION } from "../../words/vocabulary.js";
import { quote, sentencesOf, wordSet, wordsOf } from "../../words/words.js";
import type { Tool, ToolSet } from "../model.js";
import { type Hit, onceFor, type Rule } from "../rule.js";
import { likeness, type Profile, termsOf, withNeighbours } from "../similar.js";

/** The likeness that a pair needs, by how its names relate. */
const NEEDED = { sameSubject: 0.4, coveredSubject: 0.5, otherWords: 0.3, sameRareAct: 0.1 };
const SPECIFIC = new Set(["refund", "cancel", "pay", "buy", "book", "grant", "verify"]);

function hasSamePurpose(a: Profile, b: Profile): boolean {
  return a.tool.purpose.text !== "" && a.tool.purpose.text === b.tool.purpose.text;
}

/** What two tools have in common. */
interface Pair {
  /** The verb that both names, or both purposes, have. */
  deed?: string;
  sameVerb: boolean;
  sameInput: boolean;
  /** One requires all that the other does, which includes the id of a record. */
  sameKey: boolean;
  /** How many of the two have every word of the other's subject. */
  covering: number;
  /** Neither requires the id of a record. */
  keyless: boolean;
}

function pairOf(a: Profile, b: Profile): Pair {
  const [few = [], more = []] = [a.required, b.required].sort((x, y) => x.length - y.length);
  const isWithin = few.every((name) => more.includes(name));
  const sameInput = isWithin && few.length === more.length;
  const isKey = (name: string): boolean => /(?:id|number)$/.test(name);
  const verb = a.verb ?? a.purposeVerb;
  const sameVerb = verb !== undefined && verb === (b.verb ?? b.purposeVerb);
  const covers = (one: Profile, other: Profile): number =>
    Number(other.subject.every((word) => one.words.has(word)));
  return {
    deed: sameVerb ? verb : a.purposeVerb === b.purposeVerb ? a.purposeVerb : undefined,
    sameVerb,
    sameInput,
    sameKey: few.length > 0 && (sameInput || (isWithin && few.some(isKey))),
    covering: covers(a, b) + covers(b, a),
    keyless: ![...few, ...more].some(isKey),
  };
}

/** A list and a search differ in what they take; a `find` of one thing by its id is a `get`. */
function doTheSame(a: Profile, b: Profile, { deed, sameVerb, sameInput, sameKey }: Pair): boolean {
  if (a.many !== b.many) return sameKey && sameVerb;
  if (sameVerb) return deed !== "find" || sameInput;
  const isLookup = ({ verb, purposeVerb, tool }: Profile): boolean =>
    ["get", "find"].includes(verb ?? purposeVerb ?? "") && tool.verb !== "query";
  return (sameInput || sameKey) && (deed !== undefined || (isLookup(a) && isLookup(b)));
}

/** "Plain text, no HTML" has the other's word only to set itself apart. */
function denies({ tool }: Profile): boolean {
  return NEGATION.test(sentencesOf(tool.purpose.english)[0]?.split(/ (?:that|which) /)[0] ?? "");
}

/** Beside a verb of like meaning, each of these names another act: `describe` is not `get`, nor `list` `search`. */
const OWN_ACTS = wordSet(
  "describe inspect load pull list browse set patch drop purge register insert submit",
);

/** A list's callers know its names, so a word that narrows one, a plural or a verb of its own is enough. */
function areNamedApart(a: Profile, b: Profile, common: number): boolean {
  const verbs = [a.tool.verb, b.tool.verb];
  const [fewer, more] = [a.subject.length, b.subject.length].sort((x, y) => x - y);
  return (
    (common > 0 && common === fewer && common !== more) ||
    a.many !== b.many ||
    a.required.length !== b.required.length ||
    (verbs[0] === verbs[1] ? !a.verb && !b.verb : verbs.some((verb) => OWN_ACTS.has(verb ?? "")))
  );
}

/** How alike two tools must be for a model to confuse them, or undefined if something tells them apart. */
function neededFor(a: Profile, b: Profile): number | undefined {
  if (!a.tool.english || !b.tool.english || a.tool.writes !== b.tool.writes) return undefined;
  const pair = pairOf(a, b);
  const { deed = "", sameVerb, sameInput, sameKey, covering, keyless } = pair;
  const common = a.subject.filter((word) => b.subject.includes(word)).length;
  if (areNamedApart(a, b, common)) return undefined;
  if (common > 0 && common === a.subject.length && common === b.subject.length)
    return doTheSame(a, b, pair) ? NEEDED.sameSubject : undefined;
  if (!deed || covering === 0 || denies(a) || denies(b)) return undefined;
  const createsAnew = deed === "create" && keyless;
  if (common > 0) {
    const isSameJob =
      sameVerb && covering === 2 && (sameInput || createsAnew) && (a.many === b.many || sameKey);
    return isSameJob ? NEEDED.coveredSubject : undefined;
  }
  // Two ways to refund or to cancel one record are alike whatever else they say.
  if (sameKey && a.tool.writes && SPECIFIC.has(deed)) return NEEDED.sameRareAct;
  return sameKey && sameInput && (covering === 2 || createsAnew) ? NEEDED.otherWords : undefined;
}

function score(a: Profile, b: Profile): number {
  if (hasSamePurpose(a, b)) return 2;
  const needed = neededFor(a, b);
  const alike = needed === undefined ? 0 : likeness(a, b);
  return alike >= (needed ?? 0) ? alike : 0;
}

function pointsTo({ contract, guidance }: Tool, other: Tool): boolean {
  if (contract.notFor.some(({ use }) => use === other.name)) return true;
  const names = (text: string): string[] => text.match(/[\w-]+/g) ?? [];
  // A client may put the server's name before a tool's, so authors leave it out.
  const isIt = (name: string): boolean =>
    name === other.name || (/[_-]/.test(name) && other.name.endsWith(name));
  return guidance.some(({ text }) =>
    /[_A-Z-]/.test(other.name) ? names(text).some(isIt) : text.includes(`\`${other.name}\``),
  );
}

function hitFor(later: Profile, earlier: Profile): Hit {
  const { tool } = later;
  const isNew = (word: string, index: number, all: string[]): boolean =>
    all.findIndex((other) => `${wordsOf(other)}` === `${wordsOf(word)}`) === index;
  const shared = [
    ...new Set(`${tool.words.join(" ")} ${tool.purpose.text.slice(0, 300)}`.toLowerCase().match(/\p{L}+/gu)),
  ]
    .filter((word) => termsOf(wordsOf(word)).some((term) => later.terms.has(term) && earlier.terms.has(term)))
    .filter(isNew)
    .slice(0, 5);
  const why = hasSamePurpose(later, earlier)
    ? `both are described as ${quote(tool.purpose.text)}`
    : `they share ${listOf([...shared.map(quote), ...(later.required.length > 0 && pairOf(later, earlier).sameInput ? ["their required fields"] : [])], "and")}`;
  const other = earlier.tool.name;
  return {
    tool,
    other: earlier.tool,
    at: tool.places.key("name"),
    message: `A model could confuse \`${tool.name}\` with \`${other}\`: ${why}, and neither points to the other.`,
    remedy: `Say when to use \`${other}\` instead, or merge the two.`,
  };
}

const confusablePairs = onceFor(({ tools }: ToolSet) =>
  Array.from(withNeighbours(tools), ([profile, candidates]) => {
    const match = candidates
      .map((other) => ({ other, alike: score(profile, other) }))
      .filter(({ alike }) => alike > 0)
      .sort((a, b) => b.alike - a.alike)
      .find(({ other }) => !pointsTo(profile.tool, other.tool) && !pointsTo(other.tool, profile.tool));
    return match ? hitFor(profile, match.other) : [];
  }).flat(),
);

export const confusableTools: Rule = {
  name: "confusable-tools",
  reason: `Between two tools that sound alike, a model picks at random unless one says when to take the other.
    Names, purposes and fields are compared, each word weighted by how rare it is in the set.`,
  wrong: `
    name: get_order
    purpose: Read an order with its items and payments.
    ---
    name: fetch_order_details
    purpose: Retrieve the items and payments of an order.`,
  right: `
    name: get_order
    purpose: Read an order with its items and payments.
    notFor:
      - { case: An order that is older than a year., use: fetch_order_details }
    ---
    name: fetch_order_details
    purpose: Retrieve the items and payments of an order.`,
  check: confusablePairs,
};
