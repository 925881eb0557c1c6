import { checkChanges } from "../breaking/check-changes.js";
import { Cache } from "../cache/cache.js";
import type { Diagnostic } from "../diagnostics/diagnostic.js";
import { hasErrors } from "../diagnostics/finding.js";
import { toDiagnostics } from "../diagnostics/locate.js";
import { newestOf } from "../ir/contract.js";
import { CONFIG_FILES } from "../load/discover.js";
import { Sources } from "../load/sources.js";
import { checkToolSet } from "../lower/check-set.js";
import { checkProviderOptions } from "../lower/provider-options.js";
import { checkBindings } from "./check-bindings.js";
import { checkLastingSecrets } from "./check-lasting-secrets.js";
import { targetsOf } from "./lower.js";
import { plainTools } from "./plain-tools.js";
import { readProject } from "./project.js";
import { type Snapshot, writeSnapshot } from "./snapshot.js";

/** Compiles a project for MCP, and stores the result. There is no snapshot if a diagnostic is an error. */
export async function takeSnapshot(
  root: string,
): Promise<{ snapshot?: Snapshot; diagnostics: Diagnostic[] }> {
  const sources = new Sources(root);
  // Read now, so that a settings file which appears during the work is not taken for compiled.
  for (const file of CONFIG_FILES) sources.open(file);
  const project = await readProject(sources, new Cache());
  const { config } = project;
  const targets = targetsOf(project, ["mcp"]);
  const { tools, findings: ofLowering } = plainTools(project.tools, targets);
  const bindings = project.tools.map(newestOf).map(({ file, policy: { backend } }) => ({
    file,
    backend: backend && { name: backend.name, http: backend.request !== undefined },
  }));
  const findings = [
    ...project.findings,
    ...ofLowering,
    ...checkBindings(bindings, config.backends),
    ...checkToolSet(project.tools, [...targets.dialects.values()]),
    ...project.tools.flatMap((tool) => [
      ...tool.versions.flatMap(checkProviderOptions),
      ...checkChanges(tool),
      ...checkLastingSecrets(newestOf(tool)),
    ]),
  ];
  const diagnostics = toDiagnostics(findings, sources);
  if (hasErrors(findings)) return { diagnostics };
  const snapshot = { config, tools };
  writeSnapshot(
    sources,
    project.files.map(({ file }) => file),
    snapshot,
  );
  return { snapshot, diagnostics };
}
