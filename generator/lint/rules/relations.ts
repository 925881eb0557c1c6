import { rulesOf } from "../../../runtime/values/schema-tree.js";
import { fold, named, phrases, quote, sentencesOf } from "../../words/words.js";
import type { Field, Prose, Tool } from "../model.js";
import { amongSiblings, eachTool, type Fault, onName, onWords, type Rule } from "../rule.js";
import { membersOf } from "./enums.js";
import { WRAPPER } from "./gaps.js";

const GIVEN = "(?:set|given|provided|specified|supplied|passed|present|included|used|sent)";
const ABSENT = `(?:(?:not|n't)(?: ${GIVEN}|$)|omitted|absent|missing|empty|unset|unknown|left out)`;
const NOT = "(?:cannot|can't|can not|must not|may not|should not|do not|don't|never|not)";
const FORBIDS_BOTH =
  phrases(`mutually exclusive, exclusive with, xor, (?:not|never) both, (?:only|just|at most) one of,
  ${NOT} both be, incompatible with, conflicts with, (?:omit|leave (?:empty|out|blank)) (?:if|when)(?=.* (?:${GIVEN}|using|giving|passing)),
  ${NOT} (?:be )?(?:${GIVEN}|use|send|pass|give|provide|specify|combined?|compatible|allowed)(?: this| it)? (?:together|with|along with|alongside|at the same time|in (?:conjunction|combination)|both|if|when)`);
const NEEDS_ONE =
  phrases(`(?:at least|exactly) one of, either(?=.* or ), (?:provide|give|pass|specify|supply|needs?|requires|use(?= this))(?=(?: an?| the)? \\S+(?: \\S+)? or ), one of(?=.* (?:is required|must be ${GIVEN})),
  (?:required|needed|mandatory|must be ${GIVEN}) (?:unless|without|(?:if|when|whenever) (?:no|.{1,50}?${ABSENT}))`);
