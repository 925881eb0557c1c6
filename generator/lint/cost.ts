import type { Json } from "../../runtime/core/json.js";
import type { Provider, WireTool } from "../../runtime/core/wire.js";
import { toolList } from "../../runtime/values/tool-list.js";
import { lowerVersion } from "../compile/lower.js";
import { type Budget, DEFAULT_BUDGET } from "../config/lint-format.js";
import type { Finding } from "../diagnostics/diagnostic.js";
import type { ListedTool } from "../import/tool-list.js";
import { dialectFor } from "../lower/dialects.js";
import { estimateTokens } from "../words/tokens.js";
import type { Target, Tool, ToolSet } from "./model.js";
import { onceFor } from "./rule.js";

/** Estimated tokens by provider, and for a tool list also as it is written. */
export type Tokens = Partial<Record<Provider | "as listed", number>>;

export interface ToolCost {
  name: string;
  version: number;
  tokens: Tokens;
}

export interface SetCost {
  name: string;
  tools: string[];
  tokens: Tokens;
}

export interface CostReport {
  /** The tool list, or the folder of contracts. */
  source: string;
  budget: Budget;
  tools: ToolCost[];
  sets: SetCost[];
}

interface Shown {
  wire: Partial<Record<Provider, WireTool>>;
  findings: Finding[];
}

const counted = new WeakMap<object, number>();

/** A tool as each of the project's providers is shown it. */
export function shownAs(tool: Tool, set: ToolSet): Shown {
  return showerFor(set)(tool);
}

const showerFor = onceFor(({ config, tools }: ToolSet) => {
  const { providers, rules } = config;
  const versions = new Map(tools.map(({ name, contract }) => [name, contract.version]));
  const targets = {
    dialects: new Map(providers.map((provider) => [provider, dialectFor(provider, rules[provider])])),
    newestVersionOf: (name: string): number => versions.get(name) ?? 1,
  };
  return onceFor((tool: Tool): Shown => lowerVersion(tool.contract, targets));
});

/** Providers with the same rules share a schema, which is then counted once. */
export function tokensIn(value: Json | undefined): number {
  if (typeof value !== "object" || value === null) return estimateTokens(JSON.stringify(value) ?? "");
  const tokens = counted.get(value) ?? estimateTokens(JSON.stringify(value));
  counted.set(value, tokens);
  return tokens;
}

const envelopes = new Map<Provider, number>();

/** The keys around each tool's name, description and schema. */
function envelopeOf(provider: Provider): number {
  const wire = { name: "", description: "", schema: {} };
  const tokens = envelopes.get(provider) ?? tokensIn(toolList(provider, [{ wire, write: false }]) as Json);
  envelopes.set(provider, tokens);
  return tokens;
}

function listedTokens({ name, description, input }: ListedTool): number {
  return envelopeOf("mcp") + tokensIn(name.value) + tokensIn(description?.value) + tokensIn(input?.value);
}

/** MCP's output schema and annotations are for the client, and are not counted. */
export function providerTokens(tool: Tool, set: ToolSet): Tokens {
  const texts = new Map<string, number>();
  const entries = Object.entries(shownAs(tool, set).wire).map(([provider, wire]) => {
    const text = `${wire.name} ${wire.description}`;
    if (!texts.has(text)) texts.set(text, tokensIn(text));
    const parts = (texts.get(text) as number) + tokensIn(wire.schema) + tokensIn(wire.examples);
    return [provider, envelopeOf(provider as Provider) + parts];
  });
  return Object.fromEntries(entries);
}

export function budgetOf({ config }: ToolSet): Budget {
  return { ...DEFAULT_BUDGET, ...config.lint.budget };
}

/** The tools that go into one request together: the sets of toolc.yaml, or else all, which has no name. */
export function requestsOf({ config, tools }: ToolSet): { name?: string; tools: Tool[] }[] {
  const sets = Object.entries(config.lint.sets ?? {});
  if (sets.length === 0) return [{ tools }];
  return sets.map(([name, members]) => {
    const names = new Set(members);
    return { name, tools: tools.filter((tool) => names.has(tool.name)) };
  });
}

export function sumTokens(all: readonly Tokens[]): Tokens {
  const sum: Record<string, number> = {};
  for (const tokens of all)
    for (const [key, amount] of Object.entries(tokens)) sum[key] = (sum[key] ?? 0) + amount;
  return sum;
}

export function reportCost({ set, source, asked, listed }: Target): CostReport {
  const tokensOf = (tool: Tool): Tokens => ({
    ...(listed && { "as listed": listedTokens(listed.get(tool.name) as ListedTool) }),
    ...providerTokens(tool, set),
  });
  const chosen = [...asked];
  const sets = [{ name: "all", tools: chosen }, ...requestsOf(set).filter(({ name }) => name !== undefined)];
  return {
    source,
    budget: budgetOf(set),
    tools: chosen.map((tool) => ({
      name: tool.name,
      version: tool.contract.version,
      tokens: tokensOf(tool),
    })),
    sets: sets.map(({ name, tools }) => ({
      name: name as string,
      tools: tools.map(({ name }) => name),
      tokens: sumTokens(tools.map(tokensOf)),
    })),
  };
}
