import type { Finding } from "../diagnostics/diagnostic.js";
import type { LoweredVersion } from "../emit/definition.js";
import type { EmittedFile } from "../emit/file.js";
import { checkNames } from "../emit/names.js";
import type { ToolSummary } from "../emit/summary.js";
import { emitTool } from "../emit/tool.js";
import { emitIndex } from "../emit/tool-index.js";
import type { ToolContracts } from "../ir/contract.js";
import { checkToolSet, reportNotStrict } from "../lower/check-set.js";
import { listedFor, lowerVersion, type Targets, targetsOf } from "./lower.js";
import type { Project } from "./project.js";

interface CompiledTool {
  files: EmittedFile[];
  summary: ToolSummary;
  newest: LoweredVersion;
  findings: Finding[];
}

export interface Compilation {
  files: EmittedFile[];
  tools: ToolSummary[];
  findings: Finding[];
}

/** A pure function of its arguments. */
function compileTool(tool: ToolContracts, targets: Targets): CompiledTool {
  const versions = tool.versions.map((contract) => lowerVersion(contract, targets));
  return {
    ...emitTool(versions),
    newest: versions.at(-1) as LoweredVersion,
    findings: versions.flatMap((version) => version.findings),
  };
}

/** Everything that belongs in the generated folder, and what is wrong with the tools beyond loading. */
export function compile(project: Project, onTool: (done: number) => void): Compilation {
  const targets = targetsOf(project, project.config.providers);
  const compiled = project.tools.map((tool, index) => {
    onTool(index);
    return compileTool(tool, targets);
  });
  const tools = compiled.map(({ summary }) => summary);
  const newest = compiled.map((tool) => tool.newest);
  return {
    files: [...compiled.flatMap(({ files }) => files), emitIndex(tools)],
    tools,
    findings: [
      ...checkNames(project.tools),
      ...checkToolSet(project.tools, [...targets.dialects.values()]),
      ...compiled.flatMap(({ findings }) => findings),
      ...project.config.providers.flatMap((provider) =>
        reportNotStrict(provider, listedFor(provider, newest)),
      ),
    ],
  };
}
