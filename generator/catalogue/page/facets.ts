import type { ToolEntry } from "../model.js";
import { catalogue } from "./data.js";

/** A way to list the tools that share a value. */
export interface Facet {
  key: "owner" | "backend" | "tag";
  label: string;
  plural: string;
  valuesOf(tool: ToolEntry): string[];
  /** How many tools have each value, in the order of the values. */
  totals: Map<string, number>;
}

export const FACETS: Facet[] = [
  facet("owner", "Owner", ({ metadata }) => (metadata?.owner ? [metadata.owner] : [])),
  facet("backend", "Backend", ({ backend }) => (backend ? [backend.name] : [])),
  facet("tag", "Tag", ({ metadata }) => [...new Set(metadata?.tags)]),
];

function facet(key: Facet["key"], label: string, valuesOf: Facet["valuesOf"]): Facet {
  const totals = new Map<string, number>();
  for (const value of catalogue.tools.flatMap(valuesOf).sort(new Intl.Collator("en").compare))
    totals.set(value, (totals.get(value) ?? 0) + 1);
  return { key, label, plural: `${label}s`, valuesOf, totals };
}
