import { nearest } from "../../../runtime/values/nearest.js";
import { enumOf, isFreeForm } from "../../../runtime/values/schema-tree.js";
import { EXAMPLE_CUE, verbOf } from "../../words/vocabulary.js";
import { anyOf, fold, leadUpTo, phrases, wordsOf } from "../../words/words.js";
import type { Field, Prose, Tool, ToolSet } from "../model.js";
import { eachTool, type Fault, onWords, type Rule } from "../rule.js";
import { proseOf } from "../tool.js";

/** A word in the style of a name, or any word in quotes. Not part of a path, a call, an address or an assignment. */
const NAME =
  /(?<![\w./:@$#{<=[\\-])(?:[a-z][a-z\d]*(?:(?:[_-][a-z][a-z\d]*)+|(?:[A-Z][a-z]+)+)|(?<=[`'"])[a-z]+(?=[`'"]))(?![\w/@=*}>[-]|[.:]\w)/g;
const FIELD_NOUN = "(?:input )?(?:parameter|param|argument|arg|field|flag)";
const TOOL_BEFORE = new RegExp(
  `\\b${anyOf("use, using, call, calling, invoke, run, see, try, prefer, via, from, with, by, through, after, before, unlike, than, instead of, tool, as")}(?: the)? [\`'"]?$`,
  "i",
);
const CALL_BEFORE =
  /\b(?:use|using|call|calling|invoke|prefer|(?:returned|obtained|provided|listed) (?:by|from|via))(?: the)? [`'"]?$/i;
const TOOL_AFTER = /^(?:\(\))?[`'"]? tool\b/;
const FIELD_AFTER = new RegExp(`^[\`'"]? ${FIELD_NOUN}\\b`);
const FIELD_BEFORE =
  /\b(?:set|pass|provide|specify|supply|omit|give|requires?|with|without|unless|if|when|parameter|argument)(?: the)? [`'"]?$/i;
/** Comparing with more names than this would cost more than a suggestion is worth. */
const MOST_COMPARED = 300;
const CODE = phrases("sql, script, expression, python, javascript, code to");

interface Known {
  /** The tools' names, and their ends: a server's prefix is often left out. */
  tools: Set<string>;
  /** Fields, enum members and defaults, of any tool. */
  others: Set<string>;
  /** The words of the tools' names. */
  words: Set<string>;
  styles: Set<string>;
}

/** The same of one tool. */
interface Own {
  tool: Tool;
  names: Set<string>;
  fields: Set<string>;
  folded: Set<string>;
  styles: Set<string>;
  closed: boolean;
}

const styleOf = (name: string): string =>
  /[_-]/.exec(name)?.[0] ?? (/[a-z][A-Z]/.test(name) ? "camel" : "plain");

function namesIn(tool: Tool): string[] {
  return [...tool.fields, ...tool.outputs].flatMap(({ name, forms, leaf, schema }) => [
    name,
    ...[...forms, leaf].flatMap((form) => (form && enumOf(form)) ?? []).map(String),
    String(schema.default),
  ]);
}

function knownIn({ tools, names }: ToolSet): Known {
  const ends = [...names].flatMap((name) => [
    name,
    ...[...name.matchAll(/[_.:/-]/g)].map(({ index }) => name.slice(index + 1)),
  ]);
  return {
    tools: new Set(ends),
    others: new Set(tools.flatMap(namesIn)),
    words: new Set(tools.flatMap(({ words }) => words)),
    styles: new Set([...names].map(styleOf)),
  };
}

/** With its input and its output both spelled out, a name that is in neither has nowhere to live. */
function isClosed({ outputs }: Tool): boolean {
  const isOpaque = ({ name, leaf }: Field): boolean =>
    leaf === undefined ||
    leaf.kind === "any" ||
    isFreeForm(leaf) ||
    (name === "result" && leaf.kind === "string");
  return outputs.length > 0 && !outputs.some(isOpaque);
}

function ownOf(tool: Tool): Own {
  const fields = tool.fields.map(({ name }) => name);
  return {
    tool,
    names: new Set(namesIn(tool)),
    fields: new Set(fields),
    folded: new Set(fields.map(fold)),
    styles: new Set(fields.map(styleOf)),
    closed: isClosed(tool),
  };
}

function kindOf(
  name: string,
  before: string,
  after: string,
  own: Own,
  known: Known,
): "tool" | "field" | undefined {
  const style = styleOf(name);
  const words = wordsOf(name);
  const isQuoted = /[`'"]$/.test(before);
  if (style === "-" && !isQuoted && !known.styles.has("-")) return undefined;
  if (FIELD_AFTER.test(after)) {
    // A field of the result, or of some record, is not for the schema to declare.
    const isArgument = !/^\W* field/.test(after) || (own.closed && FIELD_BEFORE.test(before));
    return isArgument && style !== "-" ? "field" : undefined;
  }
  // In "a read-only tool", the word says what kind of tool it is.
  if (TOOL_AFTER.test(after) && !isQuoted && /\b(?:an?|this|any) $/i.test(before)) return undefined;
  if (TOOL_AFTER.test(after) && (style !== "-" || isQuoted || verbOf(words[0]))) return "tool";
  if (style === "plain" || known.others.has(name) || EXAMPLE_CUE.test(before)) return undefined;
  const hasVerb = words.some((word, index) => (index < 2 || index === words.length - 1) && verbOf(word));
  const isOfSet = words.some((word) => known.words.has(word) && !verbOf(word));
  const isCalled =
    CALL_BEFORE.test(before) && (hasVerb || (isOfSet && /call|invoke|by|from/i.test(before.slice(-16))));
  const isOption = /^[`'"]?(?: ?[=:]| (?:to|is) (?:true|false))/.test(after);
  if (
    (known.styles.has(style) || before.endsWith("`")) &&
    !isOption &&
    (isCalled || (TOOL_BEFORE.test(before) && verbOf(words[0]) && isOfSet))
  )
    return style === "-" && !isQuoted && !isOfSet ? undefined : "tool";
  if (own.folded.has(fold(name)) && style !== "-") return "field";
  const isStyled = style === "_" || own.styles.has(style);
  if (style === "-" || !isStyled || /['"]$/.test(before)) return undefined;
  if (
    FIELD_BEFORE.test(before) &&
    /^`? is (?:also )?(?:set|given|provided|specified|passed|omitted)/.test(after)
  )
    return "field";

  if (/^\W* (?:from|returned|in|of)\b/.test(after) && !own.closed) return undefined;
  if (
    FIELD_BEFORE.test(before) &&
    /(?:set|pass|provide|specify|supply|omit|requires?)\W*(?:the\W*)?$/i.test(before)
  )
    return "field";
  return undefined;
}

/** A field's description may give the name that the system behind it has for a field. */
function isAlias(name: string, prose: Prose, { tool, folded }: Own): boolean {
  return !tool.guidance.includes(prose) && folded.has(fold(name));
}

/** In a list, a word that is not called a tool or a parameter may be a value, or belong to what the tool wraps. */
function isOfOtherKind(name: string, before: string, after: string, isOfField: boolean): boolean {
  if (/^[`'"]? (?:input )?(?:param|arg)/.test(after)) return false;
  if (styleOf(name) === "plain") return !(TOOL_AFTER.test(after) && CALL_BEFORE.test(before));
  if (TOOL_AFTER.test(after)) return false;
  const isValue = isOfField && /\b(?:use|set|pass|specify|provide|with|as) ['"]$/i.test(before);
  return (
    (isValue && !/^['"] (?:first|to (?:get|find|list|look|obtain))/.test(after)) ||
    /^[`'"]? (?:command|function|method|header|attribute|property|column|variable|scope|permission|format|mode|syntax)s?\b/.test(
      after,
    )
  );
}

function mentionsIn(prose: Prose, own: Own, set: ToolSet, known: Known): Fault[] {
  const { tool } = own;
  const text = prose.english.replace(/```[^`]*```/g, (code) => " ".repeat(code.length));
  const faults = new Map<string, Fault>();
  for (const { 0: name, index } of text.matchAll(NAME)) {
    if (known.tools.has(name) || faults.has(name) || own.names.has(name)) continue;
    const before = leadUpTo(text, index);
    const after = text.slice(index + name.length, index + name.length + 40);
    const kind = kindOf(name, before, after, own, known);
    if (!kind || isOfOtherKind(name, before, after, !tool.guidance.includes(prose))) continue;
    // It may be a field of another tool, or of the API behind a list, that the text speaks of.
    const namesTool = (words: string): boolean =>
      words.match(NAME)?.some((other) => other !== tool.name && known.tools.has(other)) === true;
    if (known.others.has(name)) continue;
    if (
      kind === "field" &&
      (namesTool(before) || /\b(?:API|tools?)\b/.test(before) || isAlias(name, prose, own))
    )
      continue;
    const candidates = kind === "tool" ? set.names : own.fields;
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
  check(set) {
    const known = knownIn(set);
    return eachTool((tool) => {
      const own = ownOf(tool);
      const repairs = tool.contract.policy.errors.map(({ code, repair = "" }) =>
        proseOf(repair, tool.english, () => tool.places.key("errors", code, "repair")),
      );
      // A field that holds code is described in the names of that language.
      const described = tool.fields
        .filter(({ name, description }) => !CODE.test(`${name} ${description.text}`))
        .map(({ description }) => description)
        .filter(({ at }) => at !== tool.purpose.at);
      return [...tool.guidance, ...described, ...repairs].flatMap((prose) =>
        mentionsIn(prose, own, set, known),
      );
    })(set);
  },
};
