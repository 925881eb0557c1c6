import { childOf, isObject, type Json } from "../../../runtime/core/json.js";
import type { Provider, StrictUsage, WireTool } from "../../../runtime/core/wire.js";
import { listOf } from "../../../runtime/values/describe.js";
import { overQuota } from "../../../runtime/values/strict-quota.js";
import { count } from "../../diagnostics/print.js";
import { groupBy, named } from "../../words/words.js";
import {
  budgetOf,
  listedTokens,
  providerTokens,
  requestsOf,
  shownAs,
  sumTokens,
  type Tokens,
  tokensIn,
} from "../cost.js";
import type { Tool, ToolSet } from "../model.js";
import { eachTool, type Hit, type Rule } from "../rule.js";
import { surplusIn } from "../surplus.js";

/** A list is judged as it is written, since that is what its server sends. */
function tokensOf(tool: Tool, set: ToolSet): Tokens {
  return tool.listed ? { "as listed": listedTokens(tool) } : providerTokens(tool, set);
}

function dearest(tokens: Tokens): [target: string, tokens: number] {
  return Object.entries(tokens).reduce((most, entry) => (entry[1] > most[1] ? entry : most), ["", 0]);
}

/** The default budgets are round figures, so a tool is worth changing only when it is well over one. */
const LEEWAY = 1.25;

function isWithin(tokens: number, set: ToolSet, key: "tool" | "set"): boolean {
  return tokens <= (set.config.lint.budget?.[key] ?? budgetOf(set)[key] * LEEWAY);
}

function describeCost([target, tokens]: [string, number], budget: number): string {
  return `about ${tokens} tokens ${target === "as listed" ? target : `for ${target}`}, above the budget of ${budget}`;
}

/** A tool of this many default budgets is too large even if it needs all that it has. */
const EXTREME = 3;
/** The share of a tool that is worth the work of cutting. */
const WORTH_CUTTING = 0.25;

function largestParts(description: Json | undefined, schema: Json | undefined): string {
  const properties = childOf(schema, "properties");
  const parts: [string, Json | undefined][] = [
    ["the description", description],
    ["`$defs`", childOf(schema, "$defs")],
    ...Object.entries(isObject(properties) ? properties : {}).map(([name, schema]): [string, Json] => [
      `\`${name}\``,
      schema,
    ]),
  ];
  const sized = parts
    .map(([name, value]) => ({ name, tokens: tokensIn(value) }))
    .filter(({ tokens }) => tokens > 0);
  return listOf(
    sized
      .sort((a, b) => b.tokens - a.tokens)
      .slice(0, 3)
      .map(({ name, tokens }) => `${name} (${tokens})`),
    "and",
  );
}

export const toolOverBudget: Rule = {
  name: "tool-over-budget",
  reason: "Every definition is sent with every request, so longer descriptions are not free.",
  wrong:
    "lint: { budget: { tool: 40 } }\n---\npurpose: This tool can be used whenever you would like to read one single order of the customer.",
  right: "lint: { budget: { tool: 40 } }\n---\npurpose: Read one order.",
  check: eachTool((tool, set) => {
    const cost = dearest(tokensOf(tool, set));
    const budget = budgetOf(set).tool;
    if (isWithin(cost[1], set, "tool")) return undefined;
    const wire = tool.listed ? undefined : shownAs(tool, set).wire[cost[0] as Provider];
    const description = wire?.description ?? tool.listed?.description?.value;
    const schema = wire?.schema ?? tool.listed?.input?.value;
    const surplus = surplusIn(description, schema).filter(([, tokens]) => tokens > cost[1] / 20);
    const canCut = surplus.reduce((sum, [, tokens]) => sum + tokens, 0) >= cost[1] * WORTH_CUTTING;
    if (!canCut && set.config.lint.budget?.tool === undefined && cost[1] < budget * EXTREME) return undefined;
    const cuts = surplus.map(([what, tokens]) => `${what} (about ${tokens} to save)`);
    const largest = largestParts(description, schema);
    return {
      at: tool.places.key("name"),
      message: `\`${tool.name}\` takes ${describeCost(cost, budget)}.`,
      remedy: canCut
        ? `Cut ${listOf(cuts, "and")}. Its largest parts are ${largest}.`
        : `Shorten its largest parts, ${largest}, or raise \`lint.budget.tool\` in toolc.yaml.`,
    };
  }),
};

const SPLIT =
  "Give each task only the tools that it needs, and name those sets under `lint.sets` in toolc.yaml.";

export const setOverBudget: Rule = {
  name: "set-over-budget",
  reason: "The tools of a request take their room before the conversation starts.",
  wrong: "lint: { budget: { set: 50 } }\n---\nname: get_order\n---\nname: get_ticket",
  right:
    "lint:\n  budget: { set: 50 }\n  sets: { orders: [get_order], support: [get_ticket] }\n---\nname: get_order\n---\nname: get_ticket",
  ofSet: true,
  check: (set) =>
    requestsOf(set).flatMap(({ name, tools }): Hit[] => {
      const costs = tools.map((tool) => ({ tool, tokens: tokensOf(tool, set) }));
      const cost = dearest(sumTokens(costs.map(({ tokens }) => tokens)));
      const budget = budgetOf(set).set;
      if (isWithin(cost[1], set, "set")) return [];
      const size = ({ tokens }: (typeof costs)[0]): number => tokens[cost[0] as Provider] ?? 0;
      const largest = costs.sort((a, b) => size(b) - size(a)).slice(0, 3);
      const { tool } = largest[0] as (typeof costs)[0];
      return [
        {
          tool,
          at: tool.places.key("name"),
          message: `The ${count(tools.length, "tool")}${name ? ` of the set ${name}` : ""} take ${describeCost(cost, budget)}. The largest: ${largest.map((one) => `\`${one.tool.name}\` (${size(one)})`).join(", ")}.`,
          remedy: `${tool.listed ? "Shorten them, or let clients ask for a part of the list." : SPLIT} \`toolc lint --cost\` shows each tool.`,
        },
      ];
    }),
};

