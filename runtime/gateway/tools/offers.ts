import type { ToolDefinition, ToolVersion } from "../../core/tool.js";
import type { Provider, WireTool } from "../../core/wire.js";
import type { ShownTool } from "../../ledger/records.js";
import type { Choices } from "../api/index.js";
import type { Catalogue } from "./catalogue.js";

/** One version of a tool, as a task may call it. */
export interface Offer {
  readonly tool: string;
  readonly version: number;
  /** Of the contract that the conversation was shown. Absent without a provider, and where format 1 pinned it. */
  readonly hash?: string | undefined;
  /** The schema and the codec that the conversation was shown. Absent without a provider. */
  readonly wire?: WireTool;
}

export interface Offers {
  /** By the name that the model uses, and by those from before a rename. */
  readonly byName: ReadonlyMap<string, Offer>;
  /** By the contract's name. */
  readonly byTool: ReadonlyMap<string, Offer>;
  /** What the model is shown, in order. */
  readonly listed: readonly ShownTool[];
  /** The values of the fields with `x-choices`. Absent where no tool has one. */
  readonly choices?: Choices;
  /** The tools whose success some `dependsOn` requires. Known only where every tool is loaded. */
  readonly prerequisites?: ReadonlySet<string>;
}

export function toOffers(
  { tools }: Catalogue,
  callable: readonly Offer[],
  listed: readonly ShownTool[],
): Offers {
  const former = callable.flatMap((offer) =>
    ((offer.wire ? offer.wire.formerNames : tools.get(offer.tool)?.formerly) ?? []).map(
      (name) => [name, offer] as const,
    ),
  );
  return {
    listed,
    byName: new Map([
      ...former,
      ...callable.map((offer) => [offer.wire?.name ?? offer.tool, offer] as const),
    ]),
    byTool: new Map(callable.map((offer) => [offer.tool, offer])),
  };
}

/** For MCP, whose names carry the version: every version is callable, and the newest is listed. */
export async function offerEveryVersion(catalogue: Catalogue, only?: ReadonlySet<string>): Promise<Offers> {
  const loaded = await Promise.all([...catalogue.tools.values()].map((tool) => tool.load()));
  const offered = loaded.filter(({ definition }) => only?.has(definition.name) ?? true);
  const tools = offered.map(({ definition }) =>
    definition.versions.map((version) => shownAs("mcp", definition, version)),
  );
  // Of every tool, since another server on the ledger may offer those that depend on these.
  const required = loaded.flatMap(({ definition }) =>
    definition.policy.dependsOn.filter((link) => link.required),
  );
  const newest = tools.flatMap((versions) => versions.slice(-1));
  return {
    ...toOffers(catalogue, tools.flat(), newest),
    prerequisites: new Set(required.flatMap((link) => link.tools)),
  };
}

export function shownAs(
  provider: Provider,
  { name: tool, policy }: ToolDefinition,
  { version, hash, wire: wires }: ToolVersion,
): ShownTool {
  const wire = wires[provider];
  if (wire) return { tool, version, hash, wire, write: policy.idempotency.class !== "read_only" };
  throw new TypeError(
    `${tool} was not compiled for ${provider}. Add it to \`providers\` in toolc.yaml and run \`toolc generate\`.`,
  );
}

/** The name by which the model knows a tool. */
export function shownName(offers: Offers, tool: string): string {
  return offers.byTool.get(tool)?.wire?.name ?? tool;
}
