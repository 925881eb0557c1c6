import type { InputsOf } from "../cache/cache.js";
import { digest } from "../cache/digest.js";
import type { EmittedFile } from "../emit/file.js";
import type { ToolContracts } from "../ir/contract.js";
import { fingerprintOf } from "../ir/recall-contracts.js";
import { asEmitted } from "../write/plan.js";
import type { Targets } from "./lower.js";
import type { Project } from "./project.js";

/** The generated folder holds the text of the files, so the cache needs only their digests. */
interface Remembered<Facts> {
  facts: Facts;
  files: [path: string, digest: string][];
  /** The other tools whose newest version was asked for. */
  asked: string[];
}

interface RecalledTool<Facts> {
  facts: Facts;
  /** Taken from what the generated folder holds, or compiled if that is not as it was left. */
  files(existing: Map<string, string>): EmittedFile[];
}

/** `compileTool`, skipped where nothing that it depends on has changed. */
export function recallTool<Facts>(
  tool: ToolContracts,
  targets: Targets,
  { cache, config }: Project,
  compileTool: (tool: ToolContracts, targets: Targets) => Facts & { files: EmittedFile[] },
): RecalledTool<Omit<Facts, "files">> {
  const name = `tool ${tool.name}`;
  const inputsOf: InputsOf<Remembered<Omit<Facts, "files">>> = ({ asked }) => [
    config,
    tool.versions.map(fingerprintOf),
    asked.map((other) => targets.newestVersionOf(other)),
  ];

  const remembered = cache.recall(name, inputsOf);
  if (remembered) {
    return {
      facts: remembered.facts,
      files: (existing) => intactFiles(remembered, existing) ?? compileTool(tool, targets).files,
    };
  }

  const asked = new Set<string>();
  // Spelled out, so that a new member of `Targets` cannot be used before it is among the inputs above.
  const watched: Targets = {
    dialects: targets.dialects,
    newestVersionOf(other) {
      asked.add(other);
      return targets.newestVersionOf(other);
    },
  };
  const { files, ...facts } = compileTool(tool, watched);
  const digests = files.map(({ path, text }): [string, string] => [path, digest(text)]);
  cache.keep(name, inputsOf, { facts, files: digests, asked: [...asked] });
  return { facts, files: () => files };
}

function intactFiles(
  { files }: Remembered<unknown>,
  existing: Map<string, string>,
): EmittedFile[] | undefined {
  const found = files.map(([path]) => ({ path, text: asEmitted(existing.get(path) ?? "") }));
  return found.every(({ text }, index) => digest(text) === files[index]?.[1]) ? found : undefined;
}
