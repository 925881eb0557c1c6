import { verbOf } from "../../words/vocabulary.js";
import { named, quote, wordsOf } from "../../words/words.js";
import type { Tool } from "../model.js";
import { onceFor, type Rule } from "../rule.js";
import { mentions, overlap, type Profile, termsOf, withNeighbours } from "../similar.js";
import { actsDiffer, hasNoPurpose } from "./names.js";

/** How much of their purposes two tools share, by how their names relate, and how many of their fields. */
const ALIKE = { sameName: 0.4, otherName: 0.7, detail: 0.5, inputs: 0.5 };

/** Verbs that mean nearly the same, but that APIs use side by side in a way that models know. */
const USUAL_PAIRS = ["get list", "list search", "patch update"];

const UNEXPLAINED = "their purposes and fields nearly match, nothing explains";

function ownWords(one: Profile, other: Profile): string[] {
  const times = ({ subject }: Profile, word: string): number => subject.filter((own) => own === word).length;
  return [...new Set(one.subject)].filter((word) => times(one, word) > times(other, word));
}

const fieldProse = onceFor(({ fields }: Tool) => fields.map(({ description }) => description.text).join());

/** Whether a word that only its name has is taken up by a field of its own, or by its purpose and not the other's. */
function standsApart(one: Profile, other: Profile): boolean {
  const fields = [...one.inputs].filter((name) => !other.inputs.has(name));
  const isTwin = differInDetail(one, other);
  const isShared = (word: string): boolean => isTwin && termsOf([word]).some((term) => other.gist.has(term));
  const words = ownWords(one, other);
  const telling = words.filter((word) => !isShared(word));
  const isExplained = (word: string): boolean =>
    mentions(fieldProse(one.tool), [word]) && !mentions(fieldProse(other.tool), [word]);
  return mentions(`${fields}`, words) || mentions(`${one.opening}`, telling) || words.some(isExplained);
}

/** The same fields, and purposes that start alike and then part over a word or two. */
function differInDetail(a: Profile, b: Profile): boolean {
  const [own, theirs] = [a, b].map(({ gist }) => [...gist]) as [string[], string[]];
  const details = [own.filter((term) => !b.gist.has(term)), theirs.filter((term) => !a.gist.has(term))];
  return (
    overlap(a.inputs, b.inputs) === 1 &&
    `${own.slice(0, 2)}` === `${theirs.slice(0, 2)}` &&
    details.every(({ length }) => length <= 2) &&
    overlap(a.gist, b.gist) >= ALIKE.detail
  );
}

/** Whether a call of one needs all that the other does and more, as a `get` needs an id beside its `list`. */
function needsMore(one: Tool, other: Tool): boolean {
  const [own, theirs] = [one, other].map(({ fields }) =>
    fields.filter(({ depth, required }) => depth === 1 && required).map(({ name }) => name),
  ) as [string[], string[]];
  return own.length > theirs.length && theirs.every((name) => own.includes(name));
}

