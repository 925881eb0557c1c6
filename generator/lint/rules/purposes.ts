import { ALSO_NOUNS, NEGATION, verbOf } from "../../words/vocabulary.js";
import { phrases, quote, sentencesOf, wordSet, wordsOf } from "../../words/words.js";
import type { Tool } from "../model.js";
import { eachTool, type Fault, onName, onWords, type Rule, type Spot } from "../rule.js";
import { meaningOf, mentions } from "../similar.js";
import { membersOf } from "./enums.js";
import { subjectOfId } from "./ids.js";

/** Acts that exclude each other, so that a name with one and a purpose with another cannot both be right. */
const PLAIN_ACTS = wordSet("get create update delete");
const OPPOSITES = new Set(
  `create delete, enable disable, open close, start stop, pause resume, approve reject, accept decline, accept reject,
  grant cancel, book cancel, buy sell, attach detach, show hide, increase decrease, deposit withdraw, encode decode,
  encrypt decrypt, archive restore`.split(/,\s+/),
);

/** A tool that is named for one of these is not expected to toggle. */
const ONE_WAY = wordSet("enable disable activate mute lock pin star like follow subscribe start pause hide");

function areOpposite(one: string, other: string): boolean {
  const undoes = (a: string, b: string): boolean =>
    ["un", "de", "dis"].some((prefix) => prefix + a === b) ||
    OPPOSITES.has(`${meaningOf(a)} ${meaningOf(b)}`);
  return undoes(one, other) || undoes(other, one);
}

/** "Add or remove", "starts and stops", "stars/unstars", and a flag's "false to unstar". */
const ALTERNATIVE = /(?:\b(?:or|also|false to|true to|and(?= \w+s\b))|\/) ?(?:to )?([a-z]+)\b/gi;
/** Further on, only what the tool itself is said to do: "it unlocks", "can also remove", "pass undo to restore". */
const FURTHER_ACT =
  /(?:\b(?:also(?:(?: be)? used to)?|(?:pass|set) \S+(?: to \S+)? to|negative(?: \w+)?(?: to| will)?|it will) |(?:\bit|\bthis|\bagain|\btime|,) (?=\w+s (?:it|them|the)\b))([a-z]+)\b/gi;
const SAME_OBJECT = /^(?:[^\w ]|$| (?:it|them|instead)\b)/;
const TOGGLES = /^toggles?\b|\bon(?: or | and |\/)off\b/i;

function alsoUndoes({ name, words, verb, writes, purpose, fields }: Tool): Fault | undefined {
  const act = verb ?? words[0] ?? "";
  const undoes = (word = ""): boolean => areOpposite(act, wordsOf(word)[0] ?? "");
  if (words.some(undoes) || (verb && !writes)) return undefined;
  const fault = (spot: Spot, evidence: string): Fault => ({
    ...spot,
    message: `\`${name}\` also does the opposite of its name: ${evidence}.`,
    remedy: "Make that a tool of its own, or put both acts in the name.",
  });
  const own = fields.filter(({ depth }) => depth === 1);
  for (const field of own) {
    const members = membersOf(field);
    const member = members.some((member) => meaningOf(member) === meaningOf(act)) && members.find(undoes);
    if (member) return fault(onName(field), `\`${field.name}\` may be ${quote(member)}`);
    if (field.form?.kind === "boolean" && field.words.length === 1 && undoes(field.name))
      return fault(onName(field), `it has the flag \`${field.name}\``);
  }
  // A flag may undo something other than what the tool is named for.
  const isSameObject = (rest: string): boolean => SAME_OBJECT.test(rest) || mentions(rest, words.slice(1));
  const switches = own.filter(({ form }) => form?.kind === "boolean" || form?.kind === "number");
  for (const prose of [purpose, ...switches.map(({ description }) => description)]) {
    for (const [position, sentence] of sentencesOf(prose.english).entries()) {
      const isOpening = prose === purpose && position === 0;
      const toggles = isOpening && ONE_WAY.has(act) && TOGGLES.exec(sentence)?.[0];
      if (toggles) return fault(onWords(prose, toggles), quote(sentence));
      const cues = isOpening || /true|false/i.test(sentence) ? [ALTERNATIVE, FURTHER_ACT] : [FURTHER_ACT];
      for (const { 0: cue, 1: word = "", index } of cues.flatMap((cue) => [...sentence.matchAll(cue)])) {
        if (!undoes(word) || NEGATION.test(sentence.slice(0, index))) continue;
        if (prose === purpose || isSameObject(sentence.slice(index + cue.length)))
          return fault(onWords(prose, word), quote(sentence));
      }
    }
  }
  return undefined;
}

const READS = /^(?:return|list|search|find)s?\b(?!.*\b(?:new|and|creat\w+|generat\w+)\b)/is;

function doesOtherwise({ name, words, verb = "", purpose }: Tool): Fault | undefined {
  const [opening = ""] = sentencesOf(purpose.english);
  const [first = ""] = wordsOf(opening);
  // Any tool may return something, and "add" is also arithmetic.
  const isPlain = (word: string): boolean =>
    PLAIN_ACTS.has(meaningOf(word)) && !ALSO_NOUNS.has(word) && word !== "return";
  const onlyReads = READS.test(purpose.english) && verb === words[0] && verbOf(verb)?.writes;
  if (!verb) return undefined;
  if (!areOpposite(verb, first) && !(isPlain(verb) && (onlyReads || isPlain(first)))) return undefined;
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

export const misleadingName: Rule = {
  name: "misleading-name",
  reason: `A model picks a tool by its name. If the purpose tells of another act, or of the opposite act as well, the
    tool is taken for the wrong job or passed over for the right one.`,
  wrong: "name: lock_door\npurpose: Lock or unlock a door.\nidempotency: idempotent_write",
  right: "name: set_door_lock\npurpose: Lock or unlock a door.\nidempotency: idempotent_write",
  check: eachTool((tool) => doesOtherwise(tool) ?? alsoUndoes(tool)),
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

function nothingToSet({ name, verb, fields: [only, other], places }: Tool): Fault | undefined {
  if (!["update", "edit"].includes(verb ?? "") || !only || other || subjectOfId(only) === undefined)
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

const RETIRING =
  /\b(?:tool|endpoint|API|method|operation) (?:is|has been) (?:now )?\W*deprecated|^\W*deprecated/i;
const SUCCESSOR = phrases("use, instead, replace\\w*, supersede\\w*, in favou?r of, migrate, see, prefer");

export const deprecatedWithoutSuccessor: Rule = {
  name: "deprecated-without-successor",
  reason: "A model keeps calling a deprecated tool unless it is told what to call instead.",
  wrong: "purpose: Read a parcel's scans. This tool is deprecated.",
  right: "purpose: Read a parcel's scans. This tool is deprecated, so use the carrier's page instead.",
  check: eachTool(({ name, contract, purpose, english, places }) => {
    const said = RETIRING.exec(purpose.english);
    const deprecated = contract.metadata?.deprecated;
    if (!english || (!said && !deprecated) || typeof deprecated === "string") return undefined;
    if (SUCCESSOR.test(purpose.english.slice(said?.index)) || contract.notFor.some(({ use }) => use))
      return undefined;
    return {
      at: places.key("name"),
      message: `\`${name}\` is deprecated, but its description does not say what to use instead.`,
      remedy: "Say there that it is deprecated and name its successor, or stop offering it.",
    };
  }),
};
