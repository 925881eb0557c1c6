import type { Conventions } from "../config/conventions.js";
import type { Finding } from "../diagnostics/diagnostic.js";
import type { Ir, IrVersion } from "../emit/emitter.js";
import type { EmittedFile } from "../emit/file.js";
import { checkNames } from "../emit/names.js";
import type { ToolSummary } from "../emit/summary.js";
import { emitTool } from "../emit/tool.js";
import { emitTypeScript } from "../emit/typescript.js";
import type { ToolContracts } from "../ir/contract.js";
import { checkToolSet, reportNotStrict, reportTooMany } from "../lower/check-set.js";
import { checkBindings } from "./check-bindings.js";
import { checkTestable } from "./check-testable.js";
import { checkTool } from "./check-tool.js";
import { type Claims, claimsOf, irOf, lowerVersions, type Targets, targetsOf } from "./lower.js";
import type { Project } from "./project.js";
import { recallTool } from "./recall-tool.js";

/** Apart from `files`, this is kept in the cache, so it is plain JSON and small. */
interface CompiledTool {
  files: EmittedFile[];
  summary: ToolSummary;
  claims: Claims;
  findings: Finding[];
  /** Of use only where tests are generated. */
  untestable: Finding[];
}

export interface Compilation {
  ir: Ir;
  /** Given what the generated folder holds, since files that are still right are not emitted again. */
  files(existing: Map<string, string>): EmittedFile[];
  tools: ToolSummary[];
  findings: Finding[];
}

/** A pure function of its arguments: the cache relies on that. */
function compileTool(tool: ToolContracts, targets: Targets): CompiledTool {
  const versions = lowerVersions(tool, targets);
  return {
    ...emitTool(versions),
    claims: claimsOf(versions.at(-1) as IrVersion),
    findings: [...versions.flatMap((version) => version.findings), ...checkTool(tool)],
    untestable: tool.versions.slice(0, -1).flatMap(checkTestable),
  };
}

/** Everything that belongs in the generated folder, and what is wrong with the tools beyond loading. */
export function compile(
  project: Project,
  conventions: Conventions,
  onTool: (done: number) => void,
): Compilation {
  const targets = targetsOf(project, project.config.providers);
  const recalled = project.tools.map((tool, index) => {
    onTool(index);
    return recallTool(tool, targets, project, compileTool);
  });
  const compiled = recalled.map(({ facts }) => facts);
  const tools = compiled.map(({ summary }) => summary);
  const ir = irOf(project, targets);
  return {
    ir,
    files: (existing) =>
      emitTypeScript(ir, {
        config: project.config,
        conventions,
        emitTool(_, index) {
          onTool(index);
          const { facts, files } = recalled[index] as (typeof recalled)[0];
          return { summary: facts.summary, files: files(existing) };
        },
      }),
    tools,
    findings: [
      ...checkNames(project.tools),
      ...checkBindings(tools, project.config.backends),
      ...checkToolSet(project.tools, [...targets.dialects.values()]),
      ...reportTooMany(project.tools, [...targets.dialects.values()]),
      ...compiled.flatMap(({ findings }) => findings),
      ...(project.config.tests ? compiled.flatMap(({ untestable }) => untestable) : []),
      ...reportNotStrict(
        project.config.providers.map((provider) => ({
          provider,
          tools: compiled.flatMap(({ claims }) => claims[provider] ?? []),
        })),
      ),
    ],
  };
}
