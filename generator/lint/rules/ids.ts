import { ID_WORDS, NEGATION } from "../../words/vocabulary.js";
import { anyOf, leadUpTo, phrases, quote, wordSet, wordsOf } from "../../words/words.js";
import type { Field, ToolSet } from "../model.js";
import { eachField, onDescription, onWords, type Rule } from "../rule.js";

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
const JUST_NAME = /^(?:the |a )?(?:[\w'’]+ ){0,2}name\b/i;
/** Things that have both an id and a name that people call them by. */
const ENTITIES = wordSet(`
  customer account assignee ticket invoice payment employee vendor supplier merchant member warehouse subscription
  patient manager reviewer order doctor hotel restaurant student teacher course venue guest tenant
  driver vehicle technician courier clinic department approver candidate applicant passenger buyer seller`);
/** Records too, though an existing API often knows them by a unique name. */
const PARTIES = wordSet(`
  organization organisation team author provider carrier insurer nurse physician depot pharmacy hospital office
  site facility group runner pipeline campaign calendar board playlist`);
const OF_A_PERSON = /^(?:who(?:m|se)?\b|(?:the )?\w+ who\b|identifies\b)/i;
/** A system keeps the names of these unique. */
const UNIQUELY_NAMED = wordSet(
  "container image volume network branch repo repository host package bucket database table column field file",
);
/** So have these, but often a name is all that a system knows of them. */
const OFTEN_NAMED = wordSet("user project team product agent contact client workspace company store channel");
const ASSIGNED = wordSet("team product agent contact");
const SAYS_WHICH =
  /\b(?:ids?|identifier|uuid|\w*names?|login|handle|slug|key|e-?mail|code|number|url|uri|path|address|title|sku|e\.g|such as|example|like|sort\w*|text|json|auth\w*|token)\b|["'`]/i;
const WRITTEN = wordSet("message comment note reply post review answer reason");
const SEARCHES = wordSet("query search q filter keyword term text");

function couldBeEither(field: Field, subjects: ReadonlySet<string>): boolean {
  const { words, description, schema, name } = field;
  const subject = words.filter((word) => !["ref", "target", "source", "from", "to"].includes(word)).join(" ");
  // What a write assigns or adds has to be one record, whatever a search may take.
  const isRecord =
    ENTITIES.has(subject) || subjects.has(subject) || (field.tool.writes && ASSIGNED.has(subject));
  const isNamedRecord =
    subjects.has(subject) &&
    !UNIQUELY_NAMED.has(subject) &&
    wordsOf(description.english).slice(0, 3).includes(subject);
  const isParty =
    !field.tool.listed &&
    (PARTIES.has(subject) || isNamedRecord || (words.length === 1 && OF_A_PERSON.test(description.english)));
  if (!isRecord && !isParty) return false;
  const isSought =
    field.tool.listed || !(isParty || ENTITIES.has(subject)) ? /search|filter/i : /search for/i;
  if (isSought.test(description.english)) return false;
  if (
    subject === "order" &&
    !/\b(?:the|which|an) order\b(?! (?:of|in|to (?:sort|return)))/i.test(description.english)
  )
    return false;
  const isShown = schema.examples !== undefined || schema.default !== undefined;
  // Longer text is a message or the like, named after what it becomes.
  const names =
    (isParty && !WRITTEN.has(subject)) || ENTITIES.has(subject) || OFTEN_NAMED.has(subject)
      ? description.text.length < 100
      : /^which\b/i.test(description.english);
  return (
    names &&
    !isShown &&
    description.english !== "" &&
    !SAYS_WHICH.test(description.english) &&
    !field.tool.purpose.text.includes(`${name} name`)
  );
}

function subjectsIn({ tools }: ToolSet): Set<string> {
  return new Set(
    tools.flatMap(({ fields, outputs }) =>
      [...fields, ...outputs].flatMap((field) => subjectOfId(field) || []),
    ),
  );
}

export const idOrName: Rule = {
  name: "id-or-name",
  reason:
    "Where a field could hold an id or a name, a model sends the name that the user said, which is not unique.",
  wrong: "customer: { type: string, description: The customer to look up. }",
  right: 'customer_id: { type: string, description: "Id of the customer, such as cus_7." }',
  check(set) {
    const subjects = subjectsIn(set);
    return eachField((field) => {
      const { leaf, name, description, schema, words } = field;
      if (
        leaf?.kind !== "string" ||
        field.enumerated ||
        leaf.format ||
        words.some((word) => SEARCHES.has(word))
      )
        return undefined;
      const text = description.english;
      const match = ID_OR_NAME.exec(text);
      const remedy = "Take only the id, in a field whose name ends in `id`, and say which tool gives it.";
      // Where names are unique, as those of containers are, or each form has an example, taking both is a design.
      // So it is in a list, unless the names are those of people and the like.
      const misleads =
        (field.tool.listed
          ? words.some((word) => ENTITIES.has(word)) && !/slug|login|e-?mail|user ?name|key/i.test(text)
          : !words.some((word) => UNIQUELY_NAMED.has(word))) && !/e\.g|example/i.test(text);
      if (
        match &&
        misleads &&
        !NEGATION.test(leadUpTo(text, match.index) + match[0]) &&
        !/\b(?:search|filter|match)/i.test(text)
      )
        return {
          ...onWords(description, match[0]),
          message: `\`${name}\` takes an id or a name: ${quote(match[0])}.`,
          remedy,
        };
      if (leaf.pattern || schema.from) return undefined;
      if (subjectOfId(field) && JUST_NAME.test(text) && !wordsOf(text).some((word) => ID_WORDS.has(word)))
        return {
          ...onDescription(field),
          message: `\`${name}\` is named as an id but described as a name: ${quote(text)}.`,
          remedy,
        };
      if (!couldBeEither(field, subjects)) return undefined;
      return {
        ...onDescription(field),
        message: `Nothing says whether \`${name}\` is an id or a name: ${quote(text)}.`,
        remedy: `Call it \`${name}_id\` or \`${name}_name\`, and give an example.`,
      };
    })(set);
  },
};

/** Digits that are a label: they may start with 0, and nobody adds them up. */
const LABEL =
  /\b(?:zip|postal code|postcode|phone|(?:account|card|tracking|routing|serial|invoice|booking|confirmation|passport|patient|customer|policy|licen[cs]e|member(?:ship)?) (?:number|no|ref|reference)|sku|isbn|ean|pin|iban)(?: code| number)?$/;
const DESCRIBED_AS_ID =
  /^(?:the |a |an )?(?:unique )?(?:id|identifier) (?:of|for)\b|^identifies\b|^(?:the )?[\w'’]+ (?:id|identifier)(?:[.,]|$)/i;
const ON_PURPOSE = phrases("integer, numeric(?:al)?, index, sequential, position");

export const numericId: Rule = {
  name: "numeric-id",
  reason: "A number invites a model to count or guess, loses leading zeros, and is rounded above 2^53.",
  wrong: "order_id: { type: number, description: Id of the order. }",
  right: "order_id: { type: string, description: Id of the order. }",
  check(set) {
    const ids = set.tools
      .flatMap(({ fields, outputs }) => [...fields, ...outputs])
      .filter((field) => subjectOfId(field) !== undefined);
    const isConvention =
      ids.length > 1 && ids.filter(({ leaf }) => leaf?.kind === "number").length * 2 > ids.length;
    return eachField((field) => {
      const { leaf, name, words, description, tool } = field;
      if (leaf?.kind !== "number" || leaf.enum) return undefined;
      const isLabel = LABEL.test(words.join(" "));
      if (!isLabel && subjectOfId(field) === undefined && !DESCRIBED_AS_ID.test(description.english))
        return undefined;
      // A small range, or a system that has integers for ids, shows that the author chose so.
      const isSmall = (leaf.maximum ?? Number.POSITIVE_INFINITY) < 100_000;
      const isChosen =
        ON_PURPOSE.test(description.english) || (leaf.integer && (isConvention || tool.listed !== undefined));
      if (!isLabel && (isSmall || isChosen)) return undefined;
      const harm = isLabel
        ? "loses leading zeros"
        : leaf.integer
          ? "is rounded above 2^53"
          : "lets 1.5 pass and is rounded above 2^53";
      return {
        at: tool.places.keyword(leaf, "type"),
        message: `\`${name}\` is an identifier typed as ${leaf.integer ? "an integer" : "a number"}, which ${harm}.`,
        remedy: `Write \`type: string\`${isLabel ? "" : ` or, if the system's ids are numbers, \`type: integer\`${tool.listed ? "" : " with a description that says so"}`}.`,
      };
    })(set);
  },
};
