import { EXAMPLE_CUE, NEGATION } from "../../words/vocabulary.js";
import { leadUpTo, phrases, quote, sentencesOf, wordSet } from "../../words/words.js";
import type { Field } from "../model.js";
import { eachField, type Fault, onDescription, onWords, type Rule } from "../rule.js";
import { choicesIn } from "../text/choices.js";
import { openingOf, subjectOf } from "../text/subject.js";

export const JSON_SAMPLE = /\{\s*\\?["']?\w+\\?["']?\s*:|\[\s*["{]/;
/** A value in quotes, a template, a link, or the name of a standard or of something to look values up in. */
const SHOWS =
  /(?<!\w)["'`‘“]\S|[=<{|]|\w:\/\/|\]\(|\b[a-z]+_[a-z]+\b|\b(?:iso|rfc|iana|bcp|ietf|e\.?164|i\.e|ex:|etc|see|refers?|one of|either|returned|natural language|free[- ]?(?:form|text)|any|custom|arbitrary)(?![a-z])/i;

/** Whether anything that the model is told shows how a value of this field is written. */
export function isShown({ schema, leaf, enumerated, description, parent, tool, name }: Field): boolean {
  if (enumerated || schema.examples || schema.from || leaf?.examples) return true;
  if (leaf?.kind === "string" && (leaf.format || leaf.pattern)) return true;
  const around = sentencesOf((parent?.description ?? tool.purpose).text)
    .filter((sentence) => sentence.includes(name))
    .map((sentence) => sentence.replaceAll(new RegExp(`\`?${name.replace(/\W/g, ".")}\`?`, "g"), "it"));
  // The default is one value, which says nothing of the others.
  const own = description.text.replace(/\bdefaults?(?: to| is|:| value is)? \S+/gi, "");
  return [own, ...around].some(
    (text) => SHOWS.test(text) || EXAMPLE_CUE.test(text) || choicesIn(text).length > 0,
  );
}

/** For what a field leaves unsaid: `lack` completes "`name` ...". */
export function unsaid(field: Field, lack: string, remedy: string): Fault {
  const { name, description } = field;
  const said = description.text ? `: ${quote(description.text)}` : "";
  return { ...onDescription(field), message: `\`${name}\` ${lack}${said}.`, remedy };
}

/** Fields whose value is one of a few that the tool knows. */
export const CODED = wordSet(`
  type subtype kind status state mode format level sort order ordering direction priority severity role unit
  method strategy policy tier visibility granularity frequency category`);
/** With these, such a word has an everyday meaning, or values that everybody knows. */
const NOT_CODED = phrases(`mime, content type, media type, http, request method, province, region, address, city,
  oauth, csrf, opaque, label, name, ids?, gid, identifier, text, message, token, json, purchase, date, time`);
const MEANINGS = /\d\W{0,3} ?(?:[=:(-]|is|for|means|being|to)\W*[a-z]|[a-z] ?[(=:] ?-?\d|high|low|larger|smaller/i;

function isCoded({ words, description, byName, tool }: Field): boolean {
  const head = words.findLast((word) => word !== "by") ?? "";
  if (!CODED.has(head) || NOT_CODED.test(`${words.join(" ")}. ${openingOf(description.english)}`)) return false;
  if (head === "state") return !["city", "country", "zip", "postalcode"].some((name) => byName.has(name));
  if (head === "order") return !tool.words.includes("order") || words.includes("sort");
  // What a write files under a category is a label of the caller's own.
  return !(head === "category" && tool.writes);
}

export function unlistedValues(field: Field): Fault | undefined {
  const { leaf, description, readable, words } = field;
  if (!readable || (leaf?.kind !== "string" && leaf?.kind !== "number") || !isCoded(field)) return undefined;
  if (leaf.kind === "string" && !leaf.enum)
    return isShown(field)
      ? undefined
      : unsaid(
          field,
          "takes certain values, and nothing says which",
          "Add an `enum`, or say where the values come from and give an example.",
        );
  const areCodes = leaf.enum
    ? leaf.enum.length > 1 && leaf.enum.every((member) => /^\d+$/.test(String(member)))
    : /^(?:type|kind|status|state|mode|strategy|priority|severity|role|category)$/.test(words.at(-1) ?? "");
  return areCodes && !MEANINGS.test(description.text) && !/\b(?:see|code|http)/i.test(description.text)
    ? unsaid(field, "takes numbers whose meanings are not given", "Say what each number stands for.")
    : undefined;
}

export const missingValues: Rule = {
  name: "missing-values",
  reason: "A model guesses at values that nothing lists, and a wrong guess in a filter just finds nothing.",
  wrong: "status: { type: string, description: Only orders with this status. }",
  right: "status: { type: string, enum: [open, paid], description: Only orders with this status. }",
  check: eachField(unlistedValues),
};

/** JSON as what the value is, and not as something that it names or is run on. */
const JSON_TEXT =
  /^(?:\w+[- ]){0,2}?JSON\b(?! ?(?:path|pointer|file|-RPC|schema))|\bJSON[- ](?:string|encoded|formatted)|\b(?:encoded|formatted|seriali[sz]ed|written),? (?:as|in|to) (?:an? )?JSON|\bas an? JSON|\bstringif\w+|\(JSON\)/i;

function jsonIn({ leaf, form, enumerated, description, words }: Field): string | undefined {
  if (form?.kind !== "string" || leaf !== form || enumerated) return undefined;
  if (/^(?:path|file|filename|url|format)$/.test(words.at(-1) ?? "")) return undefined;
  const opening = openingOf(description.english);
  const match = JSON_TEXT.exec(opening);
  const isOneOption = /\bor\b|^(?:where|path|whether)\b/i.test(opening);
  return match && !isOneOption && !NEGATION.test(leadUpTo(opening, match.index)) ? match[0] : undefined;
}

export const jsonInString: Rule = {
  name: "json-in-string",
  preset: "strict",
  reason: "JSON inside a string must be escaped twice, and no schema checks it.",
  wrong: "filter: { type: string, description: A JSON object with the status to look for. }",
  right: `
    filter:
      type: object
      description: What to look for.
      properties:
        status: { type: string, enum: [open, closed], description: State of the ticket. }`,
  check: eachField((field) => {
    const words = jsonIn(field);
    if (!words) return undefined;
    return {
      ...onWords(field.description, words),
      message: `\`${field.name}\` is a string that holds JSON: ${quote(words)}.`,
      remedy: "Declare it as an object or an array, with its fields in the schema.",
    };
  }),
};

/** Things that have several spellings: how a name ends, the choice left open, and words that settle it. */
const NOTATIONS: [name: RegExp, choice: string, settled: RegExp][] = [
  [/\bcountry$/, "a country's name or its code", /name|code|letter/i],
  [/\b(?:language|lang|locale)$/, "a language's name or its code", /code|letter|tag|programming|source/i],
  [/\bcurrency$/, "a currency's name, sign or code", /code|letter|symbol/i],
  [/\b(?:time ?zone|tz)$/, "a time zone's name or its offset", /name|offset|database|olson/i],
  [/\bcolou?r$/, "a colour's name, hex or RGB", /hex|rgb|css|name/i],
  [/\b(?:coordinate|bbox|bounding box|lat lo?ng?)$/, "coordinates in any order", /comma|lat\w*, ?lo?n/i],
  [/\b(?:duration|timeout|interval|ttl|period|time ?frame)$/, "a length of time in any notation", /\bin \w+s\b|\bg?id\b/i],
  [/\brange$/, "a range in any notation", /notation|cidr/i],
  [/^(?:filter|filter (?:expression|query)|where)$/, "a filter in any syntax", /name|text|substring|regex|regular|keyword|sql|odata|jq/i],
  [/^(?:\w+ )?field$/, "the names of fields that nothing lists", /\bids?\b/i],
];

export function unstatedFormat(field: Field): Fault | undefined {
  const { leaf, words, description, readable, schema } = field;
  if (leaf?.kind !== "string" || !readable || schema.default || isShown(field)) return undefined;
  const remedy = "Say how the value is written, and give an example.";
  if (jsonIn(field)) return unsaid(field, "holds JSON whose shape is not given", remedy);
  // A length of two or three is that of a code.
  if ((leaf.maxLength ?? 4) < 4 || /\d|\bdefault/i.test(description.text)) return undefined;
  const subject = subjectOf(description.english).join(" ");
  const choice = NOTATIONS.find(
    ([name, , settled]) => name.test(words.join(" ")) && !settled.test(`${subject} ${description.text}`),
  )?.[1];
  return choice ? unsaid(field, `could be ${choice}`, remedy) : undefined;
}

export const missingFormat: Rule = {
  name: "missing-format",
  reason: "A country, a colour, a range or a filter can be written in many ways, and the tool reads one.",
  wrong: "country: { type: string, description: Where the parcel goes. }",
  right: 'country: { type: string, description: "Where the parcel goes, as an ISO 3166 code such as DE." }',
  check: eachField(unstatedFormat),
};
