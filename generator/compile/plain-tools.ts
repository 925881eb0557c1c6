import { GENERATED_FORMAT } from "../../runtime/core/generated-format.js";
import type { Source } from "../../runtime/core/schema.js";
import { forEachSchema } from "../../runtime/values/schema-tree.js";
import type { Finding } from "../diagnostics/diagnostic.js";
import { declareConverters } from "../emit/converters.js";
import { toolVersionOf } from "../emit/definition.js";
import { namesOf } from "../emit/names.js";
import { newestOf, type ToolContracts } from "../ir/contract.js";
import type { PlainTool } from "./live-tool.js";
import { lowerVersion, type Targets } from "./lower.js";

/** What generated code would hold of these tools, apart from their validators, and what lowering finds. */
export function plainTools(
  contracts: readonly ToolContracts[],
  targets: Targets,
): { tools: PlainTool[]; findings: Finding[] } {
  const findings: Finding[] = [];
  const takenFrom: Source[] = [];
  const tools = contracts.map((tool): PlainTool => {
    const { name } = tool;
    const newest = newestOf(tool);
    const lowered = tool.versions.map((contract) => lowerVersion(contract, targets));
    findings.push(...lowered.flatMap((version) => version.findings));
    const choices = new Set<string>();
    forEachSchema(newest.input, (schema) => {
      takenFrom.push(...(schema.from ?? []));
      if (schema.choices) choices.add(schema.choices);
    });
    return {
      entry: {
        name,
        format: GENERATED_FORMAT,
        versions: tool.versions.map(({ version }) => version),
        tags: newest.metadata?.tags,
        choices: [...choices].sort(),
        converters: declareConverters(tool, namesOf(name).type).names,
      },
      policy: newest.policy,
      versions: lowered.map((version) => toolVersionOf(version, newest)),
    };
  });
  const paths = new Map<string, Set<string>>();
  for (const { tool, path } of takenFrom) paths.set(tool, (paths.get(tool) ?? new Set()).add(path));
  for (const tool of tools)
    tool.entry = { ...tool.entry, sources: [...(paths.get(tool.entry.name) ?? [])].sort() };
  return { tools, findings };
}
