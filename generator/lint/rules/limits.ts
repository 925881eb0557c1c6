import type { NumberSchema } from "../../../runtime/core/schema.js";
import type { Alternative } from "../../../runtime/values/schema-tree.js";
import { groupBy, leadUpTo, phrases, quote, wordsOf } from "../../words/words.js";
import type { Field } from "../model.js";
import { eachField, type Fault, onWords, type Rule } from "../rule.js";
import { type Bound, boundsIn } from "../text/bounds.js";
import { statedUnit, unitOf } from "../text/units.js";

/** A keyword that a bound in prose stands for, and what the schema has in its place. */
interface Limit {
  keyword: string;
  stated: number;
  actual?: number;
}

const CHARACTERS = /^(?:char|letter|digit)/i;
/** A value outside the range has a meaning of its own. */
const SENTINEL =
  /(?:^|[\s(])(?:-1|0) ?(?:for|to [a-z]+|means|=|disables|uses|returns|if)|\bunlimited|no limit|negative/i;

/** The limit is on what comes back, or longer input is cut rather than refused. */
const OF_RESULT = phrases("returns?, returned, results, shows?, shown, displayed, truncated, trimmed");

/** Whether the number is in another unit than the field, as in "up to 5 minutes" for seconds. */
export function isInOtherUnit(field: Field, after: string, text = ""): boolean {
  const own = statedUnit(field.words, field.description.english);
  const unit = /[$€£]/.test(text) ? unitOf("dollar") : wordsOf(after).slice(0, 1).map(unitOf)[0];
  return /^(?:[kmg]b?\b|%)/i.test(after)
    ? after[0] !== "%"
    : unit !== undefined && own !== undefined && unit !== own;
}

function numberLimit(schema: NumberSchema, { side, value, exclusive }: Bound): Limit {
  const step = side === "max" ? -1 : 1;
  const [closed, open] =
    side === "max" ? (["maximum", "exclusiveMaximum"] as const) : (["minimum", "exclusiveMinimum"] as const);
  const inclusive = (bound: number, isOpen: boolean): number =>
    isOpen && schema.integer ? bound + step : bound;
  const bound = schema[closed] ?? schema[open];
  // Libraries give every integer the widest bounds, which say nothing.
  const isSet = bound !== undefined && Math.abs(bound) < Number.MAX_SAFE_INTEGER;
  return {
    keyword: exclusive && !schema.integer ? open : closed,
    stated: inclusive(value, exclusive),
    actual: isSet ? inclusive(bound, schema[closed] === undefined) : undefined,
  };
}

function limitOf(field: Field, form: Alternative, bound: Bound): Limit | undefined {
  const { side, value, exclusive, after, text } = bound;
  const stated = exclusive ? value + (side === "max" ? -1 : 1) : value;
  const isSign = /positive|negative/i.test(text);
  if (form.kind === "number") {
    const isOfOthers =
      /^(?:digit|decimal|char)/i.test(after) ||
      (side === "min" && SENTINEL.test(field.description.english.replace(text, "")));
    // A default outside the range is a value with a meaning of its own, which the bound would refuse.
    const usual = field.schema.default;
    const isSentinel = typeof usual === "number" && side === "min" && usual <= 0 && usual < value;
    return form.enum || isSentinel || isOfOthers || isInOtherUnit(field, after, text)
      ? undefined
      : numberLimit(form, bound);
  }
  const inCharacters = CHARACTERS.test(after) || /length/i.test(text);
  const holder = inCharacters ? field.leaf : form;
  // "One or more" only says that there may be several.
  if (isSign || (side === "min" && stated <= 0) || /^one(?: \w+)? or more/i.test(text)) return undefined;
  if (OF_RESULT.test(leadUpTo(field.description.english, field.description.english.indexOf(text)) + after))
    return undefined;
  if (inCharacters && holder?.kind === "string" && !holder.pattern && !holder.enum)
    return { keyword: `${side}Length`, stated, actual: holder[`${side}Length`] };
  const counted = wordsOf(after).slice(0, 2);
  const countsItems =
    counted.length === 0
      ? field.leaf?.kind !== "number" && !/\d ?(?:-|to|and) ?\d/.test(text)
      : counted.some(
          (word) =>
            field.words.includes(word) ||
            ["item", "entry", "element", "value", "of", "per", "at", "id"].includes(word),
        ) ||
        (/^\w+s\b/.test(after) && !unitOf(counted[0] as string));
  if (form.kind === "array" && !inCharacters && countsItems)
    return { keyword: `${side}Items`, stated, actual: form[`${side}Items`] };
  return undefined;
}

function boundFault(field: Field, bounds: Bound[], limits: Limit[]): Fault | undefined {
  const isSign = /positive|negative/i.test(bounds[0]?.text ?? "");
  const wrong = limits.filter(({ stated, actual }) => (isSign ? (actual ?? -1) < stated : actual !== stated));
  const [first] = bounds;
  if (wrong.length === 0 || !first) return undefined;
  const words =
    first.text +
    (CHARACTERS.test(first.after) && !first.text.includes(first.after)
      ? ` ${first.after.split(" ")[0]}`
      : "");
  const other = wrong.find(({ actual }) => actual !== undefined);
  const keywords = wrong.map(({ keyword, stated }) => `\`${keyword}: ${stated}\``).join(" and ");
  return {
    ...onWords(field.description, first.text),
    message: `The description of \`${field.name}\` says ${quote(words)}, but ${other ? `its ${other.keyword} is ${other.actual}` : "the schema has no such limit"}.`,
    remedy: other ? `Write ${keywords}, or correct the description.` : `Add ${keywords}.`,
  };
}

export const boundInProse: Rule = {
  name: "bound-in-prose",
  preset: "strict",
  reason:
    "A limit that only the description states is not enforced, and one that the schema contradicts misleads.",
  wrong: 'limit: { type: integer, description: "Orders to list, at most 50." }',
  right: "limit: { type: integer, maximum: 50, description: Orders to list. }",
  check: eachField((field) => {
    const { form, description } = field;
    if (!form || !["number", "string", "array"].includes(form.kind)) return undefined;
    const stated = boundsIn(description.english).flatMap((bound) => {
      const limit = limitOf(field, form, bound);
      return limit ? [{ bound, limit }] : [];
    });
    // Two values for one limit hold in different cases.
    const certain = stated.filter(({ limit }) =>
      stated.every((other) => other.limit.keyword !== limit.keyword || other.limit.stated === limit.stated),
    );
    const once = certain.filter(
      ({ limit }, index) => certain.findIndex((other) => other.limit.keyword === limit.keyword) === index,
    );
    const phrases = [...groupBy(once, ({ bound }) => bound.text).values()];
    return phrases.flatMap(
      (group) =>
        boundFault(
          field,
          group.map(({ bound }) => bound),
          group.map(({ limit }) => limit),
        ) ?? [],
    );
  }),
};
