import { rulesOf } from "../../../runtime/values/schema-tree.js";
import { groupBy, named, phrases, quote, sentencesOf, stemOf, wordsOf } from "../../words/words.js";
import type { Field } from "../model.js";
import { eachField, eachTool, type Fault, onName, onWords, type Rule } from "../rule.js";
import { mentions } from "../similar.js";
import { openingOf, subjectOf } from "../text/subject.js";
import { statedUnit, unitOf } from "../text/units.js";
import { dateNotationIn } from "./dates.js";

/** For words of a description that something else about the field belies: `fact` follows "but". */
export function belied({ name, description }: Field, words: string, fact: string, remedy: string): Fault {
  return {
    ...onWords(description, words),
    message: `The description of \`${name}\` says ${quote(words)}, but ${fact}.`,
    remedy,
  };
}

const A_LIST = /^(?:(?:JSON|ordered) )?(?:list|array) of \S+/i;
const A_MAP = /^(?:JSON |key[- /]value )?(?:map|dictionary|dict|object) (?:of|with|containing) \S+/i;
const A_FLAG =
  /^(?:(?:indicates |determines )?whether\b(?!.* or (?!not))|(?:if|when) (?:set to )?\W?true\b|(?:set to )?\W?true\W? (?:if|to)\b|boolean(?! (?!(?:value|flag|to|that|which|for|if|whether|\w+ing)\b)\w)|flag (?:to|indicating)\b).*/i;
const JOINED =
  /\b(?:comma|space|semicolon|pipe)[- ](?:separated|delimited)|\bseparated (?:by|with) (?:a )?commas?/i;
