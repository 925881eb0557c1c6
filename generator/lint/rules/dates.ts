import { EXAMPLE_CUE } from "../../words/vocabulary.js";
import { phrases, quote, stemOf, wordSet } from "../../words/words.js";
import type { Field } from "../model.js";
import { eachField, onDescription, onWords, type Rule } from "../rule.js";

const DATE_NAMES = wordSet(
  "date datetime timestamp time deadline birthday birthdate dob expiry expiration expire at day month",
);
/** Dates only if the description says so, or there is none. */
const MAYBE_DATES = wordSet(
  "since until after before from to on by in out start end when due created updated departure arrival cutoff",
);
const DATED_EVENTS = new Set(
  [
    ...wordSet(
      "create update modify modified place deliver ship due valid expire close open publish schedule start end pay paid sent receive issue born",
    ),
  ].map(stemOf),
);
const ABOUT_TIME = phrases(
  "date, day, timestamp, night, moment, (?:start|beginning|end) of the (?:\\w+ )?(?:period|window|stay|meeting|event|trip|booking)",
);
const DATE_OPENING =
  phrases(`^(?:the |a |an |optional )*(?:(?!of|by|for|with)[\\w-]+ ){0,2}(?:date|day|timestamp|datetime|deadline|(?:pickup|start|end|arrival|departure|delivery) time)(?= (?:of|on|for|to|from|by|when|at|that|the|and|after|before|until)\\b|[.,;]| \\(|$),
    ^when (?:the|it|to)(?![^.]*(?:,|true|false)), date of birth, point in time, from this point on, (?:newer|older|later|earlier) than this, (?:after|before|since|until) this(?=\\.), (?:this|that|given|specified) (?:date|day|time|moment|timestamp)`);
const NO_DATE = phrases(
  "^(?:the )?(?:name|field|column), of the week, weekday, time (?:filter|range|period|frame), hook, rule, condition, applies, trigger, label, caption, heading, placeholder, free[- ](?:form|text), as (?:shown|displayed|written)",
);
const FORMAT_GIVEN =
  /iso|rfc|yy|hh:|unix|epoch|\d|%[a-z]|natural|relative|cron|today|yesterday|tomorrow|monday|\bformat ?:|e\.g|such as|for (?:example|instance)|(?:example|like|ex)\W{1,3}["'`]/i;
const PLAIN_DATE = /(?<![\w-])yyyy-mm-dd(?![\w-]| ?(?:t?hh|\[))/i;
const OTHER_FORMS = phrases("or, relative, also, either, empty, blank, range, comma");

function isDate({ words, description, name }: Field): boolean {
  const head = words.at(-1) ?? "";
  const text = description.english;
  if (
    words.some((word) =>
      [
        "format",
        "zone",
        "timezone",
        "range",
        "field",
        "unit",
        "type",
        "id",
        "sort",
        "query",
        "name",
        "filter",
        "text",
        "note",
        "label",
        "title",
      ].includes(word),
    )
  )
    return false;
  if (NO_DATE.test(text)) return false;
  if (DATE_OPENING.test(text)) return true;
  if (DATE_NAMES.has(head) || words[0] === "date")
    return (
      name !== "at" && (!["time", "day"].includes(head) || !/durat|how long|week|period|range/i.test(text))
    );
  // `placed_after`, `deliver_on` and `due_by` are dates; `depends_on` and `insert_after` are not.
  if (words.length > 1 && MAYBE_DATES.has(head) && DATED_EVENTS.has(stemOf(words.at(-2) as string)))
    return !/\b(?:id|user|name)\b/i.test(text) && (head !== "by" || words[0] === "due");
  return MAYBE_DATES.has(head) && (text ? ABOUT_TIME.test(text) : /^(?:since|until)$/.test(name));
}

export const missingDateFormat: Rule = {
  name: "missing-date-format",
  reason: 'A date with no format arrives as 03/04/2027, or as "next Tuesday".',
  wrong: "placed_after: { type: string, description: Only orders placed after this day. }",
  right: "placed_after: { type: string, format: date, description: Only orders placed after this day. }",
  check: eachField((field) => {
    const { leaf, name, description, tool, schema, readable } = field;
    if (
      leaf?.kind !== "string" ||
      field.enumerated ||
      leaf.format ||
      leaf.pattern ||
      !readable ||
      !isDate(field)
    )
      return undefined;
    // A list may have a format that contracts do not know.
    if (tool.places.written(tool.places.definition(leaf), "format") !== undefined) return undefined;
    const stated = PLAIN_DATE.exec(description.english)?.[0];
    // A format would refuse a default that is no date.
    const takesOthers = typeof schema.default === "string" && !/^\d{4}-/.test(schema.default);
    const isSample = stated && EXAMPLE_CUE.test(description.english.split(stated)[0] ?? "");
    if (
      stated &&
      !isSample &&
      !takesOthers &&
      !OTHER_FORMS.test(description.english.replace(/\bon or\b/gi, ""))
    )
      return {
        ...onWords(description, stated),
        message: `\`${name}\` has its format only in prose, ${quote(stated)}, so nothing checks it.`,
        remedy: "Add `format: date`.",
      };
    const isShown =
      schema.examples ||
      schema.default ||
      /iso ?-?8601|rfc ?3339|yyyy/i.test(tool.purpose.text + (field.parent?.description.text ?? ""));
    if (isShown || FORMAT_GIVEN.test(description.text)) return undefined;
    return {
      ...onDescription(field),
      message: `\`${name}\` is a date or time with no format${description.text ? `: ${quote(description.text)}` : ""}.`,
      remedy:
        "Give the form that the tool expects: a `format` such as `date` or `date-time`, or a `pattern` and an example.",
    };
  }),
};
