import { type Contract, namesInOrder, newestOf, type ToolContracts } from "../ir/contract.js";
import type { Project } from "./project.js";

export interface Pairing {
  pairs: { released: ToolContracts; tool: ToolContracts }[];
  added: ToolContracts[];
  /** The newest released version of each. */
  removed: Contract[];
  currentName: (tool: string) => string;
}

/** Finds what has become of each released tool. One that does not compile on either side is left out. */
export function pairTools(baseline: Project, current: Project): Pairing {
  const byName = new Map([
    ...current.tools.flatMap((tool) => (newestOf(tool).formerly ?? []).map((name) => [name, tool] as const)),
    ...current.tools.map((tool) => [tool.name, tool] as const),
  ]);
  const faulty = new Set(
    current.findings.filter(({ severity }) => severity === "error").map(({ at }) => at.file),
  );
  // Without its settings, nothing is known of a project.
  const isUnread = current.files.length === 0 && current.findings.some(({ code }) => code !== "no-contracts");
  const written = new Set(current.files.flatMap(namesInOrder));
  const pairs: Pairing["pairs"] = [];
  const removed: Contract[] = [];
  for (const released of baseline.tools) {
    const newest = newestOf(released);
    const isUnsound = written.has(released.name) && !byName.has(released.name);
    if (isUnsound) continue;
    const tool = [released.name, ...namesInOrder(newest)].map((name) => byName.get(name)).find(Boolean);
    if (tool) pairs.push({ released, tool });
    else if (!isUnread && !faulty.has(newest.file)) removed.push(newest);
  }
  const paired = new Set(pairs.map(({ tool }) => tool));
  return {
    pairs,
    added: current.tools.filter((tool) => !paired.has(tool)),
    removed,
    currentName: (name) => byName.get(name)?.name ?? name,
  };
}