const QUOTAS: Record<keyof StrictUsage, [what: string, change: (amount: number) => string]> = {
  tools: ["strict tools", (amount) => `Leave ${count(amount, "tool")} out of the request.`],
  optionalFields: [
    "optional fields",
    (amount) =>
      `Take out ${count(amount, "optional field")}: drop those that a model never needs, or move them to a tool of their own.`,
  ],
  unions: ["unions and nullable fields", (amount) => `Give ${count(amount, "such field")} a single type.`],
};

interface Loss {
  tool: Tool;
  provider: Provider;
  /** Completes "... is not strict for a provider:". */
  why: string;
  remedy: string;
}

/** A tool that is over a limit even alone. */
function ownLoss(tool: Tool, provider: Provider, { quota }: WireTool): Loss[] {
  const limit =
    quota && (["optionalFields", "unions"] as const).find((key) => quota.uses[key] > quota.limits[key]);
  if (!limit) return [];
  const [what, change] = QUOTAS[limit];
  const why = `it has ${quota.uses[limit]} ${what}, and a whole request may have ${quota.limits[limit]}`;
  return [{ tool, provider, why, remedy: change(quota.uses[limit] - quota.limits[limit]) }];
}

/** The tools that fit alone, but not all in one request. */
function sharedLoss(listed: { tool: Tool; wire: WireTool; write: boolean }[], provider: Provider): Loss[] {
  const misses = [...overQuota(listed).keys()].map((index) => listed[index]?.tool as Tool);
  const limits = listed.find(({ wire }) => wire.quota)?.wire.quota?.limits;
  if (!misses[0] || !limits) return [];
  const over = Object.entries(QUOTAS).flatMap(([key, [what, change]]) => {
    const limit = key as keyof StrictUsage;
    const used = listed.reduce((sum, { wire }) => sum + (wire.quota?.uses[limit] ?? 0), 0);
    return used > limits[limit]
      ? [{ text: `${used} ${what} where ${limits[limit]} are allowed`, change: change(used - limits[limit]) }]
      : [];
  });
  const others =
    misses.length > 1
      ? `, nor ${misses.length > 2 ? "are" : "is"} ${named(misses.slice(1).map(({ name }) => name))}`
      : "";
  const why = `together the tools have ${listOf(
    over.map(({ text }) => text),
    "and",
  )}${others}`;
  return [
    { tool: misses[0], provider, why, remedy: `${over.map(({ change }) => change).join(" ")} Or: ${SPLIT}` },
  ];
}

/** A tool of a list has strict mode to lose only if it asks for it, or if toolc.yaml asks about it. */
function mayLose({ listed, places }: Tool, { config }: ToolSet): boolean {
  if (!listed || config.lint.rules?.["not-strict"] || Object.keys(config.rules).length > 0) return true;
  const { file, pointer } = listed.name.at;
  return places.written({ file, pointer: pointer.replace(/\/name$/, "") }, "strict") === true;
}

function lossesIn(set: ToolSet, tools: Tool[], provider: Provider): Loss[] {
  const listed = tools.map((tool) => ({
    tool,
    wire: shownAs(tool, set).wire[provider] as WireTool,
    write: tool.writes,
  }));
  const own = listed.flatMap(({ tool, wire }) => ownLoss(tool, provider, wire));
  const lost = new Set(own.map(({ tool }) => tool));
  // Which tools of a list share a request is the client's choice.
  return tools[0]?.listed
    ? own
    : [
        ...own,
        ...sharedLoss(
          listed.filter(({ tool }) => !lost.has(tool)),
          provider,
        ),
      ];
}

export const notStrict: Rule = {
  name: "not-strict",
  reason: `In strict mode a provider cannot produce arguments that break the schema. Some limit it for each request.
    In a tool list, only tools with \`strict: true\` are checked, unless \`lint.rules\` gives this rule a severity.`,
  wrong: `
    rules: { anthropic: { perRequest: { optionalFields: 1 } } }
    ---
    input: { properties: { city: { type: string }, street: { type: string } } }`,
  right: `
    rules: { anthropic: { perRequest: { optionalFields: 1 } } }
    ---
    input: { properties: { address: { type: string } } }`,
  check(set) {
    const requests = requestsOf(set).map(({ tools }) => tools.filter((tool) => mayLose(tool, set)));
    const losses = requests.flatMap((tools) =>
      set.config.providers.flatMap((provider) => lossesIn(set, tools, provider)),
    );
    const hits = [...groupBy(losses, ({ tool, why }) => `${tool.name} ${why}`).values()].map((group): Hit => {
      const { tool, why, remedy } = group[0] as Loss;
      const providers = listOf([...new Set(group.map(({ provider }) => provider))], "and");
      return {
        tool,
        at: tool.places.key("name"),
        message: `\`${tool.name}\` is not strict for ${providers}: ${why}.`,
        remedy,
      };
    });
    const tooLarge = [...new Set(requests.flat())].flatMap((tool) =>
      shownAs(tool, set).findings.map(({ message, remedy }) => ({
        tool,
        at: tool.places.key("input"),
        message,
        remedy,
      })),
    );
    return [...hits, ...tooLarge];
  },
};
