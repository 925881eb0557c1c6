import { FILLER, ID_WORDS, verbOf } from "../../words/vocabulary.js";
import { groupBy, named, phrases, wordSet, wordsOf } from "../../words/words.js";
import type { Field, Tool } from "../model.js";
import { eachField, type Hit, onName, type Rule } from "../rule.js";
import { subjectOf } from "../text/subject.js";
import { subjectOfId } from "./ids.js";

/** Enough to suggest, however many tools return the id. */
const MOST_SOURCES = 3;

/** What an output's id is the id of: `payments[].id` is of a payment, and the `id` of get_order of an order. */
function subjectOfOutput(field: Field): string | undefined {
  const subject = subjectOfId(field);
  if (subject !== "") return subject;
  const isWrapper = !field.parent || ["result", "item", "data"].includes(field.parent.words.join(" "));
  const words = isWrapper
    ? field.tool.words.filter((word) => !verbOf(word) && !FILLER.has(word))
    : field.parent?.words;
  return words?.at(-1);
}

function sourcesOf({ schema, leaf }: Field): string[] {
  return (schema.from ?? leaf?.from ?? []).map(({ tool }) => tool);
}

export const missingXFrom: Rule = {
  name: "missing-x-from",
  preset: "strict",
  reason: `A model can make up an id that looks right. With \`x-from\`, it must have come from a result. A read is
    exempt unless its description names the source, since users often bring the id themselves.`,
  wrong: `
    name: create_ticket
    output: { properties: { ticket_id: { type: string } } }
    ---
    name: close_ticket
    idempotency: idempotent_write
    input: { properties: { ticket_id: { type: string } } }`,
  right: `
    name: create_ticket
    output: { properties: { ticket_id: { type: string } } }
    ---
    name: close_ticket
    idempotency: idempotent_write
    input: { properties: { ticket_id: { type: string, x-from: create_ticket.ticket_id } } }`,
  check(set) {
    const returned = groupBy(
      set.tools.flatMap(({ outputs }) => outputs),
      subjectOfOutput,
    );
    return eachField((field) => {
      const { tool, name, description, leaf } = field;
      const subject =
        subjectOfId(field) ?? /^(?:the )?id of (?:the|an?) (\w+)/i.exec(description.english)?.[1];
      if (!subject || sourcesOf(field).length > 0 || !leaf || "enum" in leaf) return undefined;
      const all = returned.get(subject) ?? returned.get(subject.split(" ").at(-1)) ?? [];
      const others = all.slice(0, MOST_SOURCES * 4).filter((output) => output.tool !== tool);
      const mentioned = others.filter((output) => description.text.includes(output.tool.name));
      const sources = (mentioned.length > 0 ? mentioned : tool.writes ? others : []).slice(0, MOST_SOURCES);
      if (sources.length === 0) return undefined;
      const paths = sources.map((output) =>
        JSON.stringify(`${output.tool.name.replace(/^.*\..*$/, '"$&"')}.${output.path}`),
      );
      return {
        ...onName(field),
        message: `\`${name}\` is an id that ${named([...new Set(sources.map(({ tool }) => tool.name))], "or")} returns, but it has no \`x-from\`.`,
        remedy: `Add \`x-from: ${paths.length > 1 ? `[${paths.join(", ")}]` : paths[0]}\`.`,
      };
    })(set);
  },
};

/** Words that say where a value is found, or show one. */
const SAYS_SOURCE = phrases(
  "from \\S+, returned, obtain\\w*, found, find, see, (?<!to )use, call, via, e\\.g, example, format, such as, like, name, url",
);
/** These say what part a thing plays and not what it is, or are labels that people know. */
const ROLES = wordSet("source target parent entity object body query version language locale zone");
const QUALITY = /^(?:the|an?|its|unique|internal|numeric)$/;
/** One or two tools may be part of something larger, and their user brings the ids. */
const FEWEST_TOOLS = 3;

function neededIds({ fields }: Tool): Field[] {
  return fields.filter((field) => field.required && field.depth === 1 && headOf(field));
}

/** What a tool may give the ids of: all that it names or returns, unless it needs that id itself. */
function givenBy(tool: Tool): string[] {
  const needs = neededIds(tool).map(headOf);
  const told = [...tool.words, ...wordsOf(tool.purpose.text), ...tool.outputs.flatMap(({ words }) => words)];
  return told.filter((word) => !needs.includes(word));
}

function headOf(field: Field): string {
  const isId = ID_WORDS.has(subjectOf(field.description.english).at(-1) ?? "") && field.words.length === 1;
  const subject =
    subjectOfId(field) ?? (isId && field.description.text.includes(` ${field.name}`) ? field.name : "");
  return wordsOf(subject).at(-1) ?? "";
}

