import { nearest } from "../../../runtime/values/nearest.js";
import { enumOf } from "../../../runtime/values/schema-tree.js";
import { EXAMPLE_CUE, verbOf } from "../../words/vocabulary.js";
import { fold, leadUpTo, phrases, wordsOf } from "../../words/words.js";
import type { Prose, Tool, ToolSet } from "../model.js";
import { eachTool, type Fault, onceFor, onWords, type Rule } from "../rule.js";
import { proseOf } from "../tool.js";

/** A word that is not part of a path, a call, an address or an assignment. */
const NAME = /(?<![\w./:@$#{<=[\\-])[a-z][a-zA-Z\d]*(?:[_-][a-z][a-z\d]*)*(?![\w/@=*}>[-]|[.:]\w)/g;
const TOOL_BEFORE =
  /\b(?:use|using|call|calling|invoke|prefer|after|(?:returned|obtained|provided|listed) (?:by|from|via)|with)(?: the)? [`'"]?$/i;
const TOOL_AFTER = /^(?:\(\))?[`'"]? tool\b/;
const FIELD_BEFORE = /\b(?:set|pass|provide|specify|supply|omit|unless)(?: the| an?)? `?$/i;
const FIELD_AFTER = /^[`'"]? (?:input |query )?(?:parameter|param|argument)\b/;
/** What is said of a field, and hardly of anything else. */
const SAID_OF_FIELD = /^`?(?: and `?\w+`?)? (?:(?:to|must) be set|(?:is|are) required)\b/;
/** The first of "`project` or `tag`". */
const BESIDE = /\b(?:specify|provide|pass|supply|either|one of)(?: an?| the)? `(\w+)`,? (?:or|and) `$/i;
/** Comparing with more names than this would cost more than a suggestion is worth. */
const MOST_COMPARED = 300;
const CODE = phrases("sql, script, expression, python, javascript, code to");

/** Its fields, enum members and defaults. */
const namesIn = onceFor(
  ({ fields, outputs }: Tool) =>
    new Set(
      [...fields, ...outputs].flatMap(({ name, forms, leaf, schema }) => [
        name,
        ...[...forms, leaf].flatMap((form) => (form && enumOf(form)) ?? []).map(String),
        String(schema.default),
      ]),
    ),
);
const inputsOf = onceFor(({ fields }: Tool) => new Map(fields.map(({ name }) => [fold(name), name])));

const knownIn = onceFor(({ tools, names }: ToolSet) => ({
  // A server's prefix is often left out.
  tools: new Set(
    [...names].flatMap((name) => [...name.matchAll(/(?<=^|[_.:/-])/g)].map(({ index }) => name.slice(index))),
  ),
  others: new Set(tools.flatMap((tool) => [...namesIn(tool)])),
  subjects: new Set(tools.flatMap(({ words }) => words.filter((word) => !verbOf(word)))),
}));

function kindOf(
  name: string,
  before: string,
  after: string,
  tool: Tool,
  set: ToolSet,
): "tool" | "field" | undefined {
  const known = knownIn(set);
  const words = wordsOf(name);
  const isQuoted = /[`'"]$/.test(before);
  const isStyled = /[_A-Z]/.test(name);
  // The text may speak of a field of another tool, or of the API behind this one.
  const isOwn = !/\b(?:API|tools?|endpoint|response|header|URL)\b|\w_\w+\W* (?:with|and)\b/i.test(before);
  if (FIELD_AFTER.test(after)) {
    const isName = isQuoted || isStyled || (/\bwith $/.test(before) && known.others.has(name));
    return isName && isOwn && !/^\W* \w+ (?:of|on|in) /.test(after) ? "field" : undefined;
  }
  if (SAID_OF_FIELD.test(after) && isOwn && (before.endsWith("`") || inputsOf(tool).has(fold(name))))
    return /\b(?:scope|permission|role|env)/i.test(before + after) ? undefined : "field";
  if (inputsOf(tool).has(fold(BESIDE.exec(before)?.[1] ?? ""))) return "field";
  if (words.length < 2 || known.others.has(name) || EXAMPLE_CUE.test(before)) return undefined;
  const hasVerb = words.some(verbOf);
  // In "a read-only tool", the word says what kind of tool it is.
  if (TOOL_AFTER.test(after))
    return isQuoted || isStyled || (!/\b(?:an?|this|any) $/i.test(before) && hasVerb) ? "tool" : undefined;
  const isAct = verbOf(words[0]) && words.some((word) => known.subjects.has(word));
  const isValue =
    /^[`'"]?(?: ?[=:]| (?:to|is) (?:true|false)| (?:command|function|method|scope|permission|mode)s?\b)/.test(
      after,
    );
  if (isAct && !isValue && (isStyled || isQuoted) && TOOL_BEFORE.test(before)) return "tool";
  const isResult = /^\W* (?:from|returned|in|of)\b/.test(after);
  return isStyled && isOwn && !isResult && FIELD_BEFORE.test(before) ? "field" : undefined;
}

function mentionsIn(prose: Prose, tool: Tool, set: ToolSet): Fault[] {
  const text = prose.english.replace(/```[^`]*```/g, (code) => " ".repeat(code.length));
  const faults = new Map<string, Fault>();
  for (const { 0: name, index } of text.matchAll(NAME)) {
    const after = text.slice(index + name.length, index + name.length + 40);
    if (!/[_A-Z-]/.test(name) && !/^(?:[`'"]| param)/.test(after)) continue;
    if (
      (knownIn(set).tools.has(name) && /[_A-Z-]/.test(name)) ||
      set.names.has(name) ||
      faults.has(name) ||
      namesIn(tool).has(name)
    )
      continue;
    const kind = kindOf(name, leadUpTo(text, index), after, tool, set);
    // A slip of case misleads nobody, and a flag such as `spell_check_enabled` is about another system's tool.
    const isEchoed = (own: string): boolean =>
      kind === "tool" ? own.startsWith(`${name}_`) && /_enabled$/.test(own) : own.toLowerCase() === name;
    if (!kind || [...inputsOf(tool).values()].some(isEchoed)) continue;
    const candidates = kind === "tool" ? set.names : new Set(inputsOf(tool).values());
    const meant = candidates.size > MOST_COMPARED ? undefined : nearest(name, candidates);
    faults.set(name, {
      ...onWords(prose, name),
      message: `The text mentions \`${name}\`, but ${kind === "tool" ? "there is no such tool" : "the tool has no such field"}.`,
      remedy:
        meant && meant !== tool.name
          ? `Did you mean \`${meant}\`?`
          : `Name a ${kind} that exists, or remove the mention of \`${name}\`.`,
    });
  }
  return [...faults.values()];
}

export const unknownMention: Rule = {
  name: "unknown-mention",
  reason: "A model that is told of a tool or a field will use it, whether or not it exists.",
  wrong:
    "name: get_order\npurpose: Read one order. Call find_orders to learn its id.\n---\nname: search_orders",
  right:
    "name: get_order\npurpose: Read one order. Call search_orders to learn its id.\n---\nname: search_orders",
  check: eachTool((tool, set) => {
    const repairs = tool.contract.policy.errors.map(({ code, repair = "" }) =>
      proseOf(repair, tool.english, () => tool.places.key("errors", code, "repair")),
    );
    // A field that holds code is described in the names of that language.
    const described = tool.fields
      .filter(({ name, description }) => !CODE.test(`${name} ${description.text}`))
      .map(({ description }) => description)
      .filter(({ at }) => at !== tool.purpose.at);
    return [...tool.guidance, ...described, ...repairs].flatMap((prose) => mentionsIn(prose, tool, set));
  }),
};
