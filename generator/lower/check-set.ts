import type { Provider, StrictUsage } from "../../runtime/core/wire.js";
import { listOf } from "../../runtime/values/describe.js";
import { overQuota, type QuotaClaim } from "../../runtime/values/strict-quota.js";
import type { Finding } from "../diagnostics/diagnostic.js";
import { error, placeIn, warning } from "../diagnostics/finding.js";
import { type Contract, namesInOrder, newestOf, type ToolContracts } from "../ir/contract.js";
import type { Dialect } from "./dialects.js";
import { wireToolName } from "./names.js";

/** Finds tools that some provider would be shown, or would call, under one name. */
export function checkToolSet(tools: readonly ToolContracts[], dialects: readonly Dialect[]): Finding[] {
  const findings = new Map<string, Finding>();
  const callable = tools.flatMap((tool) =>
    namesInOrder(newestOf(tool)).flatMap((called) => tool.versions.map((contract) => ({ contract, called }))),
  );
  for (const dialect of dialects) {
    const owners = new Map<string, Contract>();
    for (const { contract, called } of callable) {
      const name = wireToolName(called, contract.version, dialect);
      const owner = owners.get(name) ?? contract;
      owners.set(name, owner);
      if (owner.name === contract.name) continue;
      const pair = JSON.stringify([owner.name, contract.name]);
      if (findings.has(pair)) continue;
      const message = `${contract.name} and ${owner.name} (${owner.file}) would both be called ${name} for ${dialect.provider}.`;
      const isFormer = [contract, owner].some((one) => wireToolName(one.name, one.version, dialect) !== name);
      const remedy = isFormer
        ? "A tool still answers to the names under its `formerly`. Give the other tool another name."
        : "Rename one of them.";
      findings.set(pair, error("wire-name-collision", placeIn(contract.file, "name"), message, remedy));
    }
  }
  return [...findings.values()];
}

/** Finds providers to which no request can hold all of the tools. */
export function reportTooMany(tools: readonly ToolContracts[], dialects: readonly Dialect[]): Finding[] {
  return dialects.flatMap(({ provider, request }) => {
    const firstOver = request?.maxTools === undefined ? undefined : tools[request.maxTools];
    if (!firstOver) return [];
    return warning(
      "too-many-tools",
      placeIn(newestOf(firstOver).file, "name"),
      `A request to ${provider} holds at most ${request?.maxTools} tools, and there are ${tools.length}.`,
      `Give each task only the \`tools\` that it needs. In toolc.yaml, leave ${provider} out of \`providers\` if it is not used, or raise \`rules.${provider}.maxTools\` for a server that takes more.`,
    );
  });
}

const QUOTAS: Record<keyof StrictUsage, string> = {
  tools: "strict tools",
  optionalFields: "optional fields in strict tools",
  unions: "unions in strict tools",
};

export type Claim = QuotaClaim & { file: string };

const MOST_NAMED = 12;

/** Names the tools that a request with all of them sends with strict off: one warning for each limit met. */
export function reportNotStrict(
  requests: readonly { provider: Provider; tools: readonly Claim[] }[],
): Finding[] {
  // Providers with the same limits leave out the same tools, and share a warning.
  const warnings = new Map<string, { file: string; providers: Provider[]; fault: string }>();
  for (const { provider, tools } of requests) {
    const misses = [...overQuota(tools)].map(([index, miss]) => ({
      ...miss,
      tool: tools[index] as (typeof tools)[0],
    }));
    for (const [limit, what] of Object.entries(QUOTAS)) {
      const group = misses.filter((miss) => miss.limit === limit);
      const [first] = group;
      if (!first) continue;
      const names = group.map(
        ({ tool, needed }) => tool.wire.name + (limit === "tools" ? "" : ` (has ${needed})`),
      );
      const more = names.length > MOST_NAMED ? ` and ${names.length - MOST_NAMED} more` : "";
      const fault = `at most ${first.allowed} ${what}, so with all tools in it these are not strict: ${names.slice(0, MOST_NAMED).join(", ")}${more}`;
      const shared = warnings.get(fault) ?? { file: first.tool.file, providers: [], fault };
      warnings.set(fault, shared);
      shared.providers.push(provider);
    }
  }
  return [...warnings.values()].map(({ file, providers, fault }) =>
    warning(
      "not-strict",
      placeIn(file, "name"),
      `A request to ${listOf(providers, "or")} holds ${fault}.`,
      `Give each task only the tools that it needs. Calls are validated either way; \`toolc schema --provider ${providers[0]}\` shows each tool's flag.`,
    ),
  );
}
