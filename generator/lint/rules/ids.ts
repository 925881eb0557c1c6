import { ID_WORDS, NEGATION } from "../../words/vocabulary.js";
import { anyOf, leadUpTo, phrases, quote } from "../../words/words.js";
import type { Field } from "../model.js";
import { eachField, onWords, type Rule } from "../rule.js";

/** What a field named `order_id` is the id of: `order`. Empty for a bare `id`, undefined if it is no id. */
export function subjectOfId({ words }: Field): string | undefined {
  return ID_WORDS.has(words.at(-1) ?? "") ? words.slice(0, -1).join(" ") : undefined;
}

const ID = "(?:ids?|identifiers?|uuids?|number)";
const NAME = "(?:(?:user|display |full )?names?|titles?)";
const BETWEEN =
  "(?: \\([^()]{0,40}\\))?(?:(?:,? [\\w'’-]+){0,4}?,? or (?:else |by )?(?:[\\w'’-]+ ){0,3}?| ?/ ?)";
const ID_OR_NAME = phrases(`${ID}${BETWEEN}${NAME}, ${NAME}${BETWEEN}${ID},
  ${NAME} ${anyOf("(?:also )?works?, will (?:also )?do, is (?:also )?(?:accepted|fine|ok)")}, also (?:accepts?|takes?|be) (?:[\\w'’-]+ ){0,3}?${NAME}`);

export const idOrName: Rule = {
  name: "id-or-name",
  preset: "strict",
  reason:
    "Where a field takes an id or a name, a model sends the name that the user said, which may not be unique.",
  wrong: "customer: { type: string, description: Id or name of the customer. }",
  right: 'customer_id: { type: string, description: "Id of the customer, such as cus_7." }',
  check: eachField(({ name, description }) => {
    const match = ID_OR_NAME.exec(description.english);
    if (!match || NEGATION.test(leadUpTo(description.english, match.index) + match[0])) return undefined;
    return {
      ...onWords(description, match[0]),
      message: `\`${name}\` takes an id or a name: ${quote(match[0])}.`,
      remedy: "Take only the id, in a field whose name ends in `id`, and say which tool gives it.",
    };
  }),
};

/** Digits that are a label: they may start with 0, and nobody adds them up. */
const LABEL =
  /\b(?:zip|postal code|postcode|phone|(?:account|card|tracking|routing|serial|invoice|booking|confirmation|passport|patient|customer|policy|licen[cs]e|member(?:ship)?) (?:number|no|ref|reference)|sku|isbn|ean|pin|iban)(?: code| number)?$/;

export const numericId: Rule = {
  name: "numeric-id",
  preset: "strict",
  reason: "A number invites a model to count or guess, loses leading zeros, and is rounded above 2^53.",
  wrong: "order_id: { type: number, description: Id of the order. }",
  right: "order_id: { type: string, description: Id of the order. }",
  check: eachField((field) => {
    const { leaf, name, words, tool } = field;
    if (leaf?.kind !== "number" || leaf.enum) return undefined;
    if (subjectOfId(field) === undefined && !LABEL.test(words.join(" "))) return undefined;
    return {
      at: tool.places.keyword(leaf, "type"),
      message: `\`${name}\` is an identifier typed as a number.`,
      remedy: "Write `type: string`.",
    };
  }),
};
