import { suggest } from "../../diagnostics/finding.js";
import type { Field } from "../model.js";
import { eachField, type Fault, onWords, type Rule } from "../rule.js";
import { type Choices, choicesIn, literalsIn } from "../text/choices.js";
import { fold, groupBy, named, phrases, quote, sentencesOf, wordSet, wordsOf } from "../text/words.js";

/** Fields whose value is one of a few kinds. */
const CATEGORIES = wordSet(`
  type kind status state mode format order direction sort level priority severity urgency category tier plan
  role unit method channel style size speed theme visibility scope period interval frequency granularity
  resolution quality reason side strategy policy currency language locale gender stage phase destination carrier
  class variant outcome option preference environment protocol encoding orientation alignment align action by`);
/** Fields that hold text of the caller's own, in which a list says what to write about. */
const FREE_TEXT = wordSet(`
  query q text content message body description note comment summary prompt title subject name path url id
  key keyword search filter selector expression pattern address location place topic term email code input`);
const SEVERAL = phrases(
  "comma[- ]?(?:separated|delimited), separated by, json, space[- ]separated, combin\\w+, multiple, one or more",
);

/** A preposition before a list makes it one of places to look, or of things that the value is for. */
const OF_OTHERS = /\b(?:the|of|in|to|for|with|from|on|an?|their|its) $/i;
const ASKS = /^(?:how|which|whether|where|why|what|who|use|pass|send|set|choose|should be|must be)\b/i;

/** Two numbers are more often the ends of a range, or values with a special meaning. */
function listsNumbers({ values, sign, text }: Choices): boolean {
  if (!values.every((value) => /^-?\d+$/.test(value))) return false;
  return values.length > 2
    ? sign !== "running" || text.includes(" or ")
    : sign === "announced" && text.includes(" or ");
}