/** Why a model could take one for the other, if it could. */
function likeness(a: Profile, b: Profile): string | undefined {
  const [one, other] = [a.tool, b.tool];
  if (hasNoPurpose(one) || hasNoPurpose(other)) return undefined;
  const [own, theirs] = [ownWords(a, b), ownWords(b, a)];
  const words = [...own, ...theirs];
  const sharedInputs = overlap(a.inputs, b.inputs);
  const areSiblings = own.length > 0 && theirs.length > 0;
  if (one.purpose.text === other.purpose.text) {
    // The verbs tell them apart, and `shared-purpose` reports the text.
    if (actsDiffer(one, other)) return undefined;
    // "Get a hook" is true of both `org_get_hook` and `repo_get_hook`, whose fields show whose it is.
    const isOfBoth = areSiblings && a.act === b.act && sharedInputs < 1 && !mentions(one.purpose.text, words);
    return isOfBoth ? undefined : `both are described as ${quote(one.purpose.text)}`;
  }
  if (!one.english || !other.english || one.writes !== other.writes) return undefined;
  const isUsualPair = USUAL_PAIRS.includes([one.verb, other.verb].sort().join(" "));
  if (isUsualPair && (needsMore(one, other) || needsMore(other, one))) return undefined;
  // Words of their own are the detail if each purpose has its own, and may be if neither has any.
  const isEchoed = mentions(`${a.opening}`, own) && mentions(`${b.opening}`, theirs);
  const isApart = isEchoed || standsApart(a, b) || standsApart(b, a);
  const isNamed = areSiblings && !mentions(`${a.opening} ${b.opening}`, words);
  if (
    !isApart &&
    !isNamed &&
    (words.length > 0 || a.act !== b.act) &&
    differInDetail(a, b) &&
    (a.act === b.act || !one.writes)
  )
    return "they differ only in a detail that neither name shows";
  if (!a.act || a.act !== b.act) return undefined;
  // A list gives all and a search gives some.
  if ((one.verb === "search") !== (other.verb === "search") && sharedInputs < ALIKE.inputs) return undefined;
  const shared = overlap(a.gist, b.gist);
  if (`${a.subject}` === `${b.subject}`) {
    const [does, alsoDoes] = [a, b].map(({ opening }) => verbOf(wordsOf(opening[0] ?? "")[0])?.writes);
    const areVersions = [one, other].some(({ words }) => words.includes("v"));
    const isSameCall = does === alsoDoes && (areVersions || (sharedInputs === 1 && a.inputs.size > 0));
    return (shared >= ALIKE.sameName || isSameCall) && a.plurals === b.plurals
      ? "their names say the same"
      : undefined;
  }
  const isAlike = a.opening[0] === b.opening[0] || (areSiblings && shared >= ALIKE.otherName);
  if (!isAlike || words.length === 0 || sharedInputs < ALIKE.inputs || isApart) return undefined;
  return `${UNEXPLAINED} ${named(words, "or")}`;
}

function pointsTo({ contract, guidance, purpose }: Tool, other: Tool): boolean {
  // A model passes over a tool that says it is on its way out.
  if (/\bdeprecated\b/i.test(purpose.english) && !/\bdeprecated\b/i.test(other.purpose.english)) return true;
  if (contract.notFor.some(({ use }) => use === other.name)) return true;
  const names = (text: string): string[] => text.match(/[\w-]+/g) ?? [];
  // A client may put the server's name before a tool's, so authors leave it out.
  const isIt = (name: string): boolean =>
    name === other.name || (/[_-]/.test(name) && other.name.endsWith(name));
  return guidance.some(({ text }) =>
    /[_A-Z-]/.test(other.name) ? names(text).some(isIt) : text.includes(`\`${other.name}\``),
  );
}

export const confusableTools: Rule = {
  name: "confusable-tools",
  reason: `Between two tools that sound alike, a model picks at random unless one says when to take the other.
    Two tools are alike if they share a purpose, if their names say the same, or if their purposes and fields
    nearly match and their names do not show what sets them apart.`,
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
    const explained = new Set<string>();
    return Array.from(withNeighbours(tools), ([profile, neighbours]) => {
      const { tool } = profile;
      for (const neighbour of neighbours) {
        const other = neighbour.tool;
        const why = likeness(profile, neighbour);
        if (!why || pointsTo(tool, other) || pointsTo(other, tool)) continue;
        // One explanation serves a whole family of such pairs.
        if (why.startsWith(UNEXPLAINED) && explained.has(why)) break;
        explained.add(why);
        return {
          tool,
          other,
          at: tool.places.key("name"),
          message: `A model could confuse \`${tool.name}\` with \`${other.name}\`: ${why}, and neither points to the other.`,
          remedy: `Say how it differs from \`${other.name}\` and when to use each, or merge the two.`,
        };
      }
      return [];
    }).flat();
  },
};
