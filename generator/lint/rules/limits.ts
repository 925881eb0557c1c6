import type { NumberSchema } from "../../../runtime/core/schema.js";
import type { Alternative } from "../../../runtime/values/schema-tree.js";
import { groupBy, leadUpTo, phrases, wordsOf } from "../../words/words.js";
import type { Field } from "../model.js";
import { eachField, type Rule } from "../rule.js";
import { type Bound, boundsIn } from "../text/bounds.js";
import { statedUnit, unitOf } from "../text/units.js";
import { belied } from "./contradictions.js";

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

/** The limits that a description states and the schema does not keep, each with its words. */
function unkept(field: Field): (Limit & { words: string })[] {
  const { form, description } = field;
  if (!form || !["number", "string", "array"].includes(form.kind)) return [];
  const stated = boundsIn(description.english).flatMap((bound) => {
    const limit = limitOf(field, form, bound);
    return limit ? [{ ...limit, words: bound.text }] : [];
  });
  return [...groupBy(stated, ({ keyword }) => keyword).values()].flatMap(([first, ...others]) => {
    // Two values for one limit hold in different cases.
    if (!first || others.some((other) => other.stated !== first.stated)) return [];
    const isSign = /positive|negative/i.test(first.words);
    return (isSign ? (first.actual ?? -1) < first.stated : first.actual !== first.stated) ? [first] : [];
  });
}

export const boundDisagrees: Rule = {
  name: "bound-disagrees",
  reason: "Where a description and the schema give different limits, one of them leads to a refused call.",
  wrong: 'limit: { type: integer, maximum: 20, description: "Orders to list, at most 50." }',
  right: "limit: { type: integer, maximum: 20, description: Orders to list. }",
  check: eachField((field) => {
    const limit = unkept(field).find(({ actual }) => actual !== undefined);
    if (!limit) return undefined;
    const { words, keyword, actual, stated } = limit;
    const remedy = `Write \`${keyword}: ${stated}\`, or correct the description.`;
    return belied(field, words, `its ${keyword} is ${actual}`, remedy);
  }),
};

export const boundInProse: Rule = {
  name: "bound-in-prose",
  preset: "strict",
  reason: "A limit that only the description states is not enforced.",
  wrong: 'limit: { type: integer, description: "Orders to list, at most 50." }',
  right: "limit: { type: integer, maximum: 50, description: Orders to list. }",
  check: eachField((field) => {
    const limits = unkept(field).filter(({ actual }) => actual === undefined);
    const keywords = limits.map(({ keyword, stated }) => `\`${keyword}: ${stated}\``).join(" and ");
    return limits[0] && belied(field, limits[0].words, "the schema has no such limit", `Add ${keywords}.`);
  }),
};
