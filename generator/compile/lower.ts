import type { Provider, WireTool } from "../../runtime/core/wire.js";
import type { ListedTool } from "../../runtime/values/strict-quota.js";
import type { Finding } from "../diagnostics/diagnostic.js";
import type { Ir, IrTool, IrVersion } from "../emit/emitter.js";
import { type Contract, newestOf, type ToolContracts } from "../ir/contract.js";
import type { Claim } from "../lower/check-set.js";
import { type Dialect, dialectFor } from "../lower/dialects.js";
import { lowerTool } from "../lower/lower-tool.js";
import { wireToolName } from "../lower/names.js";
import type { Project } from "./project.js";

/** All that a tool's output depends on, apart from its own contracts. */
export interface Targets {
  dialects: Map<Provider, Dialect>;
  /** Asked only of the tools that a contract names. */
  newestVersionOf(tool: string): number;
}

export function targetsOf({ config, tools }: Project, providers: Provider[]): Targets {
  const newest = new Map(tools.map((tool) => [tool.name, newestOf(tool).version]));
  return {
    dialects: new Map(providers.map((provider) => [provider, dialectFor(provider, config.rules[provider])])),
    newestVersionOf: (tool) => newest.get(tool) ?? 1,
  };
}

/** `formerly` is that of the tool's newest version. */
export function lowerVersion(
  contract: Contract,
  targets: Targets,
  formerly = contract.formerly ?? [],
): IrVersion & { findings: Finding[] } {
  const wire: IrVersion["wire"] = {};
  const findings: Finding[] = [];
  for (const [provider, dialect] of targets.dialects) {
    const lowered = lowerTool(contract, dialect, targets.newestVersionOf);
    const names = new Set(formerly.map((name) => wireToolName(name, contract.version, dialect)));
    names.delete(lowered.wire.name);
    wire[provider] = names.size > 0 ? { ...lowered.wire, formerNames: [...names] } : lowered.wire;
    findings.push(...lowered.findings);
  }
  return { contract, wire, findings };
}

export function lowerVersions(tool: ToolContracts, targets: Targets): ReturnType<typeof lowerVersion>[] {
  const { formerly = [] } = newestOf(tool);
  return tool.versions.map((contract) => lowerVersion(contract, targets, formerly));
}

/** A tool is lowered only if its `wire` is read. */
export function irOf({ tools }: Project, targets: Targets): Ir {
  const toolOf = (tool: ToolContracts): IrTool => {
    let lowered: IrVersion[] | undefined;
    const versions = tool.versions.map((contract, index) => ({
      contract,
      get wire() {
        lowered ??= lowerVersions(tool, targets);
        return (lowered[index] as IrVersion).wire;
      },
    }));
    return { name: tool.name, versions };
  };
  return { tools: tools.map(toolOf) };
}

/** These versions as one request to a provider would list them. */
export function listedFor(provider: Provider, versions: IrVersion[]): (ListedTool & { file: string })[] {
  return versions.map(({ contract, wire }) => ({
    file: contract.file,
    wire: wire[provider] as WireTool,
    write: contract.policy.idempotency.class !== "read_only",
  }));
}

/** What a version asks of each provider that limits strict mode per request. */
export type Claims = Partial<Record<Provider, Claim>>;

export function claimsOf(version: IrVersion): Claims {
  const claims: Claims = {};
  for (const provider of Object.keys(version.wire) as Provider[]) {
    for (const { wire, ...listed } of listedFor(provider, [version])) {
      const { name, strict, quota } = wire;
      if (quota) claims[provider] = { ...listed, wire: { name, strict, quota } };
    }
  }
  return claims;
}
