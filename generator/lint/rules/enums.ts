import { EXAMPLE_CUE, ID_WORDS } from "../../words/vocabulary.js";
import { fold, groupBy, named, phrases, quote, sentencesOf, wordSet, wordsOf } from "../../words/words.js";
import type { Field } from "../model.js";
import { amongSiblings, eachField, onWords, type Rule } from "../rule.js";
import { type Choices, choicesIn, literalsIn, TEMPLATE } from "../text/choices.js";
import { subjectOf } from "../text/subject.js";
import { isProminent, toldAround } from "./gaps.js";

/** Fields whose value is one of a few kinds. */
const CATEGORIES = wordSet(`
  type kind status state mode format order direction sort level priority severity urgency category tier plan
  role unit method channel style size speed theme visibility scope period interval frequency granularity
  resolution quality reason side strategy policy currency language locale gender stage phase destination carrier
  class variant outcome option preference environment protocol encoding orientation alignment align action by`);
/** There are more of these than a description lists, so a bare list gives samples. */
const ENDLESS = wordSet("currency language locale category encoding country region model");
/** Fields that hold text of the caller's own, in which a list says what to write about. */
const FREE_TEXT = wordSet(`
  query q text content message body description note comment summary prompt title subject name path url id
  key keyword search filter selector expression pattern address location place topic term email code input
  file filename image uri source data value command password username prefix`);
const SEVERAL = phrases(
  "commas?, \\w*[- ]?(?:separated|delimited), json, combin\\w+, multiple, one or more, any number, list of, (?:pre|suf)fix\\w*",
);
const ROOM_FOR_MORE = phrases(
  "custom, arbitrary, any (?:other|valid), (?:many|and|or) (?:more|others?), others, also (?:accepts?|supports?|takes?|be), (?:full|complete) list, etc",
);
const CLOSED_LEAD =
  /\b(?:one of|any of|either|valid|allowed|possible|values|options|choices|must be|only)\b[^.]*$/i;

export function membersOf({ leaf }: Field): string[] {
  return leaf?.kind === "string" ? (leaf.enum ?? []) : [];
}

/** The names and members of the fields of one object. */
export const wordsAround = amongSiblings(
  (siblings) => new Set(siblings.flatMap((field) => [field.name, ...membersOf(field)])),
);

/** A preposition before a list makes it one of places to look, or of things that the value is for. */
const OF_OTHERS =
  /\b(?:the|(?<!(?:set|limited|restricted)(?: it| this)? )to|for|with|from|on|an?|their|its) (?:one of[^.]*)?$|^\w+, $/i;
const ASKS = /^(?:how|which|whether|where|why|what|who|use|pass|send|set|choose|should be|must be)\b/i;