/** A tool that says which field wins accepts both, and its callers may count on that. */
const ACCEPTS_BOTH = phrases("or both, and/or, precedence, (?:is|are|be) ignored, overrides, wins");
/** The sentence ties groups of fields, or holds only in some case. */
const INTRICATE = /\+|\b(?:for|when|if|with) ['"`]|\bor\b.*\band\b|\band\b.*\bor\b/i;
const DEPENDS =
  phrases(`(?<!not )(?:required|mandatory)(?: only)? (?:if|when|for|with), requires, ^needs, only (?:\\w+ )?(?:together|in (?:combination|conjunction)) with,
  must (?:also )?be ${GIVEN}, must also, (?<=,\\s)also (?:pass|give|provide|specify|set|send),
  only (?:valid|allowed|accepted) (?:if|when|for|with),
  (?:can|may) only be ${GIVEN} (?:if|when|for|with|in)`);

/** The fields of an object by the members of their enums. */
const byMember = amongSiblings(
  (siblings) =>
    new Map(siblings.flatMap((field) => membersOf(field).map((member) => [member, field] as const))),
);

/** The fields of one object that a sentence names. */
function fieldsNamed(markdown: string, { byName }: Field): Field[] {
  const sentence = markdown.replaceAll("\\_", "_");
  const tokens = [...sentence.matchAll(/[\w-]+/g)];
  return tokens.flatMap(({ 0: token, index }, position) => {
    const field = byName.get(fold(token + (tokens[position + 1]?.[0] ?? "\0"))) ?? byName.get(fold(token));
    if (!field) return [];
    // A plain word may just be a word, unless it ends its clause or stands in quotes.
    const isMarked =
      /[`'"*]/.test(sentence[index - 1] ?? "") ||
      (/^(?:$|[,;)=]| (?:or|and|is|are|may|can|must|should|parameter|field|if|but)\b)/.test(
        sentence.slice(index + token.length),
      ) &&
        !/\b(?:default|current|this|an?|\d)\s$/i.test(sentence.slice(0, index)));
    return field.words.length > 1 || isMarked ? [field] : [];
  });
}

interface Statement {
  sentence: string;
  prose: Prose;
  /** The field whose description it is in. */
  own?: Field;
  /** Any field of the object that it is about. */
  member: Field;
}

/** For each object whose schema ties no field to another, the sentences that might. */
function statementsOf({ fields, guidance }: Tool): Statement[][] {
  return [...new Set(fields.map(({ siblings }) => siblings))].flatMap((group) => {
    const member = group[0] as Field;
    const { holder, parent } = member;
    if (group.length < 2 || rulesOf(holder).length > 0 || holder.maxProperties !== undefined) return [];
    const read = (prose: Prose, own?: Field): Statement[] =>
      sentencesOf(prose.english).map((sentence) => ({ sentence, prose, own, member }));
    const around = parent ? [parent.description] : guidance;
    return [
      [...group.flatMap((own) => read(own.description, own)), ...around.flatMap((prose) => read(prose))],
    ];
  });
}

/** Gives the keyword only where it surely refuses no call that the prose allows. */
function remedyFor({ sentence, prose }: Statement, fields: Field[]): string {
  // A flag that is false, or a default that is filled in, is present without being meant.
  const isPlain =
    fields.length === 2 &&
    !INTRICATE.test(prose.english) &&
    fields.every(({ form, schema }) => form?.kind !== "boolean" && schema.default === undefined);
  const names = fields.map(({ name }) => name);
  const each = names.map((name) => `{ required: [${name}] }`).join(", ");
  const needsOne = /\bexactly one|\b(?:one of|either)\b.*\b(?:must be|is required)/i.test(sentence);
  if (isPlain && needsOne && (FORBIDS_BOTH.test(sentence) || /exactly/i.test(sentence)))
    return `Add \`oneOf: [${each}]\` to their object.`;
  if (isPlain && FORBIDS_BOTH.test(sentence))
    return `Add \`not: { required: [${names.join(", ")}] }\` to their object.`;
  if (isPlain && /at least|required|needed/i.test(sentence))
    return `Add \`anyOf: [${each}]\` to their object.`;
  return "State in the schema which of them may be given together, with `oneOf`, `anyOf` or `not`.";
}

const exclusionIn = (sentence: string): string | undefined =>
  (FORBIDS_BOTH.exec(sentence) ?? NEEDS_ONE.exec(sentence))?.[0];

export const exclusiveFields: Rule = {
  name: "exclusive-fields",
  reason:
    "If only prose says that fields exclude each other, the schema passes a call with both, or with neither.",
  wrong: `
    order_id: { type: string, description: Cannot be used together with invoice_id. }
    invoice_id: { type: string }`,
  right: `
    input:
      properties:
        order_id: { type: string, description: Cannot be used together with invoice_id. }
        invoice_id: { type: string }
      oneOf: [{ required: [order_id] }, { required: [invoice_id] }]`,
  check: eachTool((tool) => {
    // Each field of a group tends to say it.
    const told = new Set<Field>();
    const said = new Set<string>();
    return statementsOf(tool)
      .flat()
      .flatMap((statement): Fault | [] => {
        const { sentence, prose, own, member } = statement;
        const cue = exclusionIn(sentence);
        if (!cue || ACCEPTS_BOTH.test(prose.english)) return [];
        // "Either" and "one of" list the fields themselves, and otherwise are about values.
        const isListing = /either|one of|^(?:provide|give|pass|specify|supply|needs?|requires|use)$/i.test(
          cue,
        );
        const mentioned = fieldsNamed(isListing ? sentence.slice(sentence.indexOf(cue)) : sentence, member);
        const fields = [
          ...new Set(own && (!isListing || /\bthis or\b/.test(sentence)) ? [own, ...mentioned] : mentioned),
        ];
        if (
          fields.length < 2 ||
          fields.some(({ required }) => required) ||
          said.has(sentence) ||
          fields.filter((field) => told.has(field)).length > 1
        )
          return [];
        for (const field of fields) told.add(field);
        said.add(sentence);
        return {
          ...onWords(prose, cue),
          message: `${named(fields.map(({ name }) => name))} depend on each other only in prose: ${quote(sentence)}.`,
          remedy: remedyFor(statement, fields),
        };
      });
  }),
};

/** The fields that a sentence makes depend on another field, or on a member of another's enum. */
function dependents({ sentence, own, member }: Statement): Field[] {
  const cue = DEPENDS.exec(sentence);
  // No schema can test what the caller wants.
  if (!cue || exclusionIn(sentence) || own?.required || /\bif you (?:would|want|wish)/i.test(sentence))
    return [];
  const tokens = sentence.slice(cue.index).match(/[\w-]+/g) ?? [];
  const fields = new Set([
    ...(own ? [own] : []),
    ...fieldsNamed(sentence, member),
    ...(own ? tokens.flatMap((token) => byMember(member).get(token) ?? []) : []),
  ]);
  const optional = [...fields].filter(({ required }) => !required);
  // A field that needs one that is always there needs nothing, unless it needs a certain value of it.
  const isOpen =
    optional.length > 1 ||
    [...fields].some(
      ({ required, leaf, enumerated }) => required && (enumerated || leaf?.kind === "boolean"),
    );
  return fields.size > 1 && isOpen ? optional.slice(0, own ? 1 : undefined) : [];
}

export const dependentFields: Rule = {
  name: "dependent-fields",
  reason: "If only prose says that one field needs another, the schema passes a call that lacks it.",
  wrong: `
    insured: { type: boolean, description: Whether to insure the parcel. }
    value_cents: { type: integer, description: Required when insured is true. }`,
  right: `
    input:
      properties:
        insured: { type: boolean, description: Whether to insure the parcel. }
        value_cents: { type: integer, description: Required when insured is true. }
      if: { properties: { insured: { const: true } }, required: [insured] }
      then: { required: [value_cents] }`,
  check: eachTool((tool) =>
    statementsOf(tool).flatMap((statements) => {
      const found = statements.filter((statement) => dependents(statement).length > 0);
      if (!found[0]) return [];
      const names = [...new Set(found.flatMap(dependents).map(({ name }) => name))];
      return {
        ...onWords(found[0].prose, found[0].sentence),
        message: `Only prose says when to give ${named(names)}: ${quote(found[0].sentence)}.`,
        remedy: "State it in the schema too, with `dependentRequired` or with `if` and `then`.",
      };
    }),
  ),
};

/** The other place for a field's value: outside its wrapper, under its name without `body_`, or as its id. */
function twinOf({ parent, name, words, byName, form, depth, description }: Field): Field | undefined {
  const isWrapped = parent?.depth === 1 && parent.form?.kind === "object" && WRAPPER.test(parent.name);
  const plain = isWrapped ? name : depth === 1 && /^(?:body|query|path|header)_(.+)/.exec(name)?.[1];
  // A name beside a new name is a rename, and a `query_type` is no second `type`.
  if (plain && /^(?:name|key|title)$/i.test(plain)) return undefined;
  if (isWrapped) return parent.byName.get(fold(name));
  if (plain) return words[0] === "body" || words.at(-1) === "id" ? byName.get(fold(plain)) : undefined;
  // A page's number and a cursor both say where a list goes on.
  if (name === "page" && !description.text) return byName.get("cursor");
  const id = depth === 1 ? byName.get(fold(`${name}id`)) : undefined;
  const hasId = form?.kind === "object" && form.properties.some((property) => property.name === "id");
  return hasId && !id?.description.text ? id : undefined;
}

export const redundantFields: Rule = {
  name: "redundant-fields",
  reason:
    "With two fields for one value, a model fills the one that the tool ignores, or makes them disagree.",
  wrong: `
    ids: { type: string }
    body: { type: object, properties: { ids: { type: string } } }`,
  right: "ids: { type: string }",
  check: eachTool(({ fields }) =>
    fields.flatMap((field) => {
      const twin = twinOf(field);
      if (!twin || twin === field.parent) return [];
      return {
        ...onName(field),
        message: `\`${twin.path}\` and \`${field.path}\` are two places for one value.`,
        remedy: "Remove one of them or, if they differ, describe how.",
      };
    }),
  ),
};