/** The fainter the sign that words are values, the more the field's name and the list itself must show it. */
function listsWords({ values, sign, text }: Choices, { words, description }: Field): boolean {
  const head = words.at(-1) ?? "";
  const lead = description.text.split(text)[0] ?? "";
  const isCategory = CATEGORIES.has(head);
  const areSeveral = values.length > 2 && !values.includes("name");
  const isChoice = / or |[|/]/.test(text);
  if (sign === "announced") {
    const isPlain = /["'`]/.test(text) || areSeveral;
    return isPlain || (!FREE_TEXT.has(head) && (!/\bbe $/i.test(lead) || (isCategory && isChoice)));
  }
  // Further on, a list is more likely about some detail.
  if (FREE_TEXT.has(head) || sentencesOf(lead).length > 2) return false;
  if (sign === "quoted") return true;
  const asks = ASKS.test(description.text);
  if (sign === "scattered") return isCategory || asks;
  const isGlossed = / (?:for|if|when) .* (?:for|if|when) /.test(text);
  const isWhole = description.text.replace(/\.$/, "") === text;
  const areWords = values.every((value) => !value.includes(" ")) || (isChoice && areSeveral);
  if (!areWords || values.some((value) => words.includes(value.toLowerCase()))) return false;
  if (sign === "set-off")
    return (
      isCategory || asks || /[|/]/.test(text) || (/: $/.test(lead) && isChoice && !values.includes("name"))
    );
  if (isGlossed || (isWhole && (isCategory || /^[a-z]/.test(text)) && !text.includes(" to "))) return true;
  if (OF_OTHERS.test(lead) || (lead === "" && !isWhole) || text.includes(" to ")) return false;
  return areSeveral ? isCategory || isChoice : isCategory && isChoice && asks;
}

function isClosedSet(choices: Choices, field: Field): boolean {
  const { values, open } = choices;
  const isOfSibling = (value: string): boolean =>
    field.siblings.some((other) => other.name === value || membersOf(other).includes(value));
  if (open || values.some((value) => /[<>{}*]|yyyy/i.test(value))) return false;
  return (
    (field.leaf?.kind === "number" ? listsNumbers(choices) : listsWords(choices, field)) &&
    !values.every(isOfSibling)
  );
}

export const enumInProse: Rule = {
  name: "enum-in-prose",
  reason: "Values that are only listed in a description are not enforced, so a model may send a near miss.",
  wrong: 'speed: { type: string, description: "How fast to ship: standard, express or overnight." }',
  right: "speed: { type: string, enum: [standard, express, overnight], description: How fast to ship. }",
  check: eachField((field) => {
    const { leaf, description, name, schema } = field;
    if (leaf?.kind !== "string" && leaf?.kind !== "number") return undefined;
    if (leaf.enum || leaf.format || schema.from || (leaf.kind === "string" && leaf.pattern)) return undefined;
    const all = choicesIn(description.english);
    const choices = all.find((choices) => isClosedSet(choices, field));
    if (!choices || (field.form === leaf && SEVERAL.test(description.english.replace(choices.text, ""))))
      return undefined;
    const { values, text } = choices;
    if (leaf.kind === "number" && (leaf.maximum ?? Number.NaN) - (leaf.minimum ?? Number.NaN) < values.length)
      return undefined;
    // A default outside the list shows that the list is not all.
    if (
      typeof schema.default === "string" &&
      schema.default &&
      !values.map(fold).includes(fold(schema.default))
    )
      return undefined;
    return {
      ...onWords(description, text),
      message: `\`${name}\` lists its values only in prose: ${quote(text)}.`,
      remedy: `Add \`enum: [${values.map((value) => (leaf.kind === "number" ? value : JSON.stringify(value))).join(", ")}]\`.`,
    };
  }),
};

function membersOf({ leaf }: Field): string[] {
  return leaf?.kind === "string" ? (leaf.enum ?? []) : [];
}

export const enumCaseDuplicates: Rule = {
  name: "enum-case-duplicates",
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

/** Whether words in prose stand for a member, as "ascending" does for `asc`. */
function standsFor(value: string, member: string): boolean {
  const [a, b] = [fold(value), fold(member)];
  return (
    a.startsWith(b) ||
    (Math.min(a.length, b.length) > 2 && (a.includes(b) || b.includes(a))) ||
    wordsOf(value).some((word) => wordsOf(member).includes(word))
  );
}

function refused({ name, description }: Field, members: string[], strays: string[], text: string): Fault {
  return {
    ...onWords(description, text),
    message: `The description of \`${name}\` offers ${named(strays)}, which its enum refuses.`,
    remedy: suggest(strays[0] as string, members, `Add it to the enum, or name only ${named(members)}.`),
  };
}

function disagreement(
  field: Field,
  members: string[],
  { values, sign, open, text }: Choices,
): Fault | undefined {
  const { name, description, siblings } = field;
  const isExact = /["'`]/.test(text);
  const isMember = (value: string): boolean =>
    members.some((member) => (isExact ? fold(member) === fold(value) : standsFor(value, member)));
  const strays = values.filter(
    (value) => !isMember(value) && !siblings.some((sibling) => sibling.name === value),
  );
  const matched = values.filter(isMember).length;
  // With few members among them, the words are about something else, or explain the members in other words.
  if (
    matched === 0
      ? !(sign === "announced" && !open && /^\S+$/.test(values.join("")))
      : matched < strays.length && sign !== "announced" && values.some((value) => value.includes(" "))
  )
    return undefined;
  const spot = onWords(description, text);
  const unsaid = members.filter(
    (member) =>
      member &&
      !values.some((value) => standsFor(value, member)) &&
      !fold(description.text).includes(fold(member)),
  );
  // As many strays as members left out are, unless written as values, those members in other words.
  const isParaphrase =
    !isExact && strays.length === unsaid.length && strays.some((stray) => stray.includes(" "));
  if (strays.length > 0 && !isParaphrase) return refused(field, members, strays, text);
  if (
    open ||
    strays.length > 0 ||
    unsaid.length === 0 ||
    matched < 2 ||
    (sign !== "announced" && matched < unsaid.length * 2)
  )
    return undefined;
  return {
    ...spot,
    message: `The description of \`${name}\` lists ${quote(text)}, but its enum also has ${named(unsaid)}.`,
    remedy: "Make the two agree, or leave the list to the enum.",
  };
}

const OFFERS =
  /(?:\b(?:use|pass|choose|pick|send|select|be|set(?: it| this)? to|example|instance|such as|like|e\.g\.?),? |^)$/i;
const ADVISED =
  /\b(?:use|pass|choose|pick|send|select|set(?: it| this)? to) ([a-z]+(?:_[a-z]+)*)(?= (?:for|if|when|while)\b)|(?<=^|[.;,] )([a-z_]+) is also (?:allowed|accepted|valid|possible)/gi;

export const enumDisagrees: Rule = {
  name: "enum-disagrees",
  reason: "Where a description and an enum differ, a model follows the description and is refused.",
  wrong: 'priority: { type: string, enum: [low, normal], description: "One of low, normal or urgent." }',
  right: "priority: { type: string, enum: [low, normal, urgent], description: How soon staff should act. }",
  check: eachField((field, { names }) => {
    const members = membersOf(field);
    const { description, siblings } = field;
    if (members.length < 2) return undefined;
    const advised = [...description.english.matchAll(ADVISED)]
      .map(([text, value, also]) => ({ text, value: (value ?? also) as string }))
      .concat(literalsIn(description.english).filter(({ lead }) => OFFERS.test(lead)))
      .find(
        ({ value }) =>
          !members.some((member) => standsFor(value, member)) &&
          !/^(?:it|this|only|one|them|null|none)$/i.test(value) &&
          !names.has(value) &&
          !siblings.some((other) => other.name === value || membersOf(other).includes(value)),
      );
    const lists = choicesIn(description.english).filter(
      ({ sign, values }) => sign !== "scattered" || values.every((value) => members.includes(value)),
    );
    const [fault] = lists.flatMap((choices) => disagreement(field, members, choices) ?? []);
    return fault ?? (advised && refused(field, members, [advised.value], advised.text));
  }),
};
