import { FILLER, PLACEHOLDER, STOP_WORDS, verbOf } from "../../words/vocabulary.js";
import { groupBy, named, phrases, quote, sentencesOf, stemOf, wordSet, wordsOf } from "../../words/words.js";
import type { Field, Tool, ToolSet } from "../model.js";
import { eachTool, onceFor, onName, onWords, type Rule } from "../rule.js";
import { choicesIn } from "../text/choices.js";
import { isUndescribed } from "./descriptions.js";

const VAGUE_VERBS = wordSet("manage handle do process perform deal work operate administer maintain");
/** They name no subject in any domain. */
const EMPTY_NOUNS = wordSet(`
  stuff thing something anything everything it misc miscellaneous helper util utility handler manager processor
  op general generic foo tmp temp whatever`);
/** They name no subject, unless the purpose shows that the domain calls it so. */
const BROAD_NOUNS = wordSet(`
  record item entity object resource entry element request action operation task job command value result
  content input status event main service update change`);
const BARE_VERBS = wordSet("run execute exec call invoke apply go act start trigger");
/** What is commonly said to be processed or handled, as one definite act. */
const ACTS = wordSet("payment refund return checkout dialog alert");

function vagueWords({ words, purpose, fields }: Tool, { tools }: ToolSet): string[] {
  const telling = words.filter((word) => !STOP_WORDS.has(word) || word === "do");
  const [first = "", ...rest] = telling.filter((word) => !/^\d+$/.test(word));
  const isPlainVerb = (word: string): boolean =>
    BARE_VERBS.has(word) ||
    ["get", "find", "create", "update", "delete", "check", "send"].includes(verbOf(word)?.meaning ?? "");
  // In `process_list`, a process is the subject.
  if (VAGUE_VERBS.has(first) && !rest.some((word) => ACTS.has(word) || verbOf(word)?.writes === false))
    return [first];
  const last = rest.at(-1) ?? "";
  if (
    (EMPTY_NOUNS.has(last) || ["tool", "action", "operation"].includes(last)) &&
    rest.length === 1 &&
    !verbOf(first) &&
    !BARE_VERBS.has(first)
  )
    return [last];
  const own = new Set(wordsOf(purpose.text));
  const isEmpty = (word: string): boolean =>
    EMPTY_NOUNS.has(word) ||
    FILLER.has(word) ||
    isPlainVerb(word) ||
    (BROAD_NOUNS.has(word) && own.size > 0 && !own.has(word));
  if (first === "" || rest.length > 1 || ![first, ...rest].every(isEmpty)) return [];
  // In `run_query` the second word is a noun, and `add` of numbers is arithmetic.
  if (last === "query" || (first === "add" && own.has("number"))) return [];
  // Some clients look for tools of just these names, and `fetch` of a URL is a term of art.
  const isConvention = words.length === 1 && ["search", "fetch"].includes(first);
  const isPair = (): boolean => ["search", "fetch"].every((name) => tools.some((tool) => tool.name === name));
  if (isConvention && (tools.length === 1 || fields.some(({ name }) => name === "url") || isPair()))
    return [];
  return rest.some(
    (word) => ["tool", "function", "api", "endpoint", "method"].includes(word) && own.has(word),
  )
    ? []
    : [first, ...rest];
}

/** A client shows a list's names under that of their server, so a short name that its purpose bears out is a convention. */
function isConventional({ words, purpose, fields }: Tool, [vague = ""]: string[], set: ToolSet): boolean {
  const opening = sentencesOf(purpose.english)[0] ?? "";
  const said = wordsOf(purpose.english);
  const isSpecific = (word: string): boolean =>
    ![VAGUE_VERBS, EMPTY_NOUNS, BROAD_NOUNS, FILLER, STOP_WORDS].some((list) => list.has(word));
  const isBorneOut = (word: string): boolean =>
    said.some((other) => other.startsWith(stemOf(word))) ||
    (verbOf(word) !== undefined && verbOf(word)?.meaning === verbOf(said[0])?.meaning);
  if (words.length === 1)
    return (
      ["search", "fetch", "query"].includes(vague) ||
      (isSpecific(vague) && (isBorneOut(vague) || isCommandSet(set)))
    );
  // `manage_tabs` and `tab_manager` are fair names for a tool that does several things to them.
  const doesOneThing = verbOf(said[0]) !== undefined && !/,| or | and /.test(opening);
  if (VAGUE_VERBS.has(vague) || EMPTY_NOUNS.has(vague))
    return (
      words.some(isSpecific) &&
      (!doesOneThing || said.includes(vague) || (words.length > 2 && words.some(verbOf)))
    );
  const isTerm = (word: string): boolean =>
    said.includes(word) || fields.some((field) => field.words.includes(word));
  return (
    ["tool", "action", "operation"].includes(vague) ||
    words.some((word) => BROAD_NOUNS.has(word) && isTerm(word))
  );
}

