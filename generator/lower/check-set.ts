import type { Finding } from "../diagnostics/diagnostic.js";
import { error, placeIn } from "../diagnostics/finding.js";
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
