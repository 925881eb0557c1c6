import { getOwn, type Json } from "../../../runtime/core/json.js";
import { STOP_WORDS } from "../../words/vocabulary.js";
import { fold, phrases, wordSet } from "../../words/words.js";
import type { Field } from "../model.js";
import { eachField, type Rule } from "../rule.js";
import { readNumber } from "../text/bounds.js";
import { defaultsIn, type StatedDefault } from "../text/defaults.js";
import { belied } from "./contradictions.js";
import { membersOf } from "./enums.js";
import { isInOtherUnit } from "./limits.js";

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
    !/-(?:dependent|specific|defined)$/.test(value) &&
    !NOT_LITERAL.has(value.toLowerCase()) &&
    !STOP_WORDS.has(value.toLowerCase());

  return isWord && after === "" && (/^(?:default|fall|uses)/i.test(text) || /^[A-Z]{2,3}$/.test(value))
    ? value
    : undefined;
}

export const defaultInProse: Rule = {
  name: "default-in-prose",
  reason:
    "Where a description and the schema differ on the default, a model leaves out a value that it needs.",
  wrong: "limit: { type: integer, default: 20, description: Orders to list. Defaults to 10. }",
  right: "limit: { type: integer, default: 10, description: Orders to list. }",
  check: eachField((field) => {
    const { description, schema, tool, form } = field;
    const stated = defaultsIn(description.english).flatMap(
      (said) => {
        const value = literalOf(field, said);
        return value === undefined ? [] : [{ value, text: said.text }];
      },
    );
    const [first] = stated;
    if (!first || stated.some(({ value }) => value !== first.value)) return undefined;
    const written = tool.places.written(tool.places.use(schema), "default");
    const actual = [schema.default, form?.default, written].find((value) => value !== undefined);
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
    return members.length > 0 && !members.includes(String(first.value)) && first.value !== "null"
      ? belied(field, first.text, "its enum refuses that", "Name a member, or correct the enum.")
      : undefined;
  }),
};
