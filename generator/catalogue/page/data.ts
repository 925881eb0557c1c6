import type { Catalogue, FindingEntry, Link, ToolEntry } from "../model.js";
import { byId } from "./dom.js";

export const catalogue: Catalogue = JSON.parse(byId("data").textContent as string);

/** By former names too. A present name comes later, and so wins. */
export const toolsByName = new Map([
  ...catalogue.tools.flatMap((tool) => (tool.formerly ?? []).map((name) => [name, tool] as const)),
  ...catalogue.tools.map((tool) => [tool.name, tool] as const),
]);

export type Edge = Link & { from: string };

export const edges: Edge[] = catalogue.tools.flatMap(({ name, links }) =>
  links.map((link) => ({ ...link, from: name })),
);

const findingsByTool = new Map(catalogue.tools.map(({ name }): [string, FindingEntry[]] => [name, []]));
for (const finding of catalogue.findings)
  for (const name of finding.tools) findingsByTool.get(name)?.push(finding);

export function findingsOf({ name }: ToolEntry): FindingEntry[] {
  return findingsByTool.get(name) ?? [];
}

/** By each tool's name now or, if it has been removed, as it was released. */
export const changesByName = new Map(catalogue.comparison?.changes.map((change) => [change.name, change]));
