import { listOf } from "../../../runtime/values/describe.js";
import type { Tool } from "../model.js";
import type { Hit, Rule } from "../rule.js";
import { likeness, type Profile, termsOf, withNeighbours } from "../similar.js";
import { NEGATION } from "../text/vocabulary.js";
import { quote, sentencesOf, wordsOf } from "../text/words.js";

/** The likeness that a pair needs, by how its names relate. */
const NEEDED = { sameSubject: 0.4, coveredSubject: 0.5, otherWords: 0.3, sameRareAct: 0.1 };
const SPECIFIC = new Set(["refund", "cancel", "pay", "buy", "book", "grant", "verify"]);

function hasSamePurpose(a: Profile, b: Profile): boolean {
  return a.tool.purpose.text !== "" && a.tool.purpose.text === b.tool.purpose.text;
}

/** How alike two tools must be for a model to confuse them, or undefined if something tells them apart. */
function neededFor(a: Profile, b: Profile): number | undefined {
  if (!a.tool.english || !b.tool.english || a.tool.writes !== b.tool.writes) return undefined;
  const sameInput = a.required === b.required;
  const [few, more] = [a, b]
    .map(({ required }) => required.split(","))
    .sort((x, y) => x.length - y.length) as [string[], string[]];
  const sameKey =
    a.required !== "" &&
    (sameInput || (few.some((name) => name.endsWith("id")) && few.every((name) => more.includes(name))));
  const [first, second] = [a.verb ?? a.purposeVerb, b.verb ?? b.purposeVerb];
  const sameVerb = first !== undefined && first === second;
  const sameAct = a.purposeVerb !== undefined && a.purposeVerb === b.purposeVerb;
  const common = a.subject.filter((word) => b.subject.includes(word)).length;
  const covers = (one: Profile, other: Profile): boolean =>
    other.subject.every((word) => one.words.has(word));

  if (common > 0 && common === a.subject.length && common === b.subject.length) {
    if (a.many !== b.many) return sameKey && sameVerb ? NEEDED.sameSubject : undefined;
    // A list and a search differ in what they take; a `find` of one thing by its id is a `get`.
    const areReads = [first, second].every((verb) => verb === "get" || verb === "find");
    const isAlike = sameVerb
      ? first !== "find" || sameInput
      : (sameInput || sameKey) &&
        (sameAct || (areReads && a.tool.verb !== "query" && b.tool.verb !== "query"));
    return isAlike ? NEEDED.sameSubject : undefined;
  }
  // "Plain text, no HTML" has the other's word only to set itself apart.
  if (
    [a, b].some(({ tool }) =>
      NEGATION.test(sentencesOf(tool.purpose.english)[0]?.split(/ (?:that|which) /)[0] ?? ""),
    )
  )
    return undefined;
  if (common > 0) {
    const isWithin = common === Math.min(a.subject.length, b.subject.length);
    const isSameJob =
      sameVerb &&
      covers(a, b) &&
      covers(b, a) &&
      (sameInput || (a.tool.writes && isWithin && !/id\b|number/.test(`${a.required},${b.required}`)));
    return isSameJob && (a.many === b.many || sameKey) ? NEEDED.coveredSubject : undefined;
  }
  if (!sameKey) return undefined;
  // Two ways to refund or to cancel one record are alike whatever else they say.
  if (sameVerb && a.tool.writes && SPECIFIC.has(first) && (covers(a, b) || covers(b, a)))
    return NEEDED.sameRareAct;
  const sameDeed = sameVerb || sameAct || first === b.purposeVerb || second === a.purposeVerb;
  return sameDeed && first && second && (covers(a, b) || covers(b, a)) ? NEEDED.otherWords : undefined;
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
  return /[_A-Z-]/.test(other.name) && guidance.some(({ text }) => names(text).some(isIt));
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
    : `they share ${listOf([...shared.map(quote), ...(later.required && later.required === earlier.required ? ["their required fields"] : [])], "and")}`;
  const other = earlier.tool.name;
  return {
    tool,
    other: earlier.tool,
    at: tool.places.key("name"),
    message: `A model could confuse \`${tool.name}\` with \`${other}\`: ${why}, and neither points to the other.`,
    remedy: tool.listed
      ? `Say in the description when to use \`${other}\` instead, or merge the two.`
      : `Add \`{ case: ..., use: ${other} }\` to \`notFor\`, or merge the two.`,
  };
}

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
  check({ tools }) {
    return Array.from(withNeighbours(tools), ([profile, candidates]) => {
      const match = candidates
        .map((other) => ({ other, alike: score(profile, other) }))
        .filter(({ alike }) => alike > 0)
        .sort((a, b) => b.alike - a.alike)
        .find(({ other }) => !pointsTo(profile.tool, other.tool) && !pointsTo(other.tool, profile.tool));
      return match ? hitFor(profile, match.other) : [];
    }).flat();
  },
};
