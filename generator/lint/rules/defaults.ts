import type { Json } from "../../../runtime/core/json.js";
import { fold, phrases, wordsOf } from "../../words/words.js";
import type { Field } from "../model.js";
import { eachField, type Rule } from "../rule.js";
import { NUMBER, readNumber } from "../text/bounds.js";
import { openingOf } from "../text/subject.js";
import { belied } from "./contradictions.js";
import { membersOf } from "./enums.js";
import { isInOtherUnit } from "./limits.js";

const VALUE = `(?<value>"[^"\\n]{1,60}"|'[^'\\n]{1,60}'|\`[^\`\\n]{1,60}\`|${NUMBER}|\\w[\\w-]{0,60})`;
const ABSENT = "(?:by default|(?:if|when) (?:omitted|unset|not (?:set|given|provided|specified)))";
const FORMS = [
  `\\b(?:default(?:s|ing)?(?: to| of| ?[:=]|(?: [a-z]+){0,2} is)|falls back to|(?<=[(,;] ?)default) ?${VALUE}`,
  `(?<![\\w.])${VALUE} (?:\\((?:the )?default\\)|is the default|${ABSENT}(?=[.,;)]|$))`,
  `\\b${ABSENT}, (?:it is |uses )?${VALUE}`,
].map((pattern) => new RegExp(pattern, "gi"));
const DEPENDS = phrases(
  "if, when, unless, for, on, in the, with, otherwise, or, ago, from, before, after, of the",
);
const MOVING = /\bdefault(?:s to| (?:value )?is|:) (?:today|now|the current (?:date|day|time|month|year))/i;

const UNFILTERED = new RegExp(`${ABSENT},[^.;]*\\b(?:all|any|no filter\\w*|unchanged)\\b[^.;]*`, "i");
const WIDE = /all|any|both|none|every|dontcare|default|auto|^$/i;

