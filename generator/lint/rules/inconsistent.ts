import { groupBy, phrases, wordSet } from "../../words/words.js";
import type { Field } from "../model.js";
import { type Hit, onName, type Rule } from "../rule.js";
import { statedUnit } from "../text/units.js";

/** Names that take their meaning from the tool, as everybody expects. */
const RELATIVE = wordSet(`
  id type kind action method mode operation command sort order by format category field value data content body
  name key query filter option param config input output target source from to start end tag label
  item property level size text message index result style position path range`);

const SENSES: [string, RegExp][] = [
  ["an id", phrases("^(?:the )?(?:unique )?(?:id|identifier) (?:of|for)")],
  ["a date", phrases("^(?:the )?(?:date|day) (?:of|on|when)")],
  ["an email address", phrases("^(?:the |an )?e-?mail address")],
  ["an amount of money", phrases("euros?, dollars?, cents, money, spend(?:ing)?, price")],
  ["a count", phrases("^how many, ^(?:the )?(?:max\\w* |greatest )?number of")],
  [
    "free text",
    phrases("^free[- ](?:form )?text, ^(?:a |an )?(?:short |optional )?(?:note|comment|remark), own words"),
  ],
  ["a name", phrases("^(?:the )?(?:full |display )name of")],
];

/** What a field is in one respect, or undefined if that cannot be told. */
type Aspect = (field: Field) => string | undefined;

const unit: Aspect = ({ leaf, words, description }) => {
  const stated = leaf?.kind === "number" ? statedUnit(words, description.english) : undefined;
  return stated && ["time", "money", "length", "weight"].includes(stated.dimension)
    ? `in ${stated.name}`
    : undefined;
};
const base: Aspect = ({ leaf, description }) => {
  const first =
    leaf?.kind === "number" && /\b(0|zero|1|one)[- ](?:based|indexed)/i.exec(description.english)?.[1];
  return first ? `counted from ${/0|zero/i.test(first) ? 0 : 1}` : undefined;
};
const type: Aspect = ({ leaf }) =>
  leaf && ["string", "number", "boolean"].includes(leaf.kind) ? `a ${leaf.kind}` : undefined;
const format: Aspect = ({ leaf }) =>
  leaf?.kind === "string" && leaf.format ? `in the format ${leaf.format}` : undefined;
const prefix: Aspect = ({ leaf }) => {
  const start = leaf?.kind === "string" && /^\^([A-Za-z]+[_-])/.exec(leaf.pattern ?? "")?.[1];
  return start ? `an id that starts with \`${start}\`` : undefined;
};
const sense: Aspect = (field) => {
  const byCue = SENSES.find(([, cue]) => cue.test(field.description.english))?.[0];
  if (!unit(field)) return byCue;
  const isMoney = statedUnit(field.words, field.description.english)?.dimension === "money";
  return isMoney ? "an amount of money" : "a measure";
};

/** The first field that differs from most others, with what each of the two is. */
function oddOne(fields: Field[], aspect: Aspect): [Field, string, Field, string] | undefined {
  const groups = [...groupBy(fields, aspect)]
    .filter(([key]) => key !== undefined)
    .sort((a, b) => b[1].length - a[1].length);
  const [[usual, [model]] = [undefined, []], ...others] = groups;
  const [odd, members] = others.find(([, members]) => members[0]?.tool !== model?.tool) ?? [];
  return members && model ? [members[0] as Field, odd as string, model, usual as string] : undefined;
}

export const inconsistentField: Rule = {
  name: "inconsistent-field",
  reason: "A model carries what it has learnt of a field's name from one tool to the next.",
  wrong: `
    name: pay_invoice
    input: { properties: { amount: { type: integer, description: Amount in cents. } } }
    ---
    name: grant_credit
    input: { properties: { amount: { type: integer, description: Amount in euros. } } }`,
  right: `
    name: pay_invoice
    input: { properties: { amount_cents: { type: integer, description: Amount in cents. } } }
    ---
    name: grant_credit
    input: { properties: { amount_cents: { type: integer, description: Amount in cents. } } }`,
  check({ tools }) {
    const byPath = groupBy(
      tools.flatMap(({ fields }) => fields),
      ({ path }) => path,
    );
    return [...byPath.values()].flatMap((fields): Hit[] => {
      if (fields.length < 2) return [];
      const isRelative =
        (fields[0] as Field).words.every((word) => RELATIVE.has(word)) || fields[0]?.words.at(-1) === "type";
      const aspects = isRelative ? [unit, base] : [unit, base, type, format, prefix, sense];
      const clash = aspects.map((aspect) => oddOne(fields, aspect)).find(Boolean);
      if (!clash) return [];
      const [odd, here, model, there] = clash;
      return [
        {
          tool: odd.tool,
          other: model.tool,
          ...onName(odd),
          message: `\`${odd.name}\` is ${here} in \`${odd.tool.name}\`, but ${there} in \`${model.tool.name}\`.`,
          remedy: "Make the two agree, or give them different names.",
        },
      ];
    });
  },
};
