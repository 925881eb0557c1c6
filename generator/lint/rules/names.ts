import { FILLER, PLACEHOLDER, verbOf } from "../../words/vocabulary.js";
import { groupBy, named, quote, wordSet, wordsOf } from "../../words/words.js";
import type { Field, Tool } from "../model.js";
import { eachTool, onName, onWords, type Rule } from "../rule.js";
import { meaningOf, termsOf } from "../similar.js";

const VAGUE_VERBS = wordSet("manage handle do process perform run execute call invoke");
/** They name no subject in any domain. */
const EMPTY_NOUNS = wordSet(
  "stuff thing it misc helper util utility handler manager op record item entity object action operation",
);

export const vagueName: Rule = {
  name: "vague-name",
  preset: "strict",
  reason: "A model picks a tool by its name first. A name should say what is done, and to what.",
  wrong: "name: manage_record\npurpose: Open a support ticket for a customer's problem.",
  right: "name: create_ticket\npurpose: Open a support ticket for a customer's problem.",
  check: eachTool(({ name, words, english, purpose, places }) => {
    const [first = "", ...rest] = words;
    const said = wordsOf(purpose.text);
    const isEmpty = (word: string): boolean =>
      FILLER.has(word) || /^\d+$/.test(word) || (EMPTY_NOUNS.has(word) && !said.includes(word));
    const isPlain = ["get", "create", "update", "delete"].includes(verbOf(first)?.meaning ?? "");
    if (!english || !rest.every(isEmpty) || !(VAGUE_VERBS.has(first) || isPlain || isEmpty(first)))
      return undefined;
    return {
      at: places.key("name"),
      message: `The name \`${name}\` does not say what the tool acts on.`,
      remedy: "Name one action and its object, in the manner of `create_ticket` or `search_orders`.",
    };
  }),
};

const SAY_MORE = "Say what it acts on, what it changes or returns, and when it is the right tool.";

/** An importer lets the name stand in for a description that is missing. */
export function hasNoPurpose({ name, purpose: { text } }: Tool): boolean {
  return text === "" || text === name || PLACEHOLDER.test(text);
}

export const missingPurpose: Rule = {
  name: "missing-purpose",
  reason: "With no description, a model has only the name to tell it what a tool covers.",
  wrong: "name: get_order\npurpose: TODO",
  right: "name: get_order\npurpose: Read one order with its items, payments and shipping address.",
  check: eachTool((tool) =>
    hasNoPurpose(tool)
      ? { at: tool.places.key("name"), message: "The tool has no description.", remedy: SAY_MORE }
      : undefined,
  ),
};

export function actsDiffer({ verb: one }: Tool, { verb: other }: Tool): boolean {
  return one !== undefined && other !== undefined && meaningOf(one) !== meaningOf(other);
}

export const sharedPurpose: Rule = {
  name: "shared-purpose",
  reason: "A text that serves tools with different verbs names a subject, and not what each tool does to it.",
  wrong:
    "name: get_coupon\npurpose: Coupons of the shop.\n---\nname: list_coupons\npurpose: Coupons of the shop.",
  right:
    "name: get_coupon\npurpose: Read a coupon's terms.\n---\nname: list_coupons\npurpose: List unused coupons.",
  ofSet: true,
  check: ({ tools }) =>
    [
      ...groupBy(
        tools.filter((tool) => !hasNoPurpose(tool)),
        ({ purpose }) => purpose.text,
      ),
    ].flatMap(([text, group]) => {
      const first = group.find(({ verb }) => verb);
      if (!first || !group.some((tool) => actsDiffer(first, tool))) return [];
      // The tool whose act the text opens with is the one that it was written for.
      const told = meaningOf(wordsOf(text)[0] ?? "");
      return group
        .filter(({ verb = "" }) => meaningOf(verb) !== told)
        .map((tool) => ({ tool, at: tool.purpose.at(), message: quote(text), remedy: SAY_MORE, kind: text }));
    }),
  sumUp: (hits) => ({
    message: `${hits[0]?.message} describes tools with different verbs, and does not give the action of ${named(hits.map(({ tool }) => tool.name))}.`,
    remedy: SAY_MORE,
  }),
};

export const purposeRepeatsName: Rule = {
  name: "purpose-repeats-name",
  preset: "strict",
  reason: "A purpose that only repeats the name leaves the model to guess what the tool covers.",
  wrong: "name: get_order\npurpose: Gets the order.",
  right: "name: get_order\npurpose: Read one order with its items, payments and shipping address.",
  check: eachTool((tool) => {
    const { name, words, purpose } = tool;
    const own = termsOf(words);
    // `cancellation` repeats `cancel`.
    const repeats = (term: string): boolean => own.some((word) => term.startsWith(word));
    if (!purpose.english || hasNoPurpose(tool) || !termsOf(wordsOf(purpose.text)).every(repeats))
      return undefined;
    return {
      ...onWords(purpose, purpose.text),
      message: `${quote(purpose.text)} says no more than the name \`${name}\`.`,
      remedy: SAY_MORE,
    };
  }),
};

const SWITCH = /^(?:action|operation|op|(?:sub_?)?command|method|mode)$/i;

export const severalToolsInOne: Rule = {
  name: "several-tools-in-one",
  preset: "strict",
  reason: `Where one field picks the action, the schema cannot say which other fields each action needs, and reads
    share a class and an approval with writes.`,
  wrong: "action: { type: string, enum: [create, close, delete], description: What to do with the ticket. }",
  right: "priority: { type: string, enum: [low, urgent], description: How soon staff should act. }",
  check: eachTool((tool) => {
    const switches = tool.fields.filter(({ depth, name }) => depth === 1 && SWITCH.test(name));
    // Each branch of a union has its own field of that name.
    return [...groupBy(switches, ({ name }) => name)].flatMap(([name, fields]) => {
      const members = fields.flatMap(({ form }) => (form?.kind === "string" && form.enum) || []);
      const actions = [...new Set(members)];
      const acts = actions.flatMap((action) => verbOf(wordsOf(action)[0]) ?? []);
      const isHttp = actions.some((action) => /^post$/i.test(action));
      if (
        isHttp ||
        new Set(acts.map(({ meaning }) => meaning)).size < 2 ||
        !acts.some(({ writes }) => writes)
      )
        return [];
      return {
        ...onName(fields[0] as Field),
        message: `\`${name}\` switches between ${actions.length} different actions: ${named(actions)}.`,
        remedy: "Make each action a tool of its own, with only the fields that it needs.",
      };
    });
  }),
};
