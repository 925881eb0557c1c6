import { rulesOf } from "../../../runtime/values/schema-tree.js";
import { verbOf } from "../../words/vocabulary.js";
import { anyOf, fold, groupBy, named, phrases, quote, sentencesOf } from "../../words/words.js";
import type { Field, Prose, Tool } from "../model.js";
import { eachTool, type Fault, onName, onWords, type Rule } from "../rule.js";
import { unitOf } from "../text/units.js";
import { subjectOfId } from "./ids.js";

const GIVEN = "(?:set|given|provided|specified|supplied|passed|present|used|sent|filled in)";
const ABSENT = `(?:(?:not |n't )${GIVEN}|omitted|absent|missing|empty|unset|left out|unknown)`;
/** Words that set a field against another. Each is followed, or preceded, by the other's name. */
const EXCLUDES =
  phrases(`mutually exclusive, exclusive with, xor, not both, never both, but not (?:with|together), (?:only|exactly|just|at most|at least) one of,
  one or the other, (?:cannot|can't|can not|must not|may not|should not|do not|don't|never|not)(?: to)? (?:be )?(?:(?:use|combine|send|pass|give|set|provide|specify|supply|mix|sent|compatible|valid|allow|specifie|accept)(?:e?d|n)? (?:this |it )?(?:along |together )?)(?:together|with|alongside|at the same time|both),
  not together, (?:if|when) both(?=.*(?:ignored|wins|error|rejected|refused|used|prefer)), ^excludes, skip (?:this|it) (?:if|when), (?:if|when) (?:true|set|given|provided|present|this is \\w+)(?=.{1,60}(?:ignored|left out|omitted|be empty|no effect|not be ${GIVEN})), must (?:match|agree with|be consistent with|correspond to),
  incompatible with, conflicts with, alternative to, alternatively, instead of, in place of, (?:takes|has) (?:precedence|priority) over, overrides, overridden by, wins over,
  (?:ignored|no effect|not allowed|omit(?: this| it)?|leave (?:this |it )?(?:out|empty|blank)) (?:if|when) .{1,50}?${anyOf(`${GIVEN}, \\bgive, \\bpass, \\bset, \\buse, \\bprovide`)},
  (?:required|needed|only|use(?: this| it)?) (?:if|when) .{1,50}?${ABSENT}, (?:required|needed) (?:unless|if no|when no|without)`);
const EITHER = phrases(
  "either, (?:provide|give|pass|specify|supply|use|set|send) (?:this|it|one|\\S+)(?= or)",
);

/** The fields of each object whose schema ties none of them to another. */
function looseGroups({ fields }: Tool): Field[][] {
  return [...new Set(fields.map(({ siblings }) => siblings))].filter((group) => {
    const { holder } = group[0] as Field;
    return group.length > 1 && rulesOf(holder).length === 0 && holder.maxProperties === undefined;
  });
}