/** The value that stands where a default would, if the field's type shows that it is one. */
function literalOf(field: Field, written: string, after: string): Json | undefined {
  const { form, byName } = field;
  const value = written.replace(/^["'`]|["'`]$/g, "");
  if (DEPENDS.test(after) && !/^(?:if|when) (?:not|omitted|un|absent|left|missing)/i.test(after))
    return undefined;
  if (form?.kind === "boolean") return /^(?:true|false)$/i.test(value) ? /^t/i.test(value) : undefined;
  if (form?.kind === "number")
    return Number.isFinite(readNumber(value)) && !isInOtherUnit(field, after) ? readNumber(value) : undefined;
  if (form?.kind !== "string") return undefined;
  // Words in quotes may stand for another field's value or for none, or be a template.
  const isLiteral =
    (value !== written || /^[A-Z]{2,3}$/.test(value)) &&
    !/[{<$\\]|^(?:null|none)$/i.test(value) &&
    !byName.has(fold(value));
  return form.enum?.find((member) => fold(member) === fold(value)) ?? (isLiteral ? value : undefined);
}

function defaultsOf(field: Field): { value: Json; text: string }[] {
  const { english } = field.description;
  if (!/default|\b(?:if|when|back)\b/i.test(english)) return [];
  return FORMS.flatMap((form) => [...english.matchAll(form)]).flatMap(({ 0: text, index, groups }) => {
    const after = /^[^.,;()\n]*/.exec(english.slice(index + text.length))?.[0].trim() ?? "";
    const value = literalOf(field, groups?.value as string, text.endsWith(")") ? "" : after);
    return value === undefined ? [] : [{ value, text }];
  });
}

export const defaultInProse: Rule = {
  name: "default-in-prose",
  reason:
    "Where a description and the schema differ on the default, a model leaves out a value that it needs.",
  wrong: "limit: { type: integer, default: 20, description: Orders to list. Defaults to 10. }",
  right: "limit: { type: integer, default: 10, description: Orders to list. }",
  check: eachField((field) => {
    const { description, schema, form } = field;
    const moving = MOVING.exec(description.english)?.[0];
    if (moving && /^\d{4}/.test(String(schema.default))) {
      const fact = `its default is fixed at ${JSON.stringify(schema.default)}`;
      return belied(field, moving, fact, "Remove the default, or correct the description.");
    }
    const unfiltered = UNFILTERED.exec(description.english)?.[0];
    const isNarrow =
      membersOf(field).includes(schema.default as string) && !WIDE.test(String(schema.default));
    if (unfiltered && isNarrow && !unfiltered.includes(String(schema.default))) {
      const fact = `its default is ${JSON.stringify(schema.default)}`;
      return belied(field, unfiltered, fact, "Remove the default, or correct the description.");
    }
    const stated = defaultsOf(field);
    const [first] = stated;
    if (!first || stated.some(({ value }) => value !== first.value)) return undefined;
    const actual = schema.default === undefined ? form?.default : schema.default;
    // Null is how many libraries write that a field is optional.
    if (actual === null || (actual !== undefined && fold(String(actual)) === fold(String(first.value))))
      return undefined;
    // These stand for "not given", and the description says what the tool does then.
    if (actual === "" || actual === -1 || actual === 0 || /^(?:auto|default|none)$/i.test(String(actual)))
      return undefined;
    const keyword = `\`default: ${JSON.stringify(first.value)}\``;
    if (actual !== undefined) {
      const fact = `its default is ${JSON.stringify(actual)}`;
      return belied(field, first.text, fact, `Write ${keyword}, or correct the description.`);
    }
    const members = membersOf(field);
    return members.length > 0 && !members.includes(String(first.value))
      ? belied(field, first.text, "its enum refuses that", "Name a member, or correct the enum.")
      : undefined;
  }),
};

export const defaultOnUpdate: Rule = {
  name: "default-on-update",
  reason:
    "An update leaves alone what a call omits. With a default, omitting the field may overwrite it instead.",
  wrong: `
    name: update_ticket
    idempotency: idempotent_write
    input: { properties: { state: { type: string, default: open, description: State of the ticket. } } }`,
  right: `
    name: update_ticket
    idempotency: idempotent_write
    input: { properties: { state: { type: string, description: State of the ticket. Omit it to keep it. } } }`,
  check: eachField(({ tool, schema, required, path, description: { english }, form, depth }) => {
    if (!/^(?:update|edit|modify|patch)$/.test(tool.verb ?? "") || required || depth > 2) return undefined;
    if (!schema.default || typeof schema.default === "object" || form?.kind === "boolean") return undefined;
    if (/^(?:none|null)$/i.test(String(schema.default)) || /\b(?:omit|unchanged|keep)/i.test(english))
      return undefined;
    // Only what the record stores, and not an option of the call.
    const owner = /^(?:[\w-]+ ){1,3}(?:of|for) the (\w+)/.exec(openingOf(english))?.[1] ?? "";
    if (!/^(?:new|updated) /i.test(openingOf(english)) && !tool.words.includes(wordsOf(owner)[0] ?? ""))
      return undefined;
    return {
      at: tool.places.keyword(schema, "default"),
      message: `\`${path}\` has the default ${JSON.stringify(schema.default)}, so an update that omits it may reset it.`,
      remedy: "Remove the default, or say what omitting the field does.",
    };
  }),
};

export const nullAsText: Rule = {
  name: "null-as-text",
  reason:
    'A model that copies the default "None" sends that word, and the tool searches for it or stores it.',
  wrong: 'folder: { type: string, default: "None", description: "Where to look. If None, everywhere." }',
  right: "folder: { type: string, description: Where to look. Leave it out to look everywhere. }",
  check: eachField((field) => {
    const { schema, name, enumerated, tool } = field;
    if (
      enumerated ||
      typeof schema.default !== "string" ||
      !/^(?:None|null|NULL|nil|undefined)$/.test(schema.default)
    )
      return undefined;
    return {
      at: tool.places.keyword(schema, "default"),
      message: `The default of \`${name}\` is the text "${schema.default}", not the absence of a value.`,
      remedy: "Remove the default, and say what the tool does when the field is left out.",
    };
  }),
};
