import { PROVIDERS, type Provider } from "../../runtime/core/wire.js";
import { type ToolEntries, toolsField } from "../../runtime/values/tool-list.js";
import type { Diagnostic } from "../diagnostics/diagnostic.js";
import { hasErrors } from "../diagnostics/finding.js";
import { toDiagnostics } from "../diagnostics/locate.js";
import { unknownName } from "../diagnostics/usage-error.js";
import { newestOf } from "../ir/contract.js";
import { checkToolSet, reportNotStrict, reportTooMany } from "../lower/check-set.js";
import { checkProviderOptions } from "../lower/provider-options.js";
import { listedFor, lowerVersion, targetsOf } from "./lower.js";
import { openProject, type ProjectOptions } from "./project.js";

export interface ProviderToolsOptions<P extends Provider> extends ProjectOptions {
  provider: P;
  /** The names of the tools to list. Default: all. */
  tools?: readonly string[];
}

export interface ProviderToolsResult<P extends Provider> {
  /** Absent where any diagnostic is an error. */
  tools?: ToolEntries[P][];
  diagnostics: Diagnostic[];
}

/** A provider's `tools` field for the newest versions, straight from the contracts. Writes nothing. */
export async function providerTools<P extends Provider>(
  options: ProviderToolsOptions<P>,
): Promise<ProviderToolsResult<P>> {
  const { provider, tools: names } = options;
  if (!PROVIDERS.includes(provider)) throw unknownName("provider", provider, PROVIDERS);
  const project = openProject(options);
  if (hasErrors(project.findings)) return { diagnostics: toDiagnostics(project.findings, project.sources) };

  const known = project.tools.map(({ name }) => name);
  const unknown = names?.find((name) => !known.includes(name));
  if (unknown !== undefined) throw unknownName("tool", unknown, known);

  const targets = targetsOf(project, [provider]);
  const chosen = project.tools.filter(({ name }) => names?.includes(name) ?? true);
  const lowered = chosen.map((tool) => lowerVersion(newestOf(tool), targets));
  const listed = listedFor(provider, lowered);
  const findings = [
    ...project.findings,
    ...checkToolSet(chosen, [...targets.dialects.values()]),
    ...reportTooMany(chosen, [...targets.dialects.values()]),
    ...lowered.flatMap(({ contract, findings }) => [...checkProviderOptions(contract), ...findings]),
    ...reportNotStrict([{ provider, tools: listed }]),
  ];
  const diagnostics = toDiagnostics(findings, project.sources);
  return hasErrors(findings) ? { diagnostics } : { tools: toolsField(provider, listed), diagnostics };
}
