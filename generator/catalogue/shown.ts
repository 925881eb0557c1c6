import type { Json } from "../../runtime/core/json.js";
import type { Provider, WireTool } from "../../runtime/core/wire.js";
import { listOf } from "../../runtime/values/describe.js";
import { overQuota, type QuotaMiss } from "../../runtime/values/strict-quota.js";
import { listedFor } from "../compile/lower.js";
import { providerTokens, requestsOf, shownAs } from "../lint/cost.js";
import type { Tool, ToolSet } from "../lint/model.js";
import type { RequestEntry, Shown, ToolEntry } from "./model.js";

interface Request {
  name?: string;
  /** For each provider, each tool of the request, with the reason if the quota takes its strict mode. */
  quotas: Map<Tool, QuotaMiss | undefined>[];
  tools: Tool[];
}

type ShownTool = Pick<ToolEntry, "shown" | "parts">;

/** What each provider is shown of each tool, and what a request comes to. */
export function showSet(set: ToolSet): { tools: ShownTool[]; requests: RequestEntry[] } {
  const { providers } = set.config;
  const loweredOf = (tool: Tool): ReturnType<typeof shownAs> => shownAs(tool, set);
  const requestOf = ({ name, tools }: { name?: string; tools: Tool[] }): Request => {
    const versions = tools.map((tool) => ({ contract: tool.contract, wire: loweredOf(tool).wire }));
    const quotas = providers.map((provider) => {
      const misses = overQuota(listedFor(provider, versions));
      return new Map(tools.map((tool, index) => [tool, misses.get(index)]));
    });
    return { name, tools, quotas };
  };
  const all = requestOf({ tools: set.tools });
  const sets = requestsOf(set).flatMap((request) => (request.name === undefined ? [] : requestOf(request)));

  function strictness(tool: Tool, provider: Provider, column: number): Pick<Shown, "strict" | "notes"> {
    const { wire, findings } = loweredOf(tool);
    const strict = wire[provider]?.strict;
    if (strict === false) {
      const own = findings.filter(({ message }) => message.includes(` for ${provider}:`));
      return { strict, notes: own.map(({ message }) => message) };
    }
    const miss = all.quotas[column]?.get(tool);
    if (!miss) return { strict };
    const fits = sets.filter(({ quotas }) => quotas[column]?.has(tool) && !quotas[column].get(tool));
    const names = fits.map(({ name }) => `the set ${name}`);
    const notes = [
      describeMiss(miss),
      ...(fits.length > 0 ? [`It is strict in ${listOf(names, "and")}.`] : []),
    ];
    return { strict: false, notes };
  }

  const tools = new Map(
    set.tools.map((tool): [Tool, ShownTool] => {
      const tokens = providerTokens(tool, set);
      const pool = new Pool();
      const shown = providers.map((provider, column) => ({
        wire: pool.addWire(loweredOf(tool).wire[provider] as WireTool),
        tokens: tokens[provider] as number,
        ...strictness(tool, provider, column),
      }));
      return [tool, { shown, parts: pool.parts }];
    }),
  );

  const requests = [all, ...sets].map(({ name, tools: members, quotas }) => ({
    name,
    tools: members.length,
    providers: providers.map((provider, column) => {
      const flagged = members.filter((tool) => loweredOf(tool).wire[provider]?.strict !== undefined);
      const strict = flagged.filter(
        (tool) => loweredOf(tool).wire[provider]?.strict && !quotas[column]?.get(tool),
      );
      return {
        tokens: members.reduce((sum, tool) => sum + (tools.get(tool)?.shown[column]?.tokens ?? 0), 0),
        strict: flagged.length > 0 ? strict.length : undefined,
      };
    }),
  }));
  return { tools: [...tools.values()], requests };
}

function describeMiss({ limit, allowed, needed, left }: QuotaMiss): string {
  const what = { tools: "tools", optionalFields: "optional fields", unions: "unions" }[limit];
  const rule = `Strict mode covers at most ${allowed} ${what} in a request, and writes come first.`;
  const share =
    limit === "tools" ? "there is no room for this one" : `this one needs ${needed}, with ${left} left`;
  return `${rule} With all tools in it, ${share}.`;
}

/** Providers are mostly shown the same text and schema, which the page then holds once. */
class Pool {
  readonly parts: Json[] = [];
  readonly #byText = new Map<string, number>();

  addWire({ codec: _codec, quota: _quota, strict: _strict, ...shown }: WireTool): Shown["wire"] {
    return Object.fromEntries(Object.entries(shown).map(([key, part]) => [key, this.#add(part as Json)]));
  }

  #add(part: Json): number {
    const text = JSON.stringify(part);
    const index = this.#byText.get(text) ?? this.parts.push(part) - 1;
    this.#byText.set(text, index);
    return index;
  }
}
