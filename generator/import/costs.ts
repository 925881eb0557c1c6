import type { Json, JsonObject } from "../../runtime/core/json.js";
import type { WireTool } from "../../runtime/core/wire.js";
import { DEFAULT_BUDGET } from "../config/lint-format.js";
import { count } from "../diagnostics/print.js";
import type { Contract } from "../ir/contract.js";
import { DIALECTS } from "../lower/dialects.js";
import { lowerTool } from "../lower/lower-tool.js";
import { estimateTokens } from "../words/tokens.js";

const NAMED_TOOLS = 5;
const NAMED_FIELDS = 3;

interface Cost {
  name: string;
  tokens: number;
}

/** Lines for the import's summary: what the tools cost a model, and how to trim them. None within lint's default budget. */
export function describeCosts(contracts: readonly Contract[]): string[] {
  const tools = costliestFirst(
    contracts.map((contract) => {
      const { wire } = lowerTool(contract, DIALECTS.mcp, () => 1);
      const { name, description, schema: inputSchema } = wire;
      return { name: contract.name, tokens: tokensIn({ name, description, inputSchema }), wire };
    }),
  );
  const total = tools.reduce((sum, { tokens }) => sum + tokens, 0);
  const isLongList = total > DEFAULT_BUDGET.set && tools.length > 1;
  const named = tools
    .filter(({ tokens }) => isLongList || tokens > DEFAULT_BUDGET.tool)
    .slice(0, NAMED_TOOLS);
  if (named.length === 0) return [];
  return [
    `A model reads about ${figure(total)} tokens on every turn for ${count(tools.length, "tool")}. The costliest:`,
    ...named.map(({ name, tokens, wire }) => {
      const fields = costliestFirst(fieldsOf(wire)).slice(0, NAMED_FIELDS);
      const details = fields.map((field) => `${field.name} ${figure(field.tokens)}`).join(", ");
      return `  ${name}: ${figure(tokens)}${details && ` (${details})`}`;
    }),
    "To trim a tool, delete the optional fields that you do not need, or set a lower `definition.maxBytes` in its contract.",
    ...(isLongList ? ["To list fewer, import with --only or --tag, or run `toolc serve --search`."] : []),
  ];
}

/** By their names in the contract. */
function fieldsOf({ schema, codec }: WireTool): Cost[] {
  const renamed = codec?.plan.as === "object" ? codec.plan.fields : [];
  return Object.entries((schema.properties ?? {}) as JsonObject).map(([key, field]) => ({
    name: renamed.find(({ wire }) => wire === key)?.name ?? key,
    tokens: tokensIn({ [key]: field }),
  }));
}

function costliestFirst<Item extends Cost>(items: Item[]): Item[] {
  return items.sort((a, b) => b.tokens - a.tokens);
}

function tokensIn(value: Json): number {
  return estimateTokens(JSON.stringify(value));
}

/** The estimate is good to about two digits. */
function figure(tokens: number): string {
  return tokens.toLocaleString("en", { maximumSignificantDigits: 2 });
}
