import { ID_WORDS } from "../../words/vocabulary.js";
import { phrases } from "../../words/words.js";
import type { Field, ToolSet } from "../model.js";
import { eachField, onceFor, type Rule } from "../rule.js";
import { eachGap, type Gap, isShown, toldAround } from "./gaps.js";

/** What a field named `order_id` is the id of: `order`. Empty for a bare `id`, undefined if it is no id. */
export function subjectOfId({ words }: Field): string | undefined {
  return ID_WORDS.has(words.at(-1) ?? "") ? words.slice(0, -1).join(" ") : undefined;
}

/** The things that tools are named for, and refer to by id. */
const identified = onceFor(({ tools }: ToolSet) => {
  const nouns = new Set(tools.flatMap(({ words }) => words));
  const ids = tools.flatMap(({ fields }) =>
    fields.filter(({ words }) => /^\w?id$/.test(words.at(-1) ?? "") && nouns.has(words.at(-2) ?? "")),
  );
  return new Set(ids.map(({ words }) => words.slice(0, -1).join(" ")));
});
/** A field of such a name holds the thing itself. */
const CONTENT = /\b(?:message|comment|note|key|type|property|file|image|query|prompt|domain|token)$/;
const SAYS_WHICH = phrases(
  "\\w{0,3}ids?, identif\\w+, \\w*names?, title, slug, key, code, number, e-?mail, url, uri, [ua]rns?, json, payload, path, address, text, content, handle, login",
);

export function unclearReference(field: Field, set: ToolSet): Gap | undefined {
  const { leaf, words, description, schema, byName, tool } = field;
  const thing = words.join(" ");
  if (leaf?.kind !== "string" || schema.default || CONTENT.test(thing) || !identified(set).has(thing))
    return undefined;
  // Beside its id, or in the tool that makes one, it is the thing itself.
  if (/\border in which|\bsort/i.test(description.text)) return undefined;
  if (byName.has(`${words.join("")}id`) || (tool.writes && tool.words.includes(thing))) return undefined;
  if (isShown(field) || [description.text, ...toldAround(field)].some((text) => SAYS_WHICH.test(text)))
    return undefined;
  return {
    lack: "the form (id or name)",
    remedy: "Say whether it takes an id or a name. Other fields take an id.",
  };
}

export const idOrName: Rule = {
  name: "id-or-name",
  reason: "Where a field names a thing that has an id, a model sends the name that the user said.",
  wrong: `
    name: list_orders
    input: { properties: { customer: { type: string, description: Whose orders to list. } } }
    ---
    name: get_customer
    input: { properties: { customer_id: { type: string } } }`,
  right: 'customer_id: { type: string, description: "Id of the customer, such as cus_7." }',
  ...eachGap(unclearReference),
};

/** Digits that are a label: they may start with 0, and nobody adds them up. */
const LABEL =
  /\b(?:zip|postal code|postcode|phone|(?:account|card|tracking|routing|passport) number|upc|isbn|ean|pin|cvv|cvc)(?: code| number)?$/;

export const numericId: Rule = {
  name: "numeric-id",
  reason: "A number loses the leading zeros of a postal code or a phone number, and is rounded above 2^53.",
  wrong: "postal_code: { type: integer, description: Where the parcel goes. }",
  right: "postal_code: { type: string, description: Where the parcel goes. }",
  check: eachField((field) => {
    const { leaf, name, words, tool } = field;
    if (leaf?.kind !== "number" || leaf.enum) return undefined;
    if (!LABEL.test(words.join(" "))) return undefined;
    return {
      at: tool.places.keyword(leaf, "type"),
      message: `\`${name}\` is a code typed as a number, so it cannot start with 0.`,
      remedy: "Write `type: string`.",
    };
  }),
};