export const idWithoutSource: Rule = {
  name: "id-without-source",
  reason: `A model makes up an id that it has no way to learn. The rule looks for a tool that returns the id or, where
    results are not described, for one that is named after its subject and does not need the id itself.`,
  wrong: `
    name: list_orders
    ---
    name: get_order
    ---
    name: ship_order
    input: { required: [warehouse_id], properties: { warehouse_id: { type: string } } }`,
  right: `
    name: list_orders
    ---
    name: list_warehouses
    ---
    name: ship_order
    input: { required: [warehouse_id], properties: { warehouse_id: { type: string } } }`,
  check({ tools }) {
    if (tools.length < FEWEST_TOOLS) return [];
    // The first letters let `org` match `organization`.
    const given = new Set(tools.flatMap(givenBy).flatMap((word) => [word, word.slice(0, 3)]));
    // A search may find anything that the tools are named for.
    const hasSearch = tools.some(({ words }) => words.includes("search"));
    const isTold = (field: Field): boolean => {
      const { readable, enumerated, description, tool } = field;
      // `vec_id` may be "the id of the entry", or "the entry id".
      const alias = /\bid of (?:the|an?) (?:\w+ed )?(\w+)/i.exec(description.text)?.[1] ?? "";
      const aliases = [wordsOf(alias)[0], wordsOf(/(\w+) id\b/i.exec(description.text)?.[1] ?? "")[0]];
      const isSourced = wordsOf(tool.purpose.english)
        .join(" ")
        .includes(`${headOf(field)} id from `);
      const isKnown =
        isSourced ||
        aliases.some((word = "") => given.has(word) && !QUALITY.test(word)) ||
        (hasSearch && tool.words.includes(headOf(field)));
      return (
        !readable ||
        enumerated ||
        isKnown ||
        sourcesOf(field).length > 0 ||
        SAYS_SOURCE.test(description.text)
      );
    };
    return [...groupBy(tools.flatMap(neededIds), headOf)].flatMap(([subject, fields]): Hit[] => {
      const [field] = fields as [Field];
      if (given.has(subject) || ROLES.has(subject) || fields.some(isTold)) return [];
      return [
        {
          tool: field.tool,
          ...onName(field),
          message: `\`${field.name}\` is required by ${named([...new Set(fields.map(({ tool }) => tool.name))])}, but no tool gives it and nothing says where it comes from.`,
          remedy: "Say where the id is found, or add a tool that lists them.",
        },
      ];
    });
  },
};

/** Any one of `tools` must have succeeded before `tool` can. */
interface Need {
  tool: Tool;
  tools: string[];
  field?: Field;
  met?: true;
}

function needsOf(tool: Tool): Need[] {
  const isNeeded = (field?: Field): boolean => !field || (field.required && isNeeded(field.parent));
  const isOneShape = tool.contract.input.root.kind === "object";
  const fields = tool.fields.filter(
    (field) =>
      isOneShape && isNeeded(field) && (field.parent?.forms.length ?? 1) === 1 && sourcesOf(field).length > 0,
  );
  return [
    ...fields.map((field) => ({ tool, tools: sourcesOf(field), field })),
    ...tool.contract.policy.dependsOn
      .filter(({ required }) => required)
      .map(({ tools }) => ({ tool, tools })),
  ];
}

/** The needs that no order of calls can meet, less those of tools that are only stuck behind others. */
function circularNeeds(tools: readonly Tool[], names: ReadonlySet<string>): Need[] {
  const needs = new Map(tools.map((tool) => [tool.name, needsOf(tool)]));
  const links = [...needs.values()].flat().flatMap((need) => need.tools.map((source) => ({ source, need })));
  const waiting = groupBy(links, ({ source }) => source);
  const callable = new Set([...names].filter((name) => !needs.get(name)?.length));
  for (const name of callable) {
    for (const { need } of waiting.get(name) ?? []) {
      need.met = true;
      if (needs.get(need.tool.name)?.every(({ met }) => met)) callable.add(need.tool.name);
    }
  }
  const open = links.filter(({ need }) => !need.met);
  const wanted = new Map(
    [...groupBy(open, ({ source }) => source)].map(([name, { length }]) => [name, length]),
  );
  const behind = new Set([...needs.keys()].filter((name) => !wanted.has(name)));
  for (const name of behind) {
    for (const source of needs.get(name)?.flatMap((need) => (need.met ? [] : need.tools)) ?? []) {
      wanted.set(source, (wanted.get(source) as number) - 1);
      if (wanted.get(source) === 0) behind.add(source);
    }
  }
  return [...needs.values()].flat().filter(({ met, tool }) => !met && !behind.has(tool.name));
}

export const xFromNoEntry: Rule = {
  name: "x-from-no-entry",
  reason: "If every source of an id needs such an id first, no call can ever pass.",
  wrong: `
    name: get_order
    input: { required: [id], properties: { id: { type: string, x-from: get_order.id } } }
    output: { properties: { id: { type: string } } }`,
  right: `
    name: get_order
    input: { required: [id], properties: { id: { type: string, x-from: "list_orders.ids[]" } } }
    ---
    name: list_orders
    output: { properties: { ids: { type: array, items: { type: string } } } }`,
  check: ({ tools, names }) =>
    circularNeeds(tools, names).flatMap(({ tool, tools, field }): Hit[] => {
      if (!field?.leaf) return [];
      return [
        {
          tool,
          at: tool.places.keyword(field.schema.from ? field.schema : field.leaf, "x-from"),
          message: `\`${field.name}\` must come from ${named([...new Set(tools)], "or")}, which can never be called first: the chain has no way in.`,
          remedy:
            "Add a source that needs no such value, such as a search, or remove one `x-from` of the circle.",
        },
      ];
    }),
};
