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

/** A tool without its `sources`, which depend on the others. */
export interface UnlinkedTool {
  tool: PlainTool;
  /** The results that its newest input takes values from. */
  takesFrom: Source[];
  findings: Finding[];
}

/** What generated code would hold of a tool, apart from its validators. */
export function plainTool(contracts: ToolContracts, targets: Targets): UnlinkedTool {
  const { name } = contracts;
  const newest = newestOf(contracts);
  const lowered = contracts.versions.map((contract) => lowerVersion(contract, targets));
  const takesFrom: Source[] = [];
  const choices = new Set<string>();
  forEachSchema(newest.input, (schema) => {
    takesFrom.push(...(schema.from ?? []));
    if (schema.choices) choices.add(schema.choices);
  });
  const entry = {
    name,
    format: GENERATED_FORMAT,
    versions: contracts.versions.map(({ version }) => version),
    tags: newest.metadata?.tags,
    choices: [...choices].sort(),
    converters: declareConverters(contracts, namesOf(name).type).names,
  };
  return {
    tool: {
      entry,
      policy: newest.policy,
      versions: lowered.map((version) => toolVersionOf(version, newest)),
    },
    takesFrom,
    findings: lowered.flatMap(({ findings }) => findings),
  };
}

export function linkTools(unlinked: readonly UnlinkedTool[]): PlainTool[] {
  const paths = new Map<string, Set<string>>();
  for (const { tool, path } of unlinked.flatMap(({ takesFrom }) => takesFrom))
    paths.set(tool, (paths.get(tool) ?? new Set()).add(path));
  return unlinked.map(({ tool }) => ({
    ...tool,
    entry: { ...tool.entry, sources: [...(paths.get(tool.entry.name) ?? [])].sort() },
  }));
}