/** "Must be short, plain and unique" and "Allowed characters: ..." say what a value is like, not what it is. */
const TRAITS =
  /\b(?:char(?:acter)?s?|symbols|contain(?:s|ing)?)(?: \w+){0,2}[ :(]*\0|\bbe \0[^"'`]* and |lower ?case|letters/i;

/** The fainter the sign that words are values, the more the field's name and the list itself must show it. */
function listsWords(choices: Choices, { words, description, tool }: Field): boolean {
  const { values, sign, text } = choices;
  const head = words.at(-1) ?? "";
  const lead = description.text.split(text)[0] ?? "";
  const isQuoted = /["'`]/.test(text);
  const isChoice = / or |[|/]/.test(text);
  if (TRAITS.test(`${lead}\0${text}`) || OF_OTHERS.test(lead)) return false;
  // What is listed for an id is a state of its record, and a file's content is no extension.
  if (ID_WORDS.has(head) && !CLOSED_LEAD.test(lead)) return false;
  if (values.every((value) => value.startsWith(".")) && !/ext|type|format|suffix/.test(head)) return false;
  // In "old or new labels", the words describe the field's own noun.
  if (!isQuoted && values.length === 2 && wordsOf(values[1] ?? "").indexOf(head) > 0) return false;
  if (sign === "announced" && CLOSED_LEAD.test(lead))
    return isQuoted || values.length > 2 || (isChoice && (CATEGORIES.has(head) || !/\bbe $/i.test(lead)));
  // What a write files under a type is a label of the caller's own.
  const isLabel = head === "category" || (tool.writes && ["type", "kind"].includes(head) && !isChoice);
  if (isLabel || FREE_TEXT.has(head) || EXAMPLE_CUE.test(lead)) return false;
  if (!isQuoted && values.some((value) => value.includes(" ") || words.includes(value.toLowerCase())))
    return false;
  // "Fuel type (...)" and "Kind of fuel: ..." say what the name does not.
  const isCategory = [head, subjectOf(lead).at(-1) ?? ""].some((word) => CATEGORIES.has(word));
  if (sign === "announced") return isCategory || isQuoted || values.length > 2;
  // Further on, a list is more likely about some detail.
  if (sentencesOf(lead).length > 2 || (ENDLESS.has(head) && !isChoice)) return false;
  if (sign === "quoted") return isCategory || isChoice;
  if (sign === "set-off") return isCategory || ASKS.test(lead) || /\||\/.*\//.test(text);
  const isWhole = description.text.replace(/\.$/, "") === text;
  return (
    isChoice &&
    !text.includes(" to ") &&
    (isWhole ? isCategory || values.length > 2 : isCategory && values.length > 2)
  );
}

/** Whether anything else about the field shows a value that the list lacks. */
function hasOtherValues({ values, text }: Choices, field: Field): boolean {
  const { description, schema } = field;
  const rest = description.english.replace(text, "");
  const listed = new Set(values.map(fold));
  const shown = [
    schema.default ?? [],
    schema.examples ?? [],
    literalsIn(rest).map(({ value }) => value),
  ].flat(2);
  return (
    ROOM_FOR_MORE.test(rest) ||
    (FREE_TEXT.has(field.words.at(-1) ?? "") && EXAMPLE_CUE.test(rest)) ||
    shown.some(
      (value) => value !== "" && !listed.has(fold(String(value))) && !wordsAround(field).has(String(value)),
    )
  );
}

/** A string that holds several of the values, which an enum would refuse. */
function holdsSeveral({ text }: Choices, field: Field): boolean {
  const { form, name, words, description, schema, tool } = field;
  const isPlural = /[^su]s$/.test(name) && !name.toLowerCase().endsWith(words.at(-1) ?? "");
  const told = [description.english.replace(text, ""), schema.default, schema.examples, ...toldAround(field)];
  const isJoined = told.some((said) => SEVERAL.test(String(said)) || /(?:^|["'`])\w+,\w/.test(String(said)));
  return (
    form?.kind === "string" &&
    (isPlural || isJoined || tool.purpose.english.includes(`separated list of ${words[0]}`))
  );
}

function isClosedSet(choices: Choices, field: Field): boolean {
  const { values, open } = choices;
  // A sentence in quotes is a sample of what to write.
  if (values.some((value) => value.split(" ").length > 3)) return false;
  // In `user-userId`, the second part is to be filled in.
  if (values.some((value) => /[a-z]-[a-z]+[A-Z]/.test(value))) return false;
  if (open || values.some((value) => TEMPLATE.test(value) && !/^\d+:\d+$/.test(value))) return false;
  return (
    // Two numbers are more often the ends of a range, or values with a special meaning.
    (field.leaf?.kind === "number"
      ? values.length > 2 && values.every((value) => /^-?\d+$/.test(value))
      : listsWords(choices, field)) &&
    !values.every((value) => wordsAround(field).has(value)) &&
    !holdsSeveral(choices, field) &&
    !hasOtherValues(choices, field)
  );
}

function enumFor({ values, text }: Choices, { form, leaf }: Field): string {
  const where = form === leaf ? "" : " to its `items`";
  // Plain prose does not show how a value of several words is spelled.
  if (!/["'`]/.test(text) && values.some((value) => value.includes(" ")))
    return `Add an \`enum\`${where}, with the values as the tool spells them.`;
  const members = values.map((value) => (leaf?.kind === "number" ? value : JSON.stringify(value)));
  return `Add \`enum: [${members.join(", ")}]\`${where}.`;
}

export const enumInProse: Rule = {
  name: "enum-in-prose",
  reason: "Values that are only listed in a description are not enforced, so a model may send a near miss.",
  wrong: 'speed: { type: string, description: "How fast to ship: standard, express or overnight." }',
  right: "speed: { type: string, enum: [standard, express, overnight], description: How fast to ship. }",
  check: eachField((field) => {
    const { leaf, description, name, schema } = field;
    if (leaf?.kind !== "string" && leaf?.kind !== "number") return undefined;
    if (
      !isProminent(field) ||
      field.enumerated ||
      leaf.format ||
      schema.from ||
      (leaf.kind === "string" && leaf.pattern)
    )
      return undefined;
    const all = choicesIn(description.english);
    const choices = all.find((choices) => isClosedSet(choices, field));
    if (!choices) return undefined;
    const { values, text } = choices;
    if (leaf.kind === "number" && (leaf.maximum ?? Number.NaN) - (leaf.minimum ?? Number.NaN) < values.length)
      return undefined;
    return {
      ...onWords(description, text),
      message: `\`${name}\` lists its values only in prose: ${quote(text)}.`,
      remedy: enumFor(choices, field),
    };
  }),
};

export const enumCaseDuplicates: Rule = {
  name: "enum-case-duplicates",
  preset: "strict",
  reason: "A model cannot tell which of two spellings of one word is meant.",
  wrong: "state: { type: string, enum: [open, Open, closed] }",
  right: "state: { type: string, enum: [open, closed] }",
  check: eachField((field) => {
    // In `1m` and `1M`, or `Mb` and `MB`, the case carries meaning; so does the sign of `-date`.
    const words = membersOf(field).filter((member) => /\p{L}{3}/u.test(member) && !member.startsWith("-"));
    const twins = [...groupBy(words, fold).values()].find((group) => group.length > 1);
    if (!twins || !field.leaf) return undefined;
    return {
      at: field.tool.places.keyword(field.leaf, "enum"),
      message: `The members ${named(twins)} of \`${field.name}\` differ only in case or separators.`,
      remedy: `Keep one spelling, such as \`${twins[0]}\`.`,
    };
  }),
};