/** Several tools, most of them named by one word, as the commands of one program are. */
const isCommandSet = onceFor(
  ({ tools }: ToolSet) =>
    tools.length > 2 && tools.filter(({ words }) => words.length === 1).length * 2 > tools.length,
);

export const vagueName: Rule = {
  name: "vague-name",
  reason: "A model picks a tool by its name first. A name should say what is done, and to what.",
  wrong: "name: manage_record\npurpose: Open a support ticket for a customer's problem.",
  right: "name: create_ticket\npurpose: Open a support ticket for a customer's problem.",
  check: eachTool((tool, set) => {
    const words = tool.english ? vagueWords(tool, set) : [];
    if (words.length === 0 || isConventional(tool, words, set)) return undefined;
    const isVerb = VAGUE_VERBS.has(words[0] as string) || words.length < tool.words.length;
    return {
      at: tool.places.key("name"),
      message: `The name \`${tool.name}\` is vague: ${quote(words.join(" "))} does not say ${isVerb ? "what the tool does" : "what it acts on"}.`,
      remedy: "Name one action and its object, in the manner of `create_ticket` or `search_orders`.",
    };
  }),
};

const PADDING = wordSet(`
  perform execute run do handle responsible purpose help you need want able ability way lets allows enable
  simply just caller model system operation action`);

const LONGEST_PLAIN_NAME = 3;

function meaningOf(word: string): string {
  return word === "open" ? "create" : (verbOf(word)?.meaning.replace("find", "get") ?? stemOf(word));
}

/** What these do to their object depends on terms that only a description can give. */
const HAS_TERMS = wordSet("cancel refund pay buy book send");

/** Whether a name and its fields leave no question: making, removing or listing a thing, or an act that is spelled out. */
function speaksForItself({ name, words, verb, fields, outputs }: Tool, set: ToolSet): boolean {
  const meaning = verbOf(verb)?.meaning ?? "";
  if (HAS_TERMS.has(meaning) || fields.some((field) => isUndescribed(field, set))) return false;
  if (meaning === "get") return outputs.length > 0 || /(?<![su]|detail)s$/i.test(name);
  if (verb === "list" || ["create", "delete"].includes(meaning)) return true;
  // The fields of an update say what it changes.
  if (meaning === "update" && fields.length > 2) return true;
  return words.filter((word) => !FILLER.has(word)).length >= LONGEST_PLAIN_NAME;
}

export const purposeRepeatsName: Rule = {
  name: "purpose-repeats-name",
  reason:
    "A purpose that is absent, or only repeats the name, leaves the model to guess what the tool covers.",
  wrong: "name: get_order\npurpose: Gets the order.",
  right: "name: get_order\npurpose: Read one order with its items, payments and shipping address.",
  check: eachTool((tool, set) => {
    const { name, words, verb, purpose, places, fields } = tool;
    const remedy = "Say what it acts on, what it changes or returns, and when it is the right tool.";
    if (purpose.text === "")
      return { at: places.key("name"), message: "The tool has no description.", remedy };
    if (purpose.english === "") return undefined;
    // `cancellation` and `verifying` repeat `cancel` and `verify`.
    const repeats = (word: string): boolean =>
      words.some(
        (own) => meaningOf(own) === meaningOf(word) || (own.length > 4 && word.startsWith(own.slice(0, -1))),
      );
    const adds = (word: string): boolean =>
      !repeats(word) &&
      !STOP_WORDS.has(word) &&
      !FILLER.has(word) &&
      !PADDING.has(word) &&
      meaningOf(word) !== "get";
    const isPlaceholder = PLACEHOLDER.test(purpose.text);
    const said = wordsOf(purpose.text.replace(/\b(?:allows|lets|enables) (?:the |a )?users?\b/i, ""));
    // A name with no verb gains one from its purpose, and a long name is a sentence already.
    const needsNoMore =
      fields.length === 0 ||
      words.length > LONGEST_PLAIN_NAME ||
      said.length >= LONGEST_PLAIN_NAME * 2 ||
      (!verb && said.some((word) => verbOf(word))) ||
      (words.length > LONGEST_PLAIN_NAME && said.length > words.length + 1);
    if (!isPlaceholder && (needsNoMore || said.some(adds) || /\b(?:by|current)\b/i.test(purpose.text)))
      return undefined;
    const isName = purpose.text.toLowerCase() === name.toLowerCase();
    if (!isPlaceholder && !isName && speaksForItself(tool, set)) return undefined;
    return {
      ...onWords(purpose, purpose.text),
      message: `${quote(purpose.text)} says no more than the name \`${name}\`.`,
      remedy,
    };
  }),
};

