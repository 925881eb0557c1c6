import { readCache, writeCache } from "../cache/cache-file.js";
import type { Diagnostic } from "../diagnostics/diagnostic.js";
import { hasErrors } from "../diagnostics/finding.js";
import { toDiagnostics } from "../diagnostics/locate.js";
import type { ToolContracts } from "../ir/contract.js";
import { CONFIG_FILES } from "../load/discover.js";
import { Sources } from "../load/sources.js";
import { checkToolSet } from "../lower/check-set.js";
import { checkBindings } from "./check-bindings.js";
import { checkTool } from "./check-tool.js";
import { type Targets, targetsOf } from "./lower.js";
import { linkTools, plainTool, type UnlinkedTool } from "./plain-tools.js";
import { readProject } from "./project.js";
import { recallTool } from "./recall-tool.js";
import { type Audience, ownFile, type Snapshot, writeSnapshot } from "./snapshot.js";

/** Compiles a project for `toolc serve`, and stores the result. There is no snapshot if a diagnostic is an error. */
export async function takeSnapshot(
  root: string,
  audience: Audience = "mcp",
): Promise<{ snapshot?: Snapshot; diagnostics: Diagnostic[] }> {
  const sources = new Sources(root);
  // Read now, so that a settings file which appears during the work is not taken for compiled.
  for (const file of CONFIG_FILES) sources.open(file);
  // After an edit, only the tools that it touches are compiled again.
  const cacheFile = ownFile(root, "results", audience);
  const project = readProject(sources, readCache(root, cacheFile));
  const { config, cache } = project;
  const targets = targetsOf(project, audience === "mcp" ? ["mcp"] : [...config.providers, "mcp"]);
  const lowering = { ...project, config: { ...config, backends: {}, serve: {} } };
  const compiled = project.tools.map((tool) => recallTool(tool, targets, lowering, compileTool).facts);
  const tools = linkTools(compiled);
  const findings = [
    ...project.findings,
    ...compiled.flatMap((tool) => tool.findings),
    ...checkBindings(compiled, config.backends),
    ...checkToolSet(project.tools, [...targets.dialects.values()]),
  ];
  const diagnostics = toDiagnostics(findings, sources);
  if (hasErrors(findings)) return { diagnostics };
  writeCache(root, cache, cacheFile);
  const snapshot = { config, tools };
  writeSnapshot(
    sources,
    project.files.map(({ file }) => file),
    snapshot,
    audience,
  );
  return { snapshot, diagnostics };
}

function compileTool(tool: ToolContracts, targets: Targets): UnlinkedTool & { files: [] } {
  const unlinked = plainTool(tool, targets);
  return { ...unlinked, findings: [...unlinked.findings, ...checkTool(tool)], files: [] };
}
