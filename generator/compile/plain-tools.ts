import { GENERATED_FORMAT } from "../../runtime/core/generated-format.js";
import type { Finding } from "../diagnostics/diagnostic.js";
import { declareConverters } from "../emit/converters.js";
import { toolVersionOf } from "../emit/definition.js";
import { namesOf } from "../emit/names.js";
import { describeNewest, sourcePaths, type ToolSummary } from "../emit/summary.js";
import { newestOf, type ToolContracts } from "../ir/contract.js";
import type { PlainTool } from "./live-tool.js";
import { lowerVersions, type Targets } from "./lower.js";

/** A tool without its `sources`, which depend on the others. */
export interface UnlinkedTool extends Pick<ToolSummary, "file" | "takesFrom" | "backend"> {
  tool: PlainTool;
  findings: Finding[];
}

/** What generated code would hold of a tool, apart from its validators. */
export function plainTool(contracts: ToolContracts, targets: Targets): UnlinkedTool {
  const { name } = contracts;
  const newest = newestOf(contracts);
  const lowered = lowerVersions(contracts, targets);
  const { formerly, tags, choices, takesFrom, backend } = describeNewest(newest);
  const entry = {
    name,
    formerly,
    format: GENERATED_FORMAT,
    versions: contracts.versions.map(({ version }) => version),
    tags,
    choices,
    converters: declareConverters(contracts, namesOf(name).type).names,
  };
  return {
    tool: {
      entry,
      policy: newest.policy,
      versions: lowered.map((version) => toolVersionOf(version, newest)),
    },
    file: newest.file,
    takesFrom,
    backend,
    findings: lowered.flatMap(({ findings }) => findings),
  };
}

export function linkTools(unlinked: readonly UnlinkedTool[]): PlainTool[] {
  const sourcesOf = sourcePaths(unlinked);
  return unlinked.map(({ tool }) => ({
    ...tool,
    entry: { ...tool.entry, sources: sourcesOf(tool.entry.name) },
  }));
}
