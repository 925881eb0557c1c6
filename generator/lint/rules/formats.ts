import { NEGATION } from "../../words/vocabulary.js";
import { leadUpTo, phrases, quote, splitWords, wordSet } from "../../words/words.js";
import type { Field } from "../model.js";
import { eachField, onWords, type Rule } from "../rule.js";
import { openingOf, subjectOf } from "../text/subject.js";
import { unitOf } from "../text/units.js";
import { eachGap, type Gap, isShown, toldAround } from "./gaps.js";

/** Fields whose value is one of a few that the tool knows. */
export const CODED = wordSet(`
  type subtype kind status state mode format level sort order ordering direction priority severity role unit
  method strategy policy tier visibility granularity frequency category engine provider algorithm`);
/** With these, such a word has an everyday meaning, or values that everybody knows. */
const NOT_CODED =
  phrases(`mime, content type, media type, file ?mode, mode\\W.*permissions?, http, request method, province, region,
  address, city, oauth, csrf, opaque, label, name, ids?, gid, identifier, text, message, token, json, purchase`);
const MEANINGS =
  /\d\W{0,3} ?(?:[=:(-]|is|for|means|being|to)\W*[a-z]|[a-z] ?[(=:] ?-?\d|high|low|larger|smaller|\b(?:see|code|http)/i;
const PLACES = ["city", "county", "country", "zip", "postalcode"];
const A_PLACE = /\bstate (?:where|in which|of residence)|\b(?:in|located)\.|\bU\.?S\b/;
const NUMBERED = wordSet("type kind status state mode strategy severity role category");

/** The word of a name that says what it is: `sort` in `sort_by`, `unit` in `unit_from`. */
const headOf = ({ words }: Field): string =>
  words.findLast((word) => !/^(?:by|in|out|from|to|\d+)$/.test(word)) ?? "";

function isCoded(field: Field): boolean {
  const { words, description, byName, tool, parent } = field;
  const head = headOf(field);
  if (/^(?:sort|order) (?:field|key|column)$/.test(words.join(" "))) return true;
  if (!CODED.has(head) || NOT_CODED.test(`${words.join(" ")}. ${openingOf(description.english)}`))
    return false;
  if (head === "state") return !PLACES.some((name) => byName.has(name)) && !A_PLACE.test(description.text);
  // Units are spelled alike, so one shows the others.
  if (head === "unit") return field.schema.default === undefined && !/default/i.test(description.text);
  if (head === "order")
    return !tool.words.includes("order") || /sort|in which/i.test(`${words} ${description.text}`);
  // Unless a read filters by it, a category is a label of the caller's own. So is the type of a write's item.
  if (head === "category")
    return !tool.writes && (tool.verb !== undefined || /filter/i.test(description.text));
  const isOfItem = parent?.form?.kind === "array" && ["type", "kind"].includes(head);
  return !(tool.writes && isOfItem);
}

export function unlistedValues(field: Field): Gap | undefined {
  const { leaf, description } = field;
  if ((leaf?.kind !== "string" && leaf?.kind !== "number") || !isCoded(field)) return undefined;
  if (leaf.kind === "string" && !leaf.enum) {
    const remedy = "Add an `enum`, or say where the values come from and give an example.";
    return isShown(field) ? undefined : { lack: "the values", remedy };
  }
  const areCodes = leaf.enum
    ? leaf.enum.length > 1 && leaf.enum.every((member) => /^\d+$/.test(String(member)))
    : NUMBERED.has(headOf(field)) || /sort.*direction$/i.test(field.path);
  return areCodes && ![description.text, ...toldAround(field)].some((text) => MEANINGS.test(text))
    ? { lack: "the meanings of the numbers", remedy: "Say what each number stands for." }
    : undefined;
}

export const missingValues: Rule = {
  name: "missing-values",
  reason: "A model guesses at values that nothing lists, and a wrong guess in a filter just finds nothing.",
  wrong: "status: { type: string, description: Only orders with this status. }",
  right: "status: { type: string, enum: [open, paid], description: Only orders with this status. }",
  ...eachGap(unlistedValues),
};

/** JSON as what the value is, and not as something that it names or is run on. */
const JSON_TEXT =
  /^(?:\w+[- ]){0,2}?JSON\b(?! ?(?:path|pointer|file|-RPC|schema))|\bJSON[- ](?:string|encoded|formatted)|\b(?:encoded|formatted|seriali[sz]ed|written),? (?:as|in|to) (?:an? )?JSON|\b(?:as an?|in) JSON|\bstringif\w+|\(JSON\)|\{"\w+":/i;

function jsonIn({ leaf, form, enumerated, description, words }: Field): string | undefined {
  if (form?.kind !== "string" || leaf !== form || enumerated) return undefined;
  if (/^(?:path|file|filename|url|format)$/.test(words.at(-1) ?? "")) return undefined;
  const opening = openingOf(description.english);
  const match = JSON_TEXT.exec(opening);
  const isOneOption = /\bor\b|\b(?:where|holds|path|whether|stored|saved|return\w*)\b/i.test(opening);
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

const CODE = /code|(?:two|three).letter|tag|symbol|programming/i;
const EITHER = "the form (name or code)";

/** Things that have several spellings: how a name ends, what is left open, and words that settle it. */
const NOTATIONS: [name: RegExp, lack: string, settled: RegExp][] = [
  [/\bcountry$/, EITHER, /name|code|(?:two|three).letter/i],
  [/(?<!content |accept )\b(?:language|lang|locale|currency)$/, EITHER, CODE],
  [/\b(?:time ?zone|tz)$/, "the form (name or offset)", /name|offset|database|olson/i],
  [
    /\bphone(?: number)?$/,
    "the form (national or international)",
    /country|national|digit|format|\bs?id\b|^$/i,
  ],
  [/\bcolou?r$/, "the form (name, hex or RGB)", /hex|rgb|css|name/i],
  [
    /\b(?:coordinate|bbox|bounding box|lat lo?ng?)$/,
    "the order",
    /comma|(?:lat|lo?n)\w*(?:,| and) ?l|\b[xy]\b|first/i,
  ],
  [
    /\b(?:duration|timeout|interval|ttl|period|time ?frame|range)$/,
    "the notation",
    /\bin \w+s\b|\bg?id\b|identifier|notation|cidr/i,
  ],
  [
    /^(?:filter(?: query)?|where)$|\b(?:filter|query|boolean) expression$/,
    "the syntax",
    /name|text|substring|reg[eu]|keyword|sql|odata|jq/i,
  ],
  [
    /(?<!regexp? |glob )\bpattern$/,
    "the syntax (glob, regex or plain text)",
    /glob|reg[eu]|wildcard|substring|literal|\*/i,
  ],
  [/^(?:func|function|equation|formula)$/, "the syntax", /name|\bid\b|code|script|python/i],
  [
    /^(?:\w+ )?field$|^expand$/,
    "the field names",
    /\bids?\b|^(?![^.]*(?:return|include|expand|separated|retrieve))./i,
  ],
];

/** A description that opens with the parts of one value, or with several values. */
const COMPOUND =
  /^(?:\w+ )?(?:latitude(?: and |, ?|\/)longitude|(?:length|width|height)(?:, \w+)?,? and (?:width|height|depth)|start and end|\w+s and their \w+|key[- /]value pairs|(?:one or more|multiple|several) \w+s\b)|^[^,]{1,40}s for each \w+/i;
/** Plurals that name one text. */
const PROSE = wordSet(`
  note detail instruction comment content remark keyword term word requirement request preference direction step
  result thought lyric symptom condition credential setting option param parameter arg argument change finding`);
const SEPARATED =
  /separat|delimit|comma\b|json|encoded|per line|new ?line|\b(?:list|array) of|format|text|sentence|,.*,/i;

function holdsParts({ form, name, words, description }: Field, told: string): boolean {
  const head = words.at(-1) ?? "";
  if (form?.kind !== "string" || SEPARATED.test(told)) return false;
  const isPlural = splitWords(name).at(-1) !== head && !PROSE.has(head) && !unitOf(head) && head.length > 2;
  // The description must agree that there are several.
  const opening = openingOf(description.english);
  return (isPlural && /^(?:\w+ )?(?:people|\w+[^sui ]s)\b/i.test(opening)) || COMPOUND.test(opening);
}

export function unstatedFormat(field: Field): Gap | undefined {
  const { leaf, form, name, words, description, schema, required, tool } = field;
  const isPoint = leaf?.kind === "number" && form !== leaf && /\b(?:coordinate|bbox)$/.test(words.join(" "));
  if ((leaf?.kind !== "string" && !isPoint) || schema.default || isShown(field)) return undefined;
  // The names of the fields to return are those of the result.
  if (!required && tool.outputs.length > 0 && /(?:fields|expand)$/i.test(name)) return undefined;
  const remedy = "Say how the value is written, and give an example.";
  if (jsonIn(field)) return { lack: "the shape of the JSON", remedy };
  // A length of two or three is that of a code.
  if (leaf?.kind === "string" && (leaf.maxLength ?? 4) < 4) return undefined;
  if (/\d|\bdefault(?:s to| is|:)/i.test(description.text)) return undefined;
  const told = [description.text, ...toldAround(field)].join(" ");
  const subject = subjectOf(description.english).join(" ");
  const thing = /(?:range|bounding box|coordinate|match(?:ing)? pattern)$/.test(subject)
    ? subject
    : words.join(" ");
  const lack = NOTATIONS.find(([name, , settled]) => name.test(thing) && !settled.test(told))?.[1];
  if (lack) return { lack, remedy };
  return holdsParts(field, told) ? { lack: "the order and separator of the parts", remedy } : undefined;
}

export const missingFormat: Rule = {
  name: "missing-format",
  reason: "A country, a colour, a range or a filter can be written in many ways, and the tool reads one.",
  wrong: "country: { type: string, description: Where the parcel goes. }",
  right: 'country: { type: string, description: "Where the parcel goes, as an ISO 3166 code such as DE." }',
  ...eachGap(unstatedFormat),
};
