import { phrases, stemOf, wordSet } from "../../words/words.js";
import type { Field } from "../model.js";
import type { Rule } from "../rule.js";
import { unitsIn } from "../text/units.js";
import { eachGap, type Gap } from "./gaps.js";

const DATE_NAMES = wordSet(
  "date datetime timestamp time deadline birthday birthdate dob expiry expiration expire at day month",
);
/** Dates only if the description says so, or there is none. */
const MAYBE_DATES = wordSet(
  "since until after before from to on by in out start end when due created updated departure arrival cutoff",
);
const DATED_EVENTS = new Set(
  [
    ...wordSet(`create update modify modified place deliver ship due valid expire close open publish schedule start
      end pay paid sent receive issue born`),
  ].map(stemOf),
);
/** In a name, these make it something about a date. */
const NOT_DATES = wordSet(
  "format zone timezone range field unit type id sort query name filter text note label title encrypted hashed",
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
  /iso|rfc|yy|hh:|unix|epoch|\d|%[a-z]|natural|relative|cron|today|yesterday|tomorrow|monday|january|(?<!\w)'\w+', '|\bformat ?:|date-time|e\.g|such as|for (?:example|instance)|(?:example|like|ex)\W{1,3}["'`]/i;

/** The one way of writing a date that a text gives, such as `DD/MM/YYYY`. */
export function dateNotationIn(text: string): string | undefined {
  const notations = text.match(/\b(?:yyyy|mm|dd)(?:[-/.](?:yyyy|mm|dd)){2}/gi);
  return notations?.length === 1 && !/\bor\b/.test(text) ? notations[0] : undefined;
}

function isDate({ words, description, name }: Field): boolean {
  const head = words.at(-1) ?? "";
  const text = description.english;
  if (words.some((word) => NOT_DATES.has(word)) || NO_DATE.test(text)) return false;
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

export function unstatedDate(field: Field): Gap | undefined {
  const { leaf, description, tool, schema, parent, words } = field;
  if (field.enumerated || schema.examples || /\d/.test(String(schema.default))) return undefined;
  // The service sets these, and a schema that it shares with its results only repeats them.
  if (tool.writes && !field.required && /^(?:created|updated|modified) at$/.test(words.join(" ")))
    return undefined;
  const around = `${tool.purpose.text} ${parent?.description.text ?? ""}`;
  if (leaf?.kind === "number") {
    const told = `${words.join(" ")} ${description.text}`;
    const isMoment =
      /\b(?:timestamp|date|(?:start|beginning|end) of (?:the )?time (?:range|window|period))\b/i.test(told) &&
      !/\b(?:number|count|index|days?|year|month|id)\b/i.test(told);
    // Unix time is in seconds unless something says otherwise.
    const isGiven = /unix|epoch|posix|yy/i.test(told + around) || unitsIn(told).length > 0;
    const remedy = "Say what the number counts, such as seconds or milliseconds since 1970.";
    return isMoment && !isGiven ? { lack: "the time unit", remedy } : undefined;
  }
  if (leaf?.kind !== "string" || leaf.format || leaf.pattern || !isDate(field)) return undefined;
  if (FORMAT_GIVEN.test(description.text) || /iso ?-?8601|rfc ?3339|yyyy/i.test(around)) return undefined;
  return {
    lack: "the date or time format",
    remedy:
      "Give the form that the tool expects: a `format` such as `date` or `date-time`, or a `pattern` and an example.",
  };
}

export const missingDateFormat: Rule = {
  name: "missing-date-format",
  reason: 'A date with no format arrives as 03/04/2027, or as "next Tuesday".',
  wrong: "placed_after: { type: string, description: Only orders placed after this day. }",
  right: "placed_after: { type: string, format: date, description: Only orders placed after this day. }",
  ...eachGap(unstatedDate),
};