const SERIALIZED = /^JSON[- ](?:seriali[sz]ed|encoded|string)\b/i;
const ENCODED = /separat|delimit|comma|json|encoded|per line|new ?line|\w, ?\w+["'`]|["'`]\w+,|\[/i;
const PLAIN_DATE = /(?<![\w-])yyyy-mm-dd(?![\w-]|\W{0,2}t?hh| ?\[)/i;

/** The words that describe another type than the field has, and what it has. */
function otherType({ form, leaf, description, schema }: Field): [string | undefined, string] | undefined {
  const text = description.english;
  const opening = openingOf(text);
  const opens = (...patterns: RegExp[]): string | undefined =>
    patterns.map((pattern) => pattern.exec(opening)?.[0]).find(Boolean);
  if (form?.kind === "array" && leaf?.kind === "object")
    return [
      opens(/^(?:list|array) of (?:\w+ )?(?:names|ids|strings)\b(?! and| with)/i),
      "its items are objects",
    ];
  if (form?.kind === "array")
    return [
      opens(SERIALIZED) ?? (/array|\[/i.test(text) ? undefined : JOINED.exec(opening)?.[0]),
      "it is an array",
    ];
  if (form?.kind === "boolean")
    return [opens(A_LIST, A_MAP, /^(?:number|name|id) of \S+/i), "it is a boolean"];
  if (form?.kind === "number") {
    const decimal =
      /(?:e\.g\.?,?|such as|between|from|to|and) (?<!version )\d+\.\d*[1-9]\d?\b(?![.\d]\d| ?[a-z%])|\b(?:float|floating[- ]point|0\.0 (?:to|and) 1\.0)\b/i;
    const words =
      opens(A_LIST, A_MAP, /^name of \S+/i) ??
      /\b(?:yyyy-mm-dd|hh:mm)\b/i.exec(text)?.[0] ??
      JOINED.exec(opening)?.[0] ??
      (form.enum || /\b[01]\b/.test(text) ? undefined : opens(A_FLAG)) ??
      (form.integer && !/\binteger\b/i.test(text) ? decimal.exec(text)?.[0] : undefined);
    return [words, `it is ${form.integer ? "an integer" : "a number"}`];
  }
  if (form?.kind !== "string") return undefined;
  if (form.enum?.every((member) => /^(?:asc|desc)(?:ending)?$/i.test(member)))
    return [
      /\b(?:field|column|attribute) (?:to|by which to) (?:sort|order)/i.exec(
        opening.split(/order|direction/i)[0] ?? "",
      )?.[0],
      "its enum holds directions",
    ];
  // One class of characters that lacks the comma.
  if (/^\^\[(?:\w-\w|\w)+-?\][*+]\$$/.test(form.pattern ?? ""))
    return [JOINED.exec(opening)?.[0], "its pattern refuses a separator"];
  if (form.enum) return [JOINED.exec(opening)?.[0], "its enum takes one value"];
  if (form.format === "date") return [opens(/^(?:\w+ )?date and time/i), "its format is `date`"];
  const date = /\btime|\bor\b/i.test(sentencesOf(text).find((sentence) => PLAIN_DATE.test(sentence)) ?? "")
    ? undefined
    : PLAIN_DATE.exec(text)?.[0];
  if (date && form.format === "date-time") return [date, "its format is `date-time`"];
  if (date && /^[\d-]{10}T/.test(String(schema.examples?.[0]))) return [date, "its example has a time"];
  const notation = dateNotationIn(text);
  if (notation && /^(?:\w+ )?time\b/i.test(opening) && !/hh|\d:\d/i.test(text))
    return [notation, "it is called a time, for which that leaves no room"];
  const sample = [schema.default, ...(schema.examples ?? [])].find((value) => /^\d/.test(String(value)));
  if (notation && sample && !String(sample).replace(/\d/g, "0").startsWith(notation.replace(/\w/g, "0")))
    return [notation, `its default or example is ${JSON.stringify(sample)}`];
  if (form.pattern || schema.examples) return undefined;
  const flag = /["'`]|\byes\b/i.test(text) ? undefined : opens(A_FLAG);
  // A list that can hold only one value is written as that value.
  const isWritten = ENCODED.test(text) || /\bonly \S+ is\b/i.test(text);
  return [flag ?? (isWritten ? undefined : opens(A_LIST, A_MAP)), "it is a string"];
}

export const typeDisagrees: Rule = {
  name: "type-disagrees",
  reason:
    "Where a description and a type differ, a model sends what the schema refuses or the tool misreads.",
  wrong: "tags: { type: string, description: A list of tags for the order. }",
  right: "tags: { type: array, items: { type: string }, description: A list of tags for the order. }",
  check: eachField((field) => {
    const [words, fact = ""] = otherType(field) ?? [];
    const remedy = "Correct the schema, or say how the value is written in the type that it has.";
    return words ? belied(field, words, fact, remedy) : undefined;
  }),
};

const MAY_BE_ABSENT =
  /^\W*optional\b(?!ly)|[(,] ?optional[).,](?<=^[^:]*)|(?<=\. )optional\.|\b(?:this|it)(?: \w+)? is optional|(?<=^|[.;(] ?)(?:if|when) (?:omitted|not (?:set|given|provided|specified|supplied))|\b(?:required|must be \w+) (?:unless|if \S+ is not)\b[^.]*|(?<=^|[.;,(] ?)(?:defaults? (?:to|is)|the default (?:value )?is|default:) [^\s)]+/i;
const MUST_BE_GIVEN =
  /(?<=^\W*|\. )(?:required|mandatory)(?=\W*[.:]|\W*$)|\(required\)|\bthis \w+ is (?:required|mandatory)(?=\.|$)/i;

export const requiredDisagrees: Rule = {
  name: "required-disagrees",
  reason:
    "A model leaves out a field that the tool needs, or invents a value for one that it could do without.",
  wrong: `
    input:
      properties:
        note: { type: string, description: Optional note for the driver. }
      required: [note]`,
  right: "note: { type: string, description: Optional note for the driver. }",
  check: eachField((field) => {
    const { required, description, schema, name, holder, forms } = field;
    if (!required) {
      const words = MUST_BE_GIVEN.exec(description.english)?.[0];
      const isConditional =
        rulesOf(holder).length > 0 || /\b(?:if|when|unless|either)\b/i.test(description.text);
      return words && !isConditional && schema.default === undefined
        ? belied(field, words, "it is not in `required`", "Add it to `required`, or correct the description.")
        : undefined;
    }
    // Strict modes require every field, and take null for one that is left out. A constant tags a union.
    const isNullable = schema.kind === "union" && schema.branches.length > forms.length;
    if (isNullable || forms.some((form) => "enum" in form && form.enum?.length === 1)) return undefined;
    // Told which value to send, a model has no use for the default.
    if (/^must be (?:set to )?\W?(?:true|false)\b/i.test(description.english)) return undefined;
    const words = MAY_BE_ABSENT.exec(description.english)?.[0];
    if (words)
      return belied(field, words, "it is required", "Take it out of `required`, or correct the description.");
    if (schema.default === undefined) return undefined;
    return {
      ...onName(field),
      message: `\`${name}\` is required, so its default ${JSON.stringify(schema.default)} is never used.`,
      remedy: "Take it out of `required`, or remove the default.",
    };
  }),
};

/** Kinds of value of which none can stand for another. */
const KINDS = [
  "ids?, identifiers?, uuid, gid",
  "names?, username, title",
  "e ?mail(?: address)?",
  "url, uri, link",
  "phone(?: number)?",
  "(?:postal|zip|post) ?code, zip",
  "city, town",
  "country",
  "airport code, iata code",
  "currency(?: code)?",
  "age",
  "year",
  "latitude, lat",
  "longitude, lon, lng",
  "date, timestamp",
].map((list) => ({ anywhere: phrases(list), last: new RegExp(`${phrases(list).source}$`) }));
const OPPOSITES = [
  ["min, minimum, lowest, least", "max, maximum, highest, most"],
  ["start\\w*, begin\\w*, first", "end\\w*, last"],
  ["enabl\\w+", "disabl\\w+"],
  ["includ\\w+", "exclud\\w+"],
  ["width", "height"],
  ["source", "destination"],
].flatMap(([a = "", b = ""]) => [
  [phrases(a), phrases(b)],
  [phrases(b), phrases(a)],
]) as [RegExp, RegExp][];

const DENIES = phrases("exempt, restricted, disabled?, blocked, forbidden, prevent, skip, hide, hidden");
const AFFIRMS = /^whether\b.* (?:(?:is|are) (?:allowed|enabled|permitted|visible|shown)|can|may|must)\b/i;
const TURNS = /\b(?:dis|un|non|ex)[a-z]{3,}|\b(?:only|false|off|bypass|omit|ignor|limit|without|not?\b)/i;

/** The word by which a flag's name denies what its description affirms. */
function inverted({ form, words, description }: Field): string | undefined {
  const word = form?.kind === "boolean" ? DENIES.exec(words.join(" "))?.[0] : undefined;
  const opening = openingOf(description.english).replace(/ or not\b/i, "");
  const agrees = !word || mentions(description.text, [word]) || TURNS.test(opening);
  return !agrees && AFFIRMS.test(opening) ? word : undefined;
}

/** What the name of a field promises and its description belies. */
function otherMeaning({ name: written, words, description }: Field): string | undefined {
  const text = description.english;
  const [name, subject] = [words.join(" "), subjectOf(text).join(" ")];
  const unit = words.length > 1 ? unitOf(words.at(-1) as string) : undefined;
  const stated = unit && statedUnit([], text);
  if (stated && stated.dimension === unit.dimension && !wordsOf(text).some((word) => unitOf(word) === unit))
    return unit.name;
  if (/^(?:date|month|year)$/.test(written) && /^number of/i.test(openingOf(text))) return name;
  const [own, said] = [name, subject].map((words) => KINDS.find(({ last }) => last.test(words)));
  // A city or a country is given by its name, and any name may be called an identifier.
  const isSame = said === KINDS[1] ? /(?:city|town|country)$/.test(name) : /identifier$/.test(subject);
  // "The postal code of the city" offers no city, though "the id of the city" says how one is given.
  const offered = said && KINDS.indexOf(said) > 1 ? text.replace(/ (?:of|for) (?:the|an?) \w+/, "") : text;
  if (own && said && !isSame && !said.anywhere.test(name) && !own.anywhere.test(offered))
    return own.last.exec(name)?.[0];
  const opposed = OPPOSITES.find(
    ([word, opposite]) =>
      word.test(name) && !opposite.test(name) && opposite.test(subject) && !word.test(text),
  );
  return opposed?.[0].exec(name)?.[0];
}

export const nameDisagrees: Rule = {
  name: "name-disagrees",
  reason: "A model fills a field by its name, even where the description asks for something else.",
  wrong: "city: { type: string, description: Postal code of the depot. }",
  right: "postal_code: { type: string, description: Postal code of the depot. }",
  check: eachField((field) => {
    const promised = field.leaf?.kind === "object" ? undefined : (inverted(field) ?? otherMeaning(field));
    const remedy = "Rename the field, or correct the description.";
    return promised
      ? belied(field, openingOf(field.description.english), `its name says ${quote(promised)}`, remedy)
      : undefined;
  }),
};

/** Of fields with one description, those that it is not about, if it is plainly about another. */
function miscopied(twins: Field[]): Fault | undefined {
  const { description } = twins[0] as Field;
  const told = new Set(wordsOf(sentencesOf(description.english)[0] ?? "").map(stemOf));
  // Of `fromdate` and `todate`, a text that says "from" is about the first.
  const side = (field: Field): string[] =>
    /^(?:from|to|start|end|min|max)(?=date|time)/.exec(field.name)?.slice(0, 1) ?? field.words;
  const isAbout = (field: Field): boolean => side(field).every((word) => told.has(stemOf(word)));
  const owner = twins.find(isAbout);
  const others = twins.filter(
    (field) =>
      !isAbout(field) &&
      !description.text.includes(field.name) &&
      !owner?.words.every((word) => field.words.includes(word)),
  );
  if (!owner || !others[0]) return undefined;
  return {
    ...onWords(others[0].description, description.text),
    message: `${named(others.map(({ name }) => name))} ${others.length > 1 ? "have" : "has"} the description of \`${owner.name}\`: ${quote(description.text)}.`,
    remedy: "Describe each field by what sets it apart.",
  };
}

export const copiedDescription: Rule = {
  name: "copied-description",
  reason: "A description that was copied from another field makes a model send that field's value.",
  wrong: `
    sender: { type: string, description: Address of the sender. }
    recipient: { type: string, description: Address of the sender. }`,
  right: `
    sender: { type: string, description: Address of the sender. }
    recipient: { type: string, description: Address of the recipient. }`,
  check: eachTool(({ fields }) =>
    [...new Set(fields.map(({ siblings }) => siblings))].flatMap((siblings) => {
      // The description of a shared object is that of its type, and a deprecated field may be an alias.
      const described = siblings.filter(
        ({ description, leaf, schema }) =>
          description.english && !schema.deprecated && leaf?.kind !== "object",
      );
      return [...groupBy(described, ({ description }) => description.text).values()].flatMap((twins) =>
        twins.length > 1 ? (miscopied(twins) ?? []) : [],
      );
    }),
  ),
};
