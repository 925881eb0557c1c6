import type { Tool, Tools } from "../../runtime/core/tool.js";
import type { ModelProvider } from "../../runtime/providers/types.js";
import { liveTool, type PlainTool } from "../compile/live-tool.js";
import { targetsOf } from "../compile/lower.js";
import { linkTools, plainTool } from "../compile/plain-tools.js";
import type { Project } from "../compile/project.js";
import type { Finding } from "../diagnostics/diagnostic.js";
import { describeNewest } from "../emit/summary.js";
import { newestOf } from "../ir/contract.js";
import { checkToolSet } from "../lower/check-set.js";
import { withoutAnnotation } from "../schema/map-schema.js";
import type { Case } from "./case-format.js";
import type { Contracts } from "./check-case.js";

/** The contracts under test, compiled for one provider. None of the user's code loads. */
export interface Subject {
  provider: ModelProvider;
  contracts: Contracts;
  tools: Tools;
  /** The same to the model, but `x-from` and `dependsOn` refuse nothing. */
  withoutPrerequisites: Tools;
  findings: Finding[];
}

export function compileSubject(project: Project, provider: ModelProvider): Subject {
  const targets = targetsOf(project, [provider]);
  // A new conversation is shown the newest version, and needs no converter.
  const newest = project.tools.map(newestOf);
  const compiled = newest.map((one) => plainTool({ name: one.name, versions: [one] }, targets));
  const plain = linkTools(compiled);
  const live = (change: (tool: PlainTool) => PlainTool): Tools =>
    Object.fromEntries(plain.map((tool) => [tool.entry.name, unattended(change(tool))]));
  return {
    provider,
    contracts: new Map(newest.map((contract) => [contract.name, contract])),
    tools: live((tool) => tool),
    withoutPrerequisites: live(({ entry, policy, versions }) => ({
      entry,
      policy: { ...policy, dependsOn: [] },
      versions: versions.map((version) => ({ ...version, input: withoutAnnotation(version.input, "from") })),
    })),
    findings: checkToolSet(project.tools, [...targets.dialects.values()]),
  };
}

/** Nobody is there to approve a call. */
function unattended(tool: PlainTool): Tool {
  return liveTool({ ...tool, policy: { ...tool.policy, approval: "none" } });
}

/** The tools that may be called on the way: those with a result, and those that the expected calls need first. */
export function stepsOf({ expect, results }: Case, contracts: Contracts): Set<string> {
  const expected = expect.flatMap(({ tool }) => tool ?? []);
  const reached = new Set([...expected, ...Object.keys(results)]);
  for (const name of reached) {
    const contract = contracts.get(name);
    if (!contract) continue;
    for (const { tools, required } of contract.policy.dependsOn)
      if (required) for (const tool of tools) reached.add(tool);
    // A write that could be the source of an id is no way to find one.
    for (const { tool } of describeNewest(contract).takesFrom)
      if (contracts.get(tool)?.policy.idempotency.class === "read_only") reached.add(tool);
  }
  for (const tool of expected) reached.delete(tool);
  return reached;
}
