import { stepsOf } from "../../runtime/values/path.js";
import type { Cache } from "../cache/cache.js";
import type { Finding } from "../diagnostics/diagnostic.js";
import { error, suggest } from "../diagnostics/finding.js";
import { type FilesByTool, renamedTool } from "./check-versions.js";
import type { Contract } from "./contract.js";
import { explainMissingPath } from "./missing-path.js";
import type { ContractFile } from "./read-contract.js";
import type { Mention } from "./reading.js";
import { fingerprintOf } from "./recall-contracts.js";

/** Checks what one file says about tools. Only a newest version's rules are enforced, so only they must still hold. */
export function checkMentions(source: ContractFile, tools: FilesByTool, cache: Cache): Finding[] {
  const isNewest = tools.get(source.name)?.at(-1) === source;
  return source.mentions.flatMap((mention): Finding[] => {
    const { role, tool, at } = mention;
    const files = tools.get(tool);
    if (!files) {
      const renamed = renamedTool(tool, tools);
      const remedy = renamed
        ? renamedRemedy(renamed)
        : suggest(tool, tools.keys(), "Add a contract for it, or remove this.");
      return [error("unknown-tool", at, `\`${role}\` names ${tool}, but there is no such tool.`, remedy)];
    }
    const target = files.every(({ version }) => version !== undefined) ? files.at(-1)?.contract : undefined;
    if (!isNewest || !target) return [];
    // Remembered, or every tool that is mentioned would have to be parsed in every build.
    return cache.remember(
      `mention ${JSON.stringify(mention)}`,
      () => fingerprintOf(target),
      () => checkTarget(mention, target),
    );
  });
}

export function renamedRemedy(name: string): string {
  return `It has been renamed. Write \`${name}\`.`;
}

function checkTarget({ role, tool, path, at }: Mention, target: Contract): Finding[] {
  if (role === "statusTool" && target.policy.idempotency.class !== "read_only") {
    const message = `The model is sent to the \`statusTool\` when it must not act again, but ${tool} writes.`;
    return [error("invalid-idempotency", at, message, "Name a read_only tool.")];
  }
  const remedy = path !== undefined && target.output && explainMissingPath(target.output, stepsOf(path));
  return remedy
    ? [error("unknown-field", at, `\`x-from\` names \`${path}\`, which ${tool} does not return.`, remedy)]
    : [];
}

/** Reports each `dependsOn` entry that closes a cycle among the newest versions. */
export function checkCycles(tools: FilesByTool): Finding[] {
  const findings: Finding[] = [];
  const states = new Map<string, "open" | "done">();
  // A stack of its own, since a chain of dependencies may be as long as the project.
  const trail: { name: string; edges: Mention[] }[] = [];
  const enter = (name: string): void => {
    const mentions = tools.get(name)?.at(-1)?.mentions ?? [];
    states.set(name, "open");
    trail.push({ name, edges: mentions.filter(({ role }) => role === "dependsOn").reverse() });
  };
  for (const start of tools.keys()) {
    if (!states.has(start)) enter(start);
    for (let top = trail.at(-1); top; top = trail.at(-1)) {
      const edge = top.edges.pop();
      if (!edge) {
        states.set(top.name, "done");
        trail.pop();
      } else if (!states.has(edge.tool)) enter(edge.tool);
      else if (states.get(edge.tool) === "open") {
        const names = trail.map(({ name }) => name);
        const cycle = [top.name, ...names.slice(names.indexOf(edge.tool))].join(" -> ");
        findings.push(
          error(
            "dependency-cycle",
            edge.at,
            `\`dependsOn\` goes in a circle: ${cycle}.`,
            "Remove one of these dependencies.",
          ),
        );
      }
    }
  }
  return findings;
}
