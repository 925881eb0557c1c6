import { suggest } from "../../diagnostics/finding.js";
import { fold, named, wordsOf } from "../../words/words.js";
import type { Field } from "../model.js";
import { eachField, type Fault, onWords, type Rule } from "../rule.js";
import { type Choices, choicesIn, literalsIn, TEMPLATE } from "../text/choices.js";
import { belied } from "./contradictions.js";
import { membersOf, wordsAround } from "./enums.js";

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
  const { description, byName } = field;
  const isExact = /["'`]/.test(text);
  const isMember = (value: string): boolean =>
    members.some((member) => (isExact ? fold(member) === fold(value) : standsFor(value, member)));
  const strays = values.filter(
    (value) => !isMember(value) && !byName.has(fold(value)) && !TEMPLATE.test(value),
  );
  const matched = values.filter(isMember).length;
  // Unless it spells members as the enum does, prose explains them in other words, or is about something else.
  const spelled = values.filter((value) => members.some((member) => fold(member) === fold(value))).length;
  const isOfValues = isExact
    ? matched > 0 || (sign === "announced" && !open)
    : spelled > 0 &&
      spelled === matched &&
      (sign === "announced" || (!strays.some((stray) => stray.includes(" ")) && spelled > 1));
  if (!isOfValues) return undefined;
  const unsaid = members.filter(
    (member) =>
      member &&
      !values.some((value) => standsFor(value, member)) &&
      !fold(description.text).includes(fold(member)),
  );
  // As many strays as members left out are, unless written as values, those members in other words.
  const isParaphrase =
    !isExact &&
    strays.length === unsaid.length &&
    strays.every(
      (stray) => stray.includes(" ") || unsaid.some((member) => fold(member)[0] === fold(stray)[0]),
    );
  if (strays.length > 0) return isParaphrase ? undefined : refused(field, members, strays, text);
  const isWhole = sign === "announced" || (sign === "quoted" && description.text.endsWith(`: ${text}.`));
  if (open || / through /.test(text) || unsaid.length === 0 || matched < 2 || !isWhole) return undefined;
  const remedy = "Make the two agree, or leave the list to the enum.";
  return belied(field, text, `its enum also has ${named(unsaid)}`, remedy);
}

const OFFERS =
  /(?:\b(?:use|pass|choose|pick|send|select|be|set(?: it| this)? to|example|instance|such as|like|e\.g\.?),? |^)$/i;

export const enumDisagrees: Rule = {
  name: "enum-disagrees",
  reason: "Where a description and an enum differ, a model follows the description and is refused.",
  wrong: 'priority: { type: string, enum: [low, normal], description: "One of low, normal or urgent." }',
  right: "priority: { type: string, enum: [low, normal, urgent], description: How soon staff should act. }",
  check: eachField((field, { names }) => {
    const members = membersOf(field);
    const { description, byName } = field;
    if (members.length < 2) return undefined;
    const [fault] = choicesIn(description.english).flatMap(
      (choices) => disagreement(field, members, choices) ?? [],
    );
    const offered = literalsIn(description.english).find(
      ({ value, lead }) =>
        OFFERS.test(lead) &&
        // After a member, a word in quotes is a sample of what that member means.
        !(/[(:]/.test(lead) && members.some((member) => lead.includes(member))) &&
        !members.some((member) => fold(value) === fold(member)) &&
        !/^(?:null|true|false)$/i.test(value) &&
        !(names.has(value) || byName.has(fold(value)) || wordsAround(field).has(value)),
    );
    return fault ?? (offered && refused(field, members, [offered.value], offered.text));
  }),
};
