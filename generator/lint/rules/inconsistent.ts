import { STOP_WORDS, verbOf } from "../../words/vocabulary.js";
import { groupBy, sentencesOf, wordSet, wordsOf } from "../../words/words.js";
import type { Field, Tool } from "../model.js";
import { eachField, type Hit, onName, type Rule } from "../rule.js";
import { subjectOf } from "../text/subject.js";
import { statedUnit, type Unit, unitOf } from "../text/units.js";
import { dateNotationIn } from "./dates.js";

/** Names that take their meaning from the tool, as everybody expects. */
const RELATIVE = wordSet(`
  id type kind action method mode operation command sort order by format category field value data content body
  name key query filter option param config input output target source from to start end tag label
  item property level size text message index result style position path range`);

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
const format: Aspect = ({ leaf }) =>
  leaf?.kind === "string" && leaf.format ? `in the format ${leaf.format}` : undefined;
const notation: Aspect = ({ description, words }) => {
  // A field that picks a format only shows one as a sample.
  const written = words.at(-1) === "format" ? undefined : dateNotationIn(description.text);
  return written && `written as ${written.toUpperCase()}`;
};
const prefix: Aspect = ({ leaf }) => {
  const start = leaf?.kind === "string" && /^\^([A-Za-z]+[_-])/.exec(leaf.pattern ?? "")?.[1];
  return start ? `an id that starts with \`${start}\`` : undefined;
};

const idType: Aspect = ({ form, words }) =>
  words.at(-1) === "id" && /string|number/.test(form?.kind ?? "") ? `a ${form?.kind}` : undefined;

/** Whether the names of two tools have a subject in common. */
function areRelated(one: Tool, other: Tool): boolean {
  return one.words.some((word) => !verbOf(word) && !STOP_WORDS.has(word) && other.words.includes(word));
}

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
      const aspects = isRelative ? [unit, base] : [unit, base, format, notation, prefix, idType];
      const clash = aspects.map((aspect) => oddOne(fields, aspect)).find(Boolean);
      if (!clash) return [];
      const [odd, here, model, there] = clash;
      // Unrelated tools may each count time in the unit that suits their subject.
      if (/^in (?:minute|hour|day)s$/m.test(`${here}\n${there}`) && !areRelated(odd.tool, model.tool))
        return [];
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

/** They leave the quantity the same: `total_distance` is a distance. */
const QUALIFIERS = wordSet("in total max min maximum minimum estimated average number");
/** In a set of up to this many tools, any result may feed any call. */
const SMALL_SET = 12;

interface Measure {
  tool: Tool;
  /** What is measured, whatever the unit: `distance` for `distance_km`. */
  quantity: string;
  unit: Unit;
}

function measuresIn(tool: Tool, words: string[], unit: Unit | undefined): Measure[] {
  const isQuantity = (word: string): boolean =>
    !unitOf(word) && ![QUALIFIERS, RELATIVE, STOP_WORDS].some((set) => set.has(word));
  return unit ? words.filter(isQuantity).map((quantity) => ({ tool, quantity, unit })) : [];
}

/** What a number measures is its whole name or, if that is only a unit, the phrase that its description opens with. */
function measuresOf({ tool, leaf, words, description }: Field): Measure[] {
  if (leaf?.kind !== "number") return [];
  const quantity = [words, subjectOf(description.english)]
    .map((phrase) => phrase.filter((word) => !unitOf(word) && !QUALIFIERS.has(word)).join(" "))
    .find(Boolean);
  return measuresIn(tool, quantity ? [quantity] : [], statedUnit(words, description.english));
}

/** By its output or, if it has none, by a purpose such as "Get the distance between two cities, in km". */
function returnedBy(tool: Tool): Measure[] {
  if (tool.outputs.length > 0) return tool.outputs.flatMap(measuresOf);
  const inputs = new Set(tool.fields.flatMap(({ words }) => words));
  const isOfResult = (word: string): boolean => verbOf(word)?.writes === false || word === "result";
  const told = sentencesOf(tool.purpose.english).filter((text) => wordsOf(text).some(isOfResult));
  const words = told.flatMap(wordsOf).filter((word) => !inputs.has(word));
  return measuresIn(tool, words, statedUnit([], told.join(". ")));
}

export const unitMismatch: Rule = {
  name: "unit-mismatch",
  reason: "A model passes a number from one tool's result to the next tool as it is.",
  wrong: `
    name: measure_route
    output: { properties: { distance: { type: number, description: Distance in km. } } }
    ---
    name: estimate_fuel
    input: { properties: { distance: { type: number, description: Distance in miles. } } }`,
  right: `
    name: measure_route
    output: { properties: { distance: { type: number, description: Distance in km. } } }
    ---
    name: estimate_fuel
    input: { properties: { distance: { type: number, description: Distance in km. } } }`,
  check(set) {
    const keyOf = ({ quantity, unit }: Measure): string => `${quantity} ${unit.dimension}`;
    const measures = set.tools.flatMap(returnedBy);
    const returned = groupBy(measures, keyOf);
    const units = new Set(measures.map(({ quantity, unit }) => `${quantity} ${unit.name}`));
    const byTool = groupBy(measures, ({ tool, unit }) => `${tool.name} ${unit.dimension}`);
    return eachField((field) => {
      const { leaf, words, description } = field;
      const unit = leaf?.kind === "number" ? statedUnit(words, description.english) : undefined;
      if (!unit) return undefined;
      // What a tool that the description names gives, or the same quantity from a related tool.
      const names = description.text.match(/[\w-]+/g)?.filter((word) => /.[_A-Z-]/.test(word)) ?? [];
      const source =
        names.flatMap((name) => byTool.get(`${name} ${unit.dimension}`) ?? [])[0] ??
        measuresOf(field)
          .flatMap((measure) => returned.get(keyOf(measure))?.slice(0, SMALL_SET) ?? [])
          .find(({ tool }) => set.tools.length <= SMALL_SET || areRelated(tool, field.tool));
      // Some tool gives it in the right unit, or this one converts it.
      if (!source || units.has(`${source.quantity} ${unit.name}`) || source.tool === field.tool)
        return undefined;
      if (field.tool.words.some((word) => unitOf(word) || word === "convert")) return undefined;
      return {
        ...onName(field),
        message: `\`${field.name}\` is in ${unit.name}, but \`${source.tool.name}\` returns the ${source.quantity} in ${source.unit.name}.`,
        remedy: "Use one unit in both, or have the tool take either.",
      };
    })(set);
  },
};
