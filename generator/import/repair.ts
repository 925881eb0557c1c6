import {
  childOf,
  isObject,
  type Json,
  type JsonObject,
  partAt,
  pointerKeys,
  setOwn,
} from "../../runtime/core/json.js";
import type { Origin } from "../../runtime/core/schema.js";
import type { Finding } from "../diagnostics/diagnostic.js";
import { below, warning } from "../diagnostics/finding.js";
import { orderKeywords } from "./tidy.js";

/** A contract in the making, and where in the tool list its schemas were written. */
export interface Draft {
  contract: JsonObject;
  originOf(holder: JsonObject): Origin | undefined;
}

/** A place in a draft: the innermost schema (or the contract) around it, and the way on from there. */
interface Site {
  holder: JsonObject;
  keys: string[];
  at: Origin;
}

/** What a contract, and what a schema, can do without. */
const SPARE_KEY = /^(title|tags|owner|deprecated|defer|providerOptions|x-.*)$/s;
const SPARE_KEYWORD = /^(default|x-mcp-header)$/;

export function dropped(what: string, { at, message, onKey }: Finding): Finding {
  const remedy = "If it matters, put it right in the contract.";
  return {
    ...warning("dropped-on-import", at, `Dropped \`${what}\`. ${message}`, remedy),
    ...(onKey && { onKey }),
  };
}

/** Finds the place of one of the loader's findings in the tool list. */
export function siteOf(draft: Draft, pointer: string): Site {
  const keys = pointerKeys(pointer);
  let site = { holder: draft.contract, keys, origin: draft.originOf(draft.contract) as Origin };
  let value: Json | undefined = draft.contract;
  for (const [index, key] of keys.entries()) {
    value = childOf(value, key);
    const origin = isObject(value) && draft.originOf(value);
    if (origin) site = { holder: value as JsonObject, keys: keys.slice(index + 1), origin };
  }
  return { holder: site.holder, keys: site.keys, at: below(site.origin, ...site.keys) };
}

/** Mends what the loader refused and a contract can do without. Returns a warning for each mend. */
export function repair(draft: Draft, findings: readonly Finding[]): Finding[] {
  const warnings: Finding[] = [];
  const refused = new Map<Json[], { holder: JsonObject; keyword: string; indexes: Set<number> }>();
  for (const [finding, site] of findings.map(
    (finding) => [finding, siteOf(draft, finding.at.pointer)] as const,
  )) {
    const { holder, keys, at } = site;
    const [keyword = "", index] = keys;
    const held = childOf(holder, keyword);
    if (finding.code === "undeclared-required") warnings.push(...declare(site));
    else if (
      holder === draft.contract &&
      keyword === "annotations" &&
      isObject(held) &&
      index !== undefined
    ) {
      delete held[index];
      warnings.push(dropped(`annotations.${index}`, { ...finding, at }));
    } else if (held !== undefined && (holder === draft.contract ? SPARE_KEY : SPARE_KEYWORD).test(keyword)) {
      delete holder[keyword];
      warnings.push(dropped(keyword, { ...finding, at }));
    } else if ((keyword === "enum" || keyword === "examples") && Array.isArray(held) && index !== undefined) {
      const entry = refused.get(held) ?? { holder, keyword, indexes: new Set<number>() };
      refused.set(held, entry);
      if (!entry.indexes.has(Number(index)))
        warnings.push(dropped(`${keyword}[${index}]`, { ...finding, at }));
      entry.indexes.add(Number(index));
    }
  }
  for (const [list, { holder, keyword, indexes }] of refused) {
    if (indexes.size === list.length) delete holder[keyword];
    else holder[keyword] = list.filter((_, index) => !indexes.has(index));
  }
  return warnings;
}

function declare({ holder, keys, at }: Site): Finding[] {
  const name = partAt(holder, keys);
  const properties = isObject(holder.properties) ? holder.properties : {};
  if (typeof name !== "string" || Object.hasOwn(properties, name)) return [];
  // Listing a first property would close an object that was free-form.
  if (Object.keys(properties).length === 0) holder.additionalProperties ??= true;
  setOwn(properties, name, isObject(holder.additionalProperties) ? holder.additionalProperties : {});
  holder.properties = properties;
  orderKeywords(holder);
  const message = `\`${name}\` is required but was not declared, so the contract declares it.`;
  return [warning("declared-on-import", at, message, "Give it a type and a description there.")];
}
