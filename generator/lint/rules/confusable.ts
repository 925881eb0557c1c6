import { named, quote } from "../../words/words.js";
import type { Tool } from "../model.js";
import type { Rule } from "../rule.js";
import { mentions, overlap, type Profile, withNeighbours } from "../similar.js";
import { hasNoPurpose } from "./names.js";

/** How much of their purposes two tools share, by how their names relate, and how many of their fields. */
const ALIKE = { sameName: 0.4, otherName: 0.7, inputs: 0.5 };

const UNEXPLAINED = "their purposes and fields nearly match, nothing explains";

function ownWords(one: Profile, other: Profile): string[] {
  return one.subject.filter((word) => !other.subject.includes(word));
}

/** Whether its purpose or its own fields take up a word that only its name has. */
function standsApart(one: Profile, other: Profile): boolean {
  return mentions(
    `${one.opening} ${[...one.inputs].filter((name) => !other.inputs.has(name))}`,
    ownWords(one, other),
  );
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
    // "Get a hook" is true of both `org_get_hook` and `repo_get_hook`, whose fields show whose it is.
    const isOfBoth = areSiblings && a.act === b.act && sharedInputs < 1 && !mentions(one.purpose.text, words);
    return isOfBoth ? undefined : `both are described as ${quote(one.purpose.text)}`;
  }
  if (!one.english || !other.english || one.writes !== other.writes || !a.act || a.act !== b.act)
    return undefined;
  // A list gives all and a search gives some.
  if ((one.verb === "search") !== (other.verb === "search") && sharedInputs < ALIKE.inputs) return undefined;
  const shared = overlap(a.gist, b.gist);
  if (`${a.subject}` === `${b.subject}`)
    return shared >= ALIKE.sameName && a.plurals === b.plurals
      ? "their names and purposes say much the same"
      : undefined;
  const isAlike = a.opening[0] === b.opening[0] || (areSiblings && shared >= ALIKE.otherName);
  if (!isAlike || words.length === 0 || sharedInputs < ALIKE.inputs || standsApart(a, b) || standsApart(b, a))
    return undefined;
  return `${UNEXPLAINED} ${named(words, "or")}`;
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

export const confusableTools: Rule = {
  name: "confusable-tools",
  reason: `Between two tools that sound alike, a model picks at random unless one says when to take the other.
    Two tools are alike if they share a purpose, if their names say the same, or if their purposes and fields
    nearly match and nothing there bears out the difference between their names.`,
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
