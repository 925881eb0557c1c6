import type { ArraySchema, Schema } from "../../runtime/core/schema.js";
import { below, error } from "../diagnostics/finding.js";
import { type Building, type Conjunction, defined, includedBy, strictest } from "./conjunction.js";
import { type Raw, valuesOf } from "./raw.js";

export function buildArray(building: Building, { parts, conditional, setting }: Conjunction): ArraySchema {
  refuseUndecidable(building, parts);
  const length = longestPrefix(parts);
  const itemAt = (index: number): Schema =>
    building.build(rawsOfItem(parts, index), { inRule: setting.inRule }, rawsOfItem(conditional, index));
  const prefix = Array.from({ length }, (_, index) => itemAt(index));
  // No array reaches past an item that nothing fits.
  const end = prefix.findIndex(({ kind }) => kind === "never");
  const prefixItems = end < 0 ? prefix : prefix.slice(0, end);
  const maxItems = strictest(valuesOf(parts, "maxItems"), Math.min);
  const isFull = end >= 0 || (length > 0 && maxItems !== undefined && maxItems <= length);
  return defined<ArraySchema>({
    kind: "array",
    prefixItems: prefixItems.length > 0 ? prefixItems : undefined,
    items: isFull ? { kind: "never" } : itemAt(length),
    minItems: strictest(valuesOf(parts, "minItems"), Math.max) || undefined,
    maxItems,
    uniqueItems: valuesOf(parts, "uniqueItems").includes(true) || undefined,
  });
}

/** Which items `contains` or a condition evaluates is known only for a given value, so no one shape says it. */
function refuseUndecidable(building: Building, parts: Raw[]): void {
  for (const part of parts.filter(({ keywords }) => keywords.unevaluatedItems)) {
    if (!includedBy(part, parts).some(({ keywords }) => keywords.contains ?? keywords.if)) continue;
    const message = "toolc cannot combine unevaluatedItems with contains or if.";
    const remedy = "Say what the other items may be with items.";
    building.findings.push(error("invalid-keyword", below(part.origin, "unevaluatedItems"), message, remedy));
  }
}

function longestPrefix(parts: Raw[]): number {
  return Math.max(0, ...valuesOf(parts, "prefixItems").map(({ length }) => length));
}

function rawsOfItem(parts: Raw[], index: number): Raw[] {
  return parts.flatMap((part) => {
    const { prefixItems, items, unevaluatedItems } = part.keywords;
    const own = prefixItems?.[index] ?? items;
    if (own || !unevaluatedItems) return own ?? [];
    const others = includedBy(part, parts).slice(1);
    const evaluated =
      index < longestPrefix(others) ||
      others.some(({ keywords }) => keywords.items ?? keywords.unevaluatedItems);
    return evaluated ? [] : unevaluatedItems;
  });
}
