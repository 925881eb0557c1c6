import { existsSync, readdirSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { childOf } from "../../runtime/core/json.js";
import { namesOf } from "../emit/names.js";
import type { ToolContracts } from "../ir/contract.js";
import { loadProject } from "../ir/load-project.js";
import { discoverContracts } from "../load/discover.js";
import { Sources } from "../load/sources.js";

/** The folder that contracts are imported into, as it was before. */
export interface Destination {
  /** From the project's root. */
  folder: string;
  /** By tool name, present or former, a file that defines it. */
  defined: Map<string, { file: string; text: string }>;
  tools: ToolContracts[];
  /** The names in the folder, in lower case. */
  taken: Set<string>;
}

export function readDestination(project: Sources, folder: string): Destination {
  const path = resolve(project.root, folder);
  const destination: Destination = { folder, defined: new Map(), tools: [], taken: new Set() };
  if (!existsSync(path)) return destination;
  // A folder elsewhere belongs to some other project.
  const sources = project.isOutside(folder) || folder === "" ? new Sources(dirname(path)) : project;
  const contracts = sources === project ? folder : basename(path);
  for (const name of readdirSync(path)) destination.taken.add(name.toLowerCase());
  for (const file of discoverContracts(sources, contracts).files) {
    const { parsed, text } = sources.open(file);
    for (const name of [childOf(parsed.value, "name"), childOf(parsed.value, "formerly")].flat()) {
      if (typeof name !== "string" || destination.defined.has(name)) continue;
      destination.defined.set(name, { file: project.nameOf(join(sources.root, file)), text });
    }
  }
  return { ...destination, tools: loadProject(sources, { contracts }).tools };
}

/** A folder for a tool that is safe on every disk, is not passed over as shared or hidden, and is not taken. */
export function folderFor(toolName: string, taken: ReadonlySet<string>): string {
  const base = namesOf(toolName).stem.replace(/^(?=[_-]|node_modules$)/, "tool-");
  let folder = base;
  for (let number = 2; taken.has(folder.toLowerCase()); number++) folder = `${base}-${number}`;
  return folder;
}
