import type { Provider, StrictUsage } from "../../runtime/core/wire.js";
import { overQuota, type QuotaClaim } from "../../runtime/values/strict-quota.js";
import type { Finding } from "../diagnostics/diagnostic.js";
import { error, placeIn, warning } from "../diagnostics/finding.js";
import type { Contract, ToolContracts } from "../ir/contract.js";
import type { Dialect } from "./dialects.js";
import { wireToolName } from "./names.js";

/** Finds tools that some provider would be shown under one name. */
export function checkToolSet(tools: readonly ToolContracts[], dialects: readonly Dialect[]): Finding[] {
  const findings = new Map<string, Finding>();
  for (const dialect of dialects) {
    const owners = new Map<string, Contract>();
    for (const contract of tools.flatMap(({ versions }) => versions)) {
      const name = wireToolName(contract.name, contract.version, dialect);
      const owner = owners.get(name) ?? contract;
      owners.set(name, owner);
      const pair = JSON.stringify([owner.name, contract.name]);
      if (owner.name === contract.name || findings.has(pair)) continue;
      const message = `${contract.name} and ${owner.name} (${owner.file}) would both be called ${name} for ${dialect.provider}.`;
      findings.set(
        pair,
        error("wire-name-collision", placeIn(contract.file, "name"), message, "Rename one of them."),
      );
    }
  }
  return [...findings.values()];
}

const QUOTAS: Record<keyof StrictUsage, string> = {
  tools: "strict tools",
  optionalFields: "optional fields in strict tools",
  unions: "unions in strict tools",
};

export type Claim = QuotaClaim & { file: string };

/** Names the tools that a request with all of them sends with strict off: one warning for each limit met. */
export function reportNotStrict(provider: Provider, tools: readonly Claim[]): Finding[] {
  const misses = [...overQuota(tools)].map(([index, miss]) => ({
    ...miss,
    tool: tools[index] as (typeof tools)[0],
  }));
  return Object.entries(QUOTAS).flatMap(([limit, what]) => {
    const group = misses.filter((miss) => miss.limit === limit);
    const [first] = group;
    if (!first) return [];
    const names = group.map(
      ({ tool, needed }) => tool.wire.name + (limit === "tools" ? "" : ` (has ${needed})`),
    );
    return warning(
      "not-strict",
      placeIn(first.tool.file, "name"),
      `A request to ${provider} holds at most ${first.allowed} ${what}, so with all tools in it these are not strict: ${names.join(", ")}.`,
      "Give each task only the tools that it needs. Calls are validated either way.",
    );
  });
}
