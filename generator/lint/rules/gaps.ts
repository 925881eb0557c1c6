import { EXAMPLE_CUE } from "../../words/vocabulary.js";
import { named, quote, sentencesOf } from "../../words/words.js";
import type { Field, Tool, ToolSet } from "../model.js";
import { eachField, type Hit, onceFor, onDescription, type Rule } from "../rule.js";
import { choicesIn } from "../text/choices.js";

/** Something that a model must know to fill a field, and is not told. */
export interface Gap {
  /** Completes "Nothing gives ... for `field`". */
  lack: string;
  remedy: string;
}

/** Names for an object that only wraps the rest of a call. */
export const WRAPPER = /^(?:body|data|payload|request|params)$/i;
/** An object with more fields than this is a record, of which a call fills few. */
const FEW_FIELDS = 4;

const firstByPath = onceFor(({ fields }: Tool) => new Map(fields.toReversed().map((one) => [one.path, one])));

function isAside({ required, name, words, tool, parent }: Field): boolean {
  const isSubject = WRAPPER.test(name) || (tool.writes && tool.words.includes(words.at(-1) ?? ""));
  return (!required && !isSubject) || (parent !== undefined && isAside(parent));
}

/**
 * Whether a call is likely to fill it. An optional detail of an optional record is not worth a finding,
 * unless it is a number, which is taken in the wrong unit without an error.
 */
export function isProminent(field: Field): boolean {
  const { required, parent, siblings, schema, tool, path } = field;
  // The branches of a union repeat their fields.
  if (schema.deprecated || firstByPath(tool).get(path) !== field) return false;
  if (!parent || !isAside(parent)) return true;
  const isNear = !parent.parent || !isAside(parent.parent);
  return isNear && (required || siblings.length <= FEW_FIELDS || field.leaf?.kind === "number");
}

/** The fields of a tool that lack the same thing are one finding. */
export function eachGap(
  gapOf: (field: Field, set: ToolSet) => Gap | undefined,
): Pick<Rule, "check" | "sumUp"> {
  return {
    check: eachField((field, set) => {
      const gap = field.readable && isProminent(field) ? gapOf(field, set) : undefined;
      if (!gap) return undefined;
      const said = field.description.text && `: ${quote(field.description.text)}`;
      const message = `Nothing gives ${gap.lack} for \`${field.path}\`${said}.`;
      return { ...onDescription(field), message, remedy: gap.remedy, kind: gap.lack };
    }),
    sumUp(hits) {
      const { kind, remedy } = hits[0] as Hit;
      return { message: `Nothing gives ${kind} for ${namedFields(hits)}.`, remedy };
    },
  };
}

export function namedFields(hits: Hit[]): string {
  return named([...new Set(hits.flatMap(({ field }) => field ?? []))]);
}

/** A value in quotes, a template, or the name of a standard or of something to look values up in. */
const SHOWS =
  /(?<!\w)["'`‘“]\S|[=<{|]|\w:\/\/|[a-z]_[a-z]|\b(?:iso|rfc|iana|bcp|ietf|e\.?164|i\.e|ex:|etc|always|see (?:above|below)|refers?|one of|either|returned|natural language|free[- ]?(?:form|text)|any|custom|arbitrary)(?![a-z])/i;

/** What the description of its object, or of its tool, says of a field. */
export function toldAround({ parent, tool, name }: Field): string[] {
  const mention = new RegExp(`\`?\\b${name.replace(/\W/g, ".")}\\b\`?`, "g");
  return sentencesOf((parent?.description ?? tool.purpose).text)
    .filter((sentence) => sentence.includes(name))
    .map((sentence) => sentence.replace(mention, "it"));
}

/** Whether anything that the model is told shows how a value of this field is written. */
export function isShown(field: Field): boolean {
  const { schema, leaf, enumerated, description } = field;
  if (enumerated || schema.examples || schema.from || leaf?.examples) return true;
  if (leaf?.kind === "string" && (leaf.format || leaf.pattern)) return true;
  // The default is one value, which says nothing of the others. A model cannot follow a link.
  const own = description.text
    .replace(/\]\([^()]*\)|(?<=\b(?:the|an?|current) )`[A-Z][a-z]\w+`/g, "")
    .replace(/\bdefaults?(?: to| is|:| value is)? \S+|\bone or more/gi, "");
  return [own, ...toldAround(field)].some(
    (text) => SHOWS.test(text) || EXAMPLE_CUE.test(text) || choicesIn(text).length > 0,
  );
}
