import type { JsonObject } from "../../../runtime/core/json.js";
import type { Provider, StrictUsage, WireTool } from "../../../runtime/core/wire.js";
import { listOf } from "../../../runtime/values/describe.js";
import { overQuota } from "../../../runtime/values/strict-quota.js";
import { count } from "../../diagnostics/print.js";
import { groupBy, named } from "../../words/words.js";
import { budgetOf, providerTokens, requestsOf, shownAs, sumTokens, type Tokens, tokensIn } from "../cost.js";
import type { Tool, ToolSet } from "../model.js";
import { eachTool, type Hit, type Rule } from "../rule.js";

function dearest(tokens: Tokens): [target: string, tokens: number] {
  return Object.entries(tokens).reduce((most, entry) => (entry[1] > most[1] ? entry : most), ["", 0]);
}

function describeCost([provider, tokens]: [string, number], budget: number): string {
  return `about ${tokens} tokens for ${provider}, above the budget of ${budget}`;
}

function largest(sizes: [name: string, tokens: number][]): string {
  const first = sizes
    .filter(([, tokens]) => tokens > 0)
    .sort((a, b) => b[1] - a[1])
    .slice(0, 3);
  return listOf(
    first.map(([name, tokens]) => `${name} (${tokens})`),
    "and",
  );
}

export const toolOverBudget: Rule = {
  name: "tool-over-budget",
  preset: "strict",
  reason: `Every definition is sent with every request, so longer descriptions are not free. Setting
    \`lint.budget.tool\` turns this rule on.`,
  wrong:
    "lint: { budget: { tool: 40 } }\n---\npurpose: This tool can be used whenever you would like to read one single order of the customer.",
  right: "lint: { budget: { tool: 40 } }\n---\npurpose: Read one order.",
  check: eachTool((tool, set) => {
    const cost = dearest(providerTokens(tool, set));
    const budget = budgetOf(set).tool;
    if (cost[1] <= budget) return undefined;
    const { description, schema } = shownAs(tool, set).wire[cost[0] as Provider] as WireTool;
    const parts = Object.entries({ ...(schema.properties as JsonObject), $defs: schema.$defs });
    const sizes = parts.map(([name, part]): [string, number] => [`\`${name}\``, tokensIn(part)]);
    return {
      at: tool.places.key("name"),
      message: `\`${tool.name}\` takes ${describeCost(cost, budget)}.`,
      remedy: `Shorten its largest parts, ${largest([["the description", tokensIn(description)], ...sizes])}, or raise \`lint.budget.tool\` in toolc.yaml.`,
    };
  }),
};

const SPLIT =
  "Give each task only the tools that it needs. For contracts, name those sets under `lint.sets` in toolc.yaml.";

export const setOverBudget: Rule = {
  name: "set-over-budget",
  reason:
    "The tools of a request take their room before the conversation starts, and a model chooses worse among many.",
  wrong: "lint: { budget: { set: 50 } }\n---\nname: get_order\n---\nname: get_ticket",
  right:
    "lint:\n  budget: { set: 50 }\n  sets: { orders: [get_order], support: [get_ticket] }\n---\nname: get_order\n---\nname: get_ticket",
  ofSet: true,
  check: (set) =>
    requestsOf(set).flatMap(({ name, tools }): Hit[] => {
      const costs = tools.map((tool) => providerTokens(tool, set));
      const cost = dearest(sumTokens(costs));
      const [tool] = tools;
      const budget = budgetOf(set).set;
      if (!tool || cost[1] <= budget) return [];
      const sizes = tools.map(({ name }, index): [string, number] => [
        `\`${name}\``,
        costs[index]?.[cost[0] as Provider] ?? 0,
      ]);
      const message = `The ${count(tools.length, "tool")}${name ? ` of the set ${name}` : ""} take ${describeCost(cost, budget)}. The largest: ${largest(sizes)}.`;
      return [
        {
          tool,
          at: tool.places.key("name"),
          field: name,
          message,
          remedy: `${SPLIT} \`toolc lint --cost\` shows each tool.`,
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

function lossesIn(set: ToolSet, tools: Tool[], provider: Provider): Loss[] {
  const listed = tools.map((tool) => ({
    tool,
    wire: shownAs(tool, set).wire[provider] as WireTool,
    write: tool.writes,
  }));
  const own = listed.flatMap(({ tool, wire }) => ownLoss(tool, provider, wire));
  const lost = new Set(own.map(({ tool }) => tool));
  const rest = listed.filter(({ tool }) => !lost.has(tool));
  return [...own, ...sharedLoss(rest, provider)];
}

export const notStrict: Rule = {
  name: "not-strict",
  preset: "strict",
  reason:
    "In strict mode a provider cannot produce arguments that break the schema. Some limit it for each request.",
  wrong: `
    rules: { anthropic: { perRequest: { optionalFields: 1 } } }
    ---
    input: { properties: { city: { type: string }, street: { type: string } } }`,
  right: `
    rules: { anthropic: { perRequest: { optionalFields: 1 } } }
    ---
    input: { properties: { address: { type: string } } }`,
  check(set) {
    const requests = requestsOf(set);
    const losses = requests.flatMap(({ tools }) =>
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
    const tooLarge = [...new Set(requests.flatMap(({ tools }) => tools))].flatMap((tool) =>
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
