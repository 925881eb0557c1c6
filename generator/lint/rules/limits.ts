import type { NumberSchema } from "../../../runtime/core/schema.js";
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

function numberLimit(schema: NumberSchema, { side, value }: Bound): Limit {
  const open = side === "max" ? schema.exclusiveMaximum : schema.exclusiveMinimum;
  // Prose seldom says whether an end is included.
  const step = !schema.integer || open === value ? 0 : side === "max" ? -1 : 1;
  const bound = schema[`${side}imum`] ?? (open === undefined ? undefined : open + step);
  // Libraries give every integer the widest bounds, which say nothing.
  const isSet = bound !== undefined && Math.abs(bound) < Number.MAX_SAFE_INTEGER;
  return { keyword: `${side}imum`, stated: value, actual: isSet ? bound : undefined };
}

function limitOf(field: Field, bound: Bound): Limit | undefined {
  const { form, leaf, description, schema } = field;
  const { side, value: stated, after, text } = bound;
  if (form?.kind === "number") {
    // A default outside the range is a value with a meaning of its own, which the bound would refuse.
    const hasSentinel =
      SENTINEL.test(description.english) || (typeof schema.default === "number" && schema.default < stated);
    const isOfOthers = /^(?:digit|decimal|char)/i.test(after) || isInOtherUnit(field, after, text);
    return form.enum || isOfOthers || (side === "min" && hasSentinel) ? undefined : numberLimit(form, bound);
  }
  const lead = leadUpTo(description.english, description.english.indexOf(text));
  if (stated <= 0 || OF_RESULT.test(lead + after)) return undefined;
  if (CHARACTERS.test(after) || /length/i.test(text))
    return leaf?.kind === "string" && !leaf.pattern && !leaf.enum
      ? { keyword: `${side}Length`, stated, actual: leaf[`${side}Length`] }
      : undefined;
  const countsItems = after
    ? /^\w+s\b/.test(after) && !unitOf(wordsOf(after)[0] ?? "")
    : leaf?.kind !== "number";
  return form?.kind === "array" && countsItems
    ? { keyword: `${side}Items`, stated, actual: form[`${side}Items`] }
    : undefined;
}

/** The limits that a description states and the schema does not keep, each with its words. */
function unkept(field: Field): (Limit & { words: string })[] {
  const stated = boundsIn(field.description.english).flatMap((bound) => {
    const limit = limitOf(field, bound);
    return limit ? [{ ...limit, words: bound.text }] : [];
  });
  return [...groupBy(stated, ({ keyword }) => keyword).values()].flatMap(([first, ...others]) => {
    // Two values for one limit hold in different cases.
    const isCertain = first && others.every((other) => other.stated === first.stated);
    return isCertain && first.actual !== first.stated ? [first] : [];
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
