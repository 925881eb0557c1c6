import { ALSO_NOUNS, NEGATION } from "../../words/vocabulary.js";
import { leadUpTo, phrases, quote, sentencesOf, wordSet, wordsOf } from "../../words/words.js";
import type { Tool, ToolSet } from "../model.js";
import { eachTool, type Fault, onceFor, onWords, type Rule } from "../rule.js";
import { meaningOf, mentions, termsOf } from "../similar.js";
import { subjectOfId } from "./ids.js";

/** Acts that exclude each other, so that a name with one and a purpose with another cannot both be right. */
const PLAIN_ACTS = wordSet("get create update delete");
const OPPOSITES = new Set(
  `create delete, enable disable, open close, start stop, pause resume, approve reject, accept decline, accept reject,
  grant cancel, book cancel, buy sell, attach detach, show hide, increase decrease, deposit withdraw, encode decode,
  encrypt decrypt, archive restore`.split(/,\s+/),
);

function areOpposite(one: string, other: string): boolean {
  const undoes = (a: string, b: string): boolean =>
    ["un", "de", "dis"].some((prefix) => prefix + a === b) ||
    OPPOSITES.has(`${meaningOf(a)} ${meaningOf(b)}`);
  return undoes(one, other) || undoes(other, one);
}

/** "Add or remove", "stars/unstars", and a flag's "false to unstar". */
const ALTERNATIVE = /(?:\b(?:or|also|false to|true to)|\/) ?(?:to )?([a-z]+)\b/gi;

function alsoUndoes({ name, words, verb, writes, purpose, fields }: Tool): Fault | undefined {
  const act = verb ?? words[0] ?? "";
  if (words.some((word) => areOpposite(act, word)) || (verb && !writes)) return undefined;
  const flags = fields.filter(({ depth, form }) => depth === 1 && form?.kind === "boolean");
  for (const prose of [purpose, ...flags.map(({ description }) => description)]) {
    const [opening = ""] = sentencesOf(prose.english);
    const text = prose === purpose ? opening : prose.english;
    for (const { 1: word = "", index } of text.matchAll(ALTERNATIVE)) {
      if (!areOpposite(act, wordsOf(word)[0] ?? "") || NEGATION.test(leadUpTo(text, index))) continue;
      return {
        ...onWords(prose, word),
        message: `\`${name}\` also does the opposite of its name: ${quote(text)}.`,
        remedy: "Make that a tool of its own, or put both acts in the name.",
      };
    }
  }
  return undefined;
}

function doesOtherwise({ name, words, verb = "", purpose }: Tool): Fault | undefined {
  const [opening = ""] = sentencesOf(purpose.english);
  const [first = ""] = wordsOf(opening);
  // Any tool may return something, and "add" is also arithmetic.
  const isPlain = (word: string): boolean =>
    PLAIN_ACTS.has(meaningOf(word)) && !ALSO_NOUNS.has(word) && word !== "return";
  if (!verb || !(areOpposite(verb, first) || (isPlain(verb) && isPlain(first)))) return undefined;
  const has = (list: string[], act: string): boolean =>
    list.some((word) => meaningOf(word) === meaningOf(act));
  if (has(words, first) || has(wordsOf(purpose.english), verb) || mentions(purpose.text, [verb]))
    return undefined;
  return {
    ...onWords(purpose, opening),
    message: `The name \`${name}\` says ${quote(verb)}, but the purpose says ${quote(opening)}.`,
    remedy: "Correct whichever is wrong.",
  };
}

const subjectsIn = onceFor(({ tools }: ToolSet) => new Set(tools.flatMap(({ words }) => termsOf(words))));

/** `cancel_project` "cancels the build", in a set that knows of both. */
function actsOnOther({ name, words, verb, writes, purpose }: Tool, set: ToolSet): Fault | undefined {
  const [opening = ""] = sentencesOf(purpose.english);
  const [, object = ""] = /^\w+ (?:the|an?) (?:new )?(\w+)(?:,|$)/.exec(opening) ?? [];
  const subject = termsOf(words.slice(1));
  const [term = ""] = termsOf(wordsOf(object));
  if (!writes || verb !== words[0] || subject.length === 0 || !subjectsIn(set).has(term)) return undefined;
  if (mentions(purpose.text, subject)) return undefined;
  return {
    ...onWords(purpose, opening),
    message: `The name \`${name}\` does not mention what the tool acts on: ${quote(opening)}.`,
    remedy: `Name it after the ${object}, or correct the purpose.`,
  };
}

export const misleadingName: Rule = {
  name: "misleading-name",
  reason: `A model picks a tool by its name. If the purpose tells of another act, or of the opposite act as well, the
    tool is taken for the wrong job or passed over for the right one.`,
  wrong: "name: lock_door\npurpose: Lock or unlock a door.\nidempotency: idempotent_write",
  right: "name: set_door_lock\npurpose: Lock or unlock a door.\nidempotency: idempotent_write",
  check: eachTool((tool, set) => doesOtherwise(tool) ?? alsoUndoes(tool) ?? actsOnOther(tool, set)),
};

const PROMISE = phrases("(?:a|the) (?:given|specified|provided) \\w+, takes \\w+ as");

function unkeptPromise({ purpose, fields }: Tool): Fault | undefined {
  const promise = fields.length === 0 && PROMISE.exec(sentencesOf(purpose.english)[0] ?? "")?.[0];
  if (!promise) return undefined;
  return {
    ...onWords(purpose, promise),
    message: `The purpose says ${quote(promise)}, but the tool has no fields.`,
    remedy: "Add the field, or take the promise out.",
  };
}

function nothingToSet({ name, words, fields: [only, other], places }: Tool): Fault | undefined {
  if (!["update", "edit"].includes(words[0] ?? "") || !only || other || subjectOfId(only) === undefined)
    return undefined;
  return {
    at: places.key("name"),
    message: `\`${name}\` takes only an id, and has no field for the new value.`,
    remedy: "Add the field, or say where the value comes from.",
  };
}

export const missingInput: Rule = {
  name: "missing-input",
  reason: "A model that is promised an input makes up a field for it, or believes that it was applied.",
  wrong: "purpose: List the orders of a given customer.",
  right:
    "purpose: List the orders of a given customer.\ninput: { properties: { customer_id: { type: string } } }",
  check: eachTool((tool) => unkeptPromise(tool) ?? nothingToSet(tool)),
};
