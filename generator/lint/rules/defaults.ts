import { getOwn, type Json } from "../../../runtime/core/json.js";
import { rulesOf } from "../../../runtime/values/schema-tree.js";
import { checkValue } from "../../schema/check-values.js";
import { STOP_WORDS, verbOf } from "../../words/vocabulary.js";
import { fold, phrases, quote, sentencesOf, wordSet, wordsOf } from "../../words/words.js";
import type { Field, Fix, Tool } from "../model.js";
import { eachField, onceFor, onWords, type Rule } from "../rule.js";
import { readNumber } from "../text/bounds.js";
import { defaultsIn, type StatedDefault } from "../text/defaults.js";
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

function surelyReads({ writes, verb, contract, words }: Tool): boolean {
  const isNamedSo = verbOf(verb)?.writes === false && !words.some((word) => verbOf(word)?.writes);
  return !writes && (isNamedSo || contract.policy.idempotency.class === "read_only");
}

const REWRITES = wordSet("upsert configure reconfigure save manage replace rename");

/** Whether a field that is left out may keep a stored value, which a default would overwrite. */
const mayUpdate = onceFor((tool: Tool): boolean => {
  const opening = sentencesOf(tool.purpose.english)[0] ?? "";
  const acts = [...opening.matchAll(/(?:^|\b(?:or|and) |\/)(\w+)/g)].map(([, word]) => word);
  const modes = tool.fields.flatMap((field) => (field.required ? membersOf(field) : []));
  return (
    !surelyReads(tool) &&
    [...tool.words, ...wordsOf([...acts, ...modes].join(" "))].some(
      (word) => verbOf(word)?.meaning === "update" || REWRITES.has(word),
    )
  );
});

/** Only where the value surely fits, and filling it in can break no rule and change no action's key. */
function fixFor({ tool, schema, form, holder, required, description }: Field, value: Json): Fix | undefined {
  const at = tool.places.use(schema);
  const isOwn =
    description.at().pointer === `${at.pointer}/description` && at.file === tool.places.key("name").file;
  if (
    !form ||
    !isOwn ||
    required ||
    !surelyReads(tool) ||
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
  fix: "adds a missing `default` that fits the schema, in a tool that surely only reads.",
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
    if (mayUpdate(tool))
      return tool.listed
        ? undefined
        : {
            ...spot,
            message: `${says}, but the schema has no default, and in an update one could overwrite what is stored.`,
            remedy:
              "Say whether leaving it out keeps the stored value. Give it a `default` only if it does not.",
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