function fieldsNamed(sentence: string, byName: Field["byName"], isBare: boolean): Field[] {
  const tokens = [...sentence.matchAll(/[\w-]+/g)];
  return tokens.flatMap(({ 0: token, index }, position) => {
    const field = byName.get(fold(token + (tokens[position + 1]?.[0] ?? "\0"))) ?? byName.get(fold(token));
    if (!field) return [];
    // A plain word may just be a word, unless it ends its clause or stands in quotes.
    const isMarked =
      /[`'"]/.test(sentence[index - 1] ?? "") ||
      /^(?:$|[,;)]| (?:or|and|is|are|may|can|must|should|parameter|field|if|but)\b)/.test(
        sentence.slice(index + token.length),
      );
    return field.words.length > 1 ||
      (isMarked && (isBare || !/\b(?:of|default|current|this)\s$/i.test(sentence.slice(0, index))))
      ? [field]
      : [];
  });
}

/** The cue says which field counts if both are given, so a call with both is valid. */
const RANKS =
  /ignored|no effect|precedence|priority|overrid|wins|instead of|in place of|alternative|(?:if|when) both|must (?:match|agree|be consistent|correspond)|^(?:only|use)\b.* (?:if|when) |^(?:if|when|skip) /i;
const ACCEPTS_BOTH = phrases("or both, and/or, precedence, (?:is|are|be) ignored, overrides, wins");
const NEEDS_ONE = /at least|required|needed/i;
const FORBIDS_BOTH =
  /exclusive|xor|(?:not|never) both|(?:only|at most|just) one|cannot|can't|must not|incompatible|conflicts/i;
/** The sentence ties groups of fields, or holds only in some case. */
const INTRICATE = /\+|\b(?:for|when|if|with) ['"`]|\bor\b.*\band\b|\band\b.*\bor\b/i;

/** Gives the keyword only where it surely refuses no call that the prose allows. */
function remedyFor(cue: string, sentence: string, fields: Field[], prose: Prose): string {
  if (RANKS.test(cue)) return "Keep one of the fields, so that a call cannot say two things.";
  // A flag that is false, or a default that is filled in, is present without being meant.
  const isPlain =
    fields.length === 2 &&
    !INTRICATE.test(sentence) &&
    fields.every(({ form, schema }) => form?.kind !== "boolean" && schema.default === undefined);
  const names = fields.map(({ name }) => name);
  if (isPlain && FORBIDS_BOTH.test(sentence))
    return `Add \`not: { required: [${names.join(", ")}] }\` to their object.`;
  if (isPlain && NEEDS_ONE.test(cue) && !INTRICATE.test(prose.english))
    return `Add \`anyOf: [${names.map((name) => `{ required: [${name}] }`).join(", ")}]\` to their object.`;
  return "State in the schema which of them may be given together, with `oneOf`, `anyOf` or `not`.";
}

function exclusions(prose: Prose, byName: Field["byName"], own?: Field): { fields: Field[]; fault: Fault }[] {
  if (!EXCLUDES.test(prose.english) && !EITHER.test(prose.english)) return [];
  return sentencesOf(prose.english).flatMap((sentence) => {
    const cue = EXCLUDES.exec(sentence) ?? (/ or /.test(sentence) ? EITHER.exec(sentence) : null);
    if (!cue) return [];
    const looksBack =
      /both|exclusive|together|other|same time|must (?:match|agree|be consistent|correspond)/i.test(cue[0]);
    const mentioned = fieldsNamed(looksBack ? sentence : sentence.slice(cue.index), byName, looksBack);
    const speaksOfOwn = own && (EXCLUDES.test(sentence) || /\bthis\b/i.test(sentence));
    const fields = [...new Set([...(speaksOfOwn ? [own] : []), ...mentioned])];
    const isRequired = fields.some(({ required }) => required);
    if (fields.length < 2 || (isRequired && !looksBack)) return [];
    // It is plain what happens to something that is both included and excluded.
    if (fields.some(({ words }) => words.includes("exclude"))) return [];
    // A server that says which field wins accepts both, and its callers may count on that.
    if (isRequired || RANKS.test(cue[0]) || INTRICATE.test(sentence) || ACCEPTS_BOTH.test(prose.english))
      return [];
    const message = `${named(fields.map(({ name }) => name))} depend on each other only in prose: ${quote(sentence.slice(looksBack ? 0 : cue.index))}.`;
    const remedy = remedyFor(cue[0], sentence, fields, prose);
    return [{ fields, fault: { ...onWords(prose, cue[0]), message, remedy } }];
  });
}

export const exclusiveFields: Rule = {
  name: "exclusive-fields",
  reason:
    "If only prose says that fields exclude each other, the schema passes a call with both, or with neither.",
  wrong: `
    input:
      properties:
        order_id: { type: string, description: Cannot be used together with invoice_id. }
        invoice_id: { type: string }`,
  right: `
    input:
      properties:
        order_id: { type: string, description: Cannot be used together with invoice_id. }
        invoice_id: { type: string }
      oneOf: [{ required: [order_id] }, { required: [invoice_id] }]`,
  check: eachTool((tool) =>
    looseGroups(tool).flatMap((group) => {
      const { parent, byName } = group[0] as Field;
      const found = [
        ...group.flatMap((field) => exclusions(field.description, byName, field)),
        ...(parent ? [parent.description] : tool.guidance).flatMap((prose) => exclusions(prose, byName)),
      ];
      // Each side of a pair tends to say it.
      const told = new Set<Field>();
      return found.flatMap(({ fields, fault }) => {
        const isNew = fields.some((field) => !told.has(field));
        for (const field of fields) told.add(field);
        return isNew ? fault : [];
      });
    }),
  ),
};

const OPPOSITES = [
  ["enable", "disable"],
  ["enabled", "disabled"],
  ["include", "exclude"],
  ["active", "inactive"],
  ["public", "private"],
  ["show", "hide"],
  ["ascending", "descending"],
  ["visible", "hidden"],
  ["open", "closed"],
  ["idle", "busy"],
  ["free", "busy"],
  ["online", "offline"],
  ["allow", "deny"],
  ["with", "without"],
  ["newest", "oldest"],
  ["past", "upcoming"],
  ["passed", "failed"],
  ["successful", "failed"],
  ["keep", "delete"],
  ["verbose", "quiet"],
  ["draft", "published"],
];
/** Any one of each set follows from the others. */
const DERIVED: RegExp[][] = [
  [
    /^(?:start|begin|check in)\b(?! (?:line|index|cursor))/,
    /^(?:end|finish|check out)\b/,
    /^(?:duration|night|length|(?:num|number of) (?:day|night))\b/,
  ],
  [/^(?:quantity|qty)$/, /^(?:unit )?price\b/, /^(?:line )?total\b/],
  [/birth|^dob$/, /^age$/],
  [/^first name$/, /^last name$/, /^full name$/],
];

function oppositesOf({ form, words }: Field): string[][] {
  if (form?.kind !== "boolean") return [];
  // Open and closed ones may well both be included.
  if (words[0] === "include" || words[0] === "show") return OPPOSITES.filter(([yes]) => yes === words[0]);
  const negated = words.flatMap((word) =>
    ["un", "non", "no ", "not ", "skip "].map((not) => [word, not + word]),
  );
  return [...OPPOSITES, ...negated];
}

function overlaps(group: Field[]): [Field[], string][] {
  const { tool } = group[0] as Field;
  const byWords = new Map(group.map((field) => [field.words.join(" "), field]));
  const found: [Field[], string][] = [];
  // What a write creates or changes has an id and a name of its own, and so may what it stores.
  const mayRename = (subject: string): boolean =>
    tool.writes &&
    tool.words.includes(subject.split(" ").at(-1) ?? "") &&
    ["create", "update", "rename", "upsert"].includes(verbOf(tool.verb)?.meaning ?? "");
  for (const field of group) {
    const subject = subjectOfId(field);
    const twin =
      subject &&
      !mayRename(subject) &&
      ["name", "email", "number", "slug"].map((word) => byWords.get(`${subject} ${word}`)).find(Boolean);
    // A server that offers an id or else a name does so on purpose.
    const isOffer = (other: Field): boolean => !(field.required && other.required);
    if (twin && !isOffer(twin)) found.push([[field, twin], `both say which ${subject} is meant`]);
    const plain = /^(.+) (?:code|id)$/.exec(field.words.join(" "))?.[1] ?? "";
    const spelled = byWords.get(plain) ?? (subject ? undefined : byWords.get(`${plain} name`));
    if (
      spelled?.form?.kind === "string" &&
      /^(?:the )?(?:\w+ )?name\b/i.test(spelled.description.english) &&
      !mayRename(plain) &&
      !isOffer(spelled)
    )
      found.push([[field, spelled], `both say which ${plain} is meant`]);
    for (const [yes = "", no = ""] of oppositesOf(field)) {
      const opposite =
        field.words.includes(yes) &&
        byWords.get(field.words.map((word) => (word === yes ? no : word)).join(" "));
      if (opposite && opposite.form?.kind === "boolean") found.push([[field, opposite], "are opposites"]);
    }
  }
  const measured = group.filter(({ leaf }) => leaf?.kind === "number");
  const quantityOf = ({ words }: Field): string =>
    words.filter((word, index) => index === 0 || !unitOf(word)).join(" ");
  for (const same of groupBy(measured, quantityOf).values())
    if (same.length > 1) found.push([same, "give one quantity twice"]);
  for (const patterns of DERIVED) {
    const fields = patterns.map((pattern) => group.find(({ words }) => pattern.test(words.join(" "))));
    if (fields.every(Boolean)) found.push([fields as Field[], "follow from each other"]);
  }
  return found;
}

export const redundantFields: Rule = {
  name: "redundant-fields",
  reason: "Fields that say the same thing twice can disagree, and then the executor has to guess.",
  wrong: "customer_id: { type: string }\ncustomer_name: { type: string }",
  right: "customer_id: { type: string }",
  check: eachTool((tool) =>
    looseGroups(tool)
      .flatMap(overlaps)
      // Where prose relates them, that is the finding.
      .filter(([fields]) =>
        fields.every(({ description, readable }) => readable && !EXCLUDES.test(description.english)),
      )
      .filter(
        ([fields]) =>
          !fields.some(({ description }) =>
            fields.some(
              (other) => other.description !== description && description.text.includes(other.name),
            ),
          ),
      )
      .map(([fields, why]) => ({
        ...onName(fields.at(-1) as Field),
        message: `${named(fields.map(({ name }) => name))} ${why}, so they can disagree.`,
        remedy: "Remove one of them, or state in the schema which may be given together.",
      })),
  ),
};
