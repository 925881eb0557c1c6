import { getOwn, type Json } from "../../../runtime/core/json.js";
import type { NumberSchema } from "../../../runtime/core/schema.js";
import { type Alternative, rulesOf } from "../../../runtime/values/schema-tree.js";
import { checkValue } from "../../schema/check-values.js";
import type { Field, Fix } from "../model.js";
import { eachField, type Fault, onWords, type Rule } from "../rule.js";
import { type Bound, boundsIn, readNumber } from "../text/bounds.js";
import { defaultsIn, type StatedDefault } from "../text/defaults.js";
import { statedUnit, unitOf } from "../text/units.js";
import { STOP_WORDS } from "../text/vocabulary.js";
import { fold, groupBy, leadUpTo, phrases, quote, wordSet, wordsOf } from "../text/words.js";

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
function isInOtherUnit(field: Field, after: string, text = ""): boolean {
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

/** These describe a default; they are not its value. */
const NOT_LITERAL = wordSet(`
  none null nil undefined empty blank all current now today yesterday everything nothing unlimited auto automatic
  random latest default value behavior behaviour unset optional required true false disabled enabled used
  ignored omitted same system generated inferred detected unchanged cwd home filename name title
  stdout first last any`);
const BOOLEANS: Record<string, boolean> = {
  true: true,
  yes: true,
  on: true,
  enabled: true,
  false: false,
  no: false,
  off: false,
  disabled: false,
};
const DEPENDS = phrases(
  "if, when, unless, for, on, in the, with, otherwise, or, ago, from, before, after, of the",
);

function literalOf(field: Field, { value, quoted, after, text }: StatedDefault): Json | undefined {
  const { form } = field;
  const isUnconditional =
    !DEPENDS.test(after) ||
    text.endsWith(")") ||
    /^(?:if|when) (?:not|omitted|un|absent|left|missing)/i.test(after);
  if (!isUnconditional) return undefined;
  if (form?.kind === "boolean")
    return after && !/^(?:true|false)$/i.test(value) ? undefined : getOwn(BOOLEANS, value.toLowerCase());
  if (form?.kind === "number") {
    const number = readNumber(value);
    return Number.isFinite(number) && !isInOtherUnit(field, after) ? number : undefined;
  }
  if (
    form?.kind !== "string" ||
    (!quoted && !form.enum && !/^uses/i.test(text) && text.split(" ").length > 4)
  )
    return undefined;
  const member = form.enum?.find((member) =>
    [value, `${value} ${after}`].some((words) => fold(words) === fold(member)),
  );
  if (member !== undefined) return member;
  // It may stand for another field's value, or be a template.
  if (/[{<$]/.test(value) || field.byName.has(fold(value))) return undefined;
  if (quoted) return value;
  // A capital starts a name for the value, such as English, and an underscore among capitals is a variable.
  const isWord =
    !/^[A-Z](?:[a-z]|[A-Z]*_)/.test(value) &&
    !NOT_LITERAL.has(value.toLowerCase()) &&
    !STOP_WORDS.has(value.toLowerCase());

  return isWord && after === "" && (/^(?:default|fall|uses)/i.test(text) || /^[A-Z]{2,3}$/.test(value))
    ? value
    : undefined;
}

/** Only where the value surely fits, and filling it in can break no rule and change no action's key. */
function fixFor({ tool, schema, form, holder, required, description }: Field, value: Json): Fix | undefined {
  const at = tool.places.use(schema);
  const isOwn =
    description.at().pointer === `${at.pointer}/description` && at.file === tool.places.key("name").file;
  if (
    !form ||
    !isOwn ||
    required ||
    (tool.writes && !tool.listed) ||
    rulesOf(holder).length > 0 ||
    holder.maxProperties !== undefined
  )
    return undefined;
  return checkValue({ root: { ...form, check: 0 } }, value, at, "default").length === 0
    ? { set: "default", value, in: at }
    : undefined;
}

export const defaultInProse: Rule = {
  name: "default-in-prose",
  reason:
    "A default that only the description states is not applied, and one that the schema contradicts misleads.",
  wrong: "limit: { type: integer, description: Orders to list. Defaults to 10. }",
  right: "limit: { type: integer, default: 10, description: Orders to list. }",
  fix: "adds a missing `default` that fits the schema, except in the contract of a write.",
  check: eachField((field) => {
    const { description, schema, tool, name, form } = field;
    const stated = defaultsIn(description.english, form?.kind === "string" ? form.enum : []).flatMap(
      (said) => {
        const value = literalOf(field, said);
        return value === undefined ? [] : [{ value, text: said.text }];
      },
    );
    const [first] = stated;
    if (!first || stated.some(({ value }) => value !== first.value)) return undefined;
    const written = tool.listed && tool.places.written(tool.places.use(schema), "default");
    const actual = [schema.default, form?.default, written].find((value) => value !== undefined);
    // Null is how many libraries write that a field is optional.
    if (actual === null || (actual !== undefined && fold(String(actual)) === fold(String(first.value))))
      return undefined;
    // These stand for "not given", and the description says what the tool does then.
    if (
      actual === "" ||
      actual === -1 ||
      (actual === 0 && tool.listed) ||
      /^(?:auto|default|none)$/i.test(String(actual))
    )
      return undefined;
    const spot = onWords(description, first.text);
    const says = `The description of \`${name}\` says ${quote(first.text)}`;
    const keyword = `\`default: ${JSON.stringify(first.value)}\``;
    if (actual !== undefined)
      return {
        ...spot,
        message: `${says}, but its default is ${JSON.stringify(actual)}.`,
        remedy: `Write ${keyword}, or correct the description.`,
      };
    if (form?.kind === "string" && form.enum && !form.enum.includes(String(first.value)))
      return {
        ...spot,
        message: `${says}, which its enum refuses.`,
        remedy: "Name a member, and give it as `default`.",
      };
    if (field.required)
      return {
        ...spot,
        message: `${says}, but the field is required and has no default.`,
        remedy: `Add ${keyword} and take it out of \`required\`.`,
      };
    return {
      ...spot,
      message: `${says}, but the schema has no default.`,
      remedy: `Add ${keyword}.`,
      fix: fixFor(field, first.value),
    };
  }),
};