const SWITCHES = wordSet("action operation op command cmd subcommand verb method intent task function do");
const SWITCH_TEXT = phrases(`(?:what|thing) (?:to do|should (?:happen|be done)), which (?:action|operation),
  (?:action|operation)s? to (?:perform|take|run|execute|carry out|apply)`);
/** Ways to make one and the same edit. */
const EDIT_MODES = wordSet("append prepend replace insert overwrite merge");
const SURELY_WRITES = wordSet("create update delete cancel");
const CONTROLS = wordSet("pause resume stop hold release open");
const HTTP_METHODS = wordSet("get post put patch delete head options");

function actionsOf(fields: Field[]): string[] {
  return fields.flatMap(({ form, description }) => {
    if (form?.kind !== "string") return [];
    return form.enum ?? choicesIn(description.english).find(({ open }) => !open)?.values ?? [];
  });
}

export const severalToolsInOne: Rule = {
  name: "several-tools-in-one",
  reason: `Where one field picks the action, the schema cannot say which other fields each action needs, and reads
    share a class and an approval with writes.`,
  wrong: "action: { type: string, enum: [create, close, delete], description: What to do with the ticket. }",
  right: "priority: { type: string, enum: [low, urgent], description: How soon staff should act. }",
  check: eachTool((tool) => {
    const roots = tool.fields.filter(({ depth }) => depth === 1);
    for (const fields of groupBy(roots, ({ name }) => name).values()) {
      const [field] = fields as [Field];
      const isSwitch =
        field.words.some((word) => SWITCHES.has(word)) || SWITCH_TEXT.test(field.description.english);
      if (!isSwitch && !(field.required && /^(?:mode|type|kind|request_?type)$/i.test(field.name))) continue;
      const actions = [...new Set(actionsOf(fields))];
      const verbs = actions.map((action) => wordsOf(action)[0] ?? "");
      const known = verbs.filter((verb) => verbOf(verb) || BARE_VERBS.has(verb) || CONTROLS.has(verb));
      // Under such a name, the members are actions even if few of them are verbs that toolc knows.
      const isNamedSo = /^(?:action|operation|op)$/i.test(field.name) && field.required;
      const isEnough = isNamedSo
        ? known.length > 0
        : known.length > 1 && known.length * (isSwitch ? 2 : 1) >= verbs.length;
      if (
        verbs.length < 2 ||
        (new Set(verbs).size < 2 && verbs.length < 3) ||
        !isEnough ||
        verbs.every((verb) => EDIT_MODES.has(verb))
      )
        continue;
      if (actions.every((action) => HTTP_METHODS.has(action.toLowerCase())) && field.words.includes("method"))
        continue;
      // A pair of actions, or some with the same fields, hide little if all of them read or all write.
      const isUniform = (): boolean =>
        (actions.length === 2 || roots.every(({ required }) => required)) &&
        new Set(verbs.map((verb) => verbOf(verb)?.writes === false)).size === 1;
      const mayWrite = verbs.some((verb) => SURELY_WRITES.has(verb));
      // Views of one thing, or ways to edit it, belong together.
      const areModes =
        (tool.contract.policy.idempotency.class === "read_only" && !mayWrite) ||
        verbs.every((verb) => verbOf(verb)?.writes === false) ||
        verbs.every((verb) => EDIT_MODES.has(verb) || verbOf(verb)?.meaning === "update");
      // So do a few controls, which need no record to act on.
      const areControls =
        roots.length <= 3 &&
        roots.every((root) => root === field || !root.required) &&
        !roots.some(({ words }) => words.includes("id")) &&
        !mayWrite;
      if (areModes || areControls || isUniform()) continue;
      // In a search, it is more likely a filter on what was done.
      if (verbOf(tool.verb)?.meaning === "find" && !field.required) continue;
      return {
        ...onName(field),
        message: `\`${field.name}\` switches between ${actions.length} different actions: ${named(actions)}.`,
        remedy: "Make each action a tool of its own, with only the fields that it needs.",
      };
    }
    return undefined;
  }),
};
