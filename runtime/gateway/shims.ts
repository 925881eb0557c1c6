import type { Json } from "../core/json.js";
import type { LoadedTool } from "./catalogue.js";

/**
 * Takes a valid input of version `from`, defaults applied, to the newest version. The caller validates the
 * result. Throws if it cannot be done. `input` is not changed.
 */
export function upgradeInput(tool: LoadedTool, from: number, input: Json): Json {
  requireNoSteps(tool, "input", from, tool.newest.contract.version);
  return input;
}

/** Takes a valid output of version `from` back to version `to`, on the same terms. */
export function downgradeOutput(tool: LoadedTool, from: number, to: number, output: Json): Json {
  requireNoSteps(tool, "output", to, from);
  return output;
}

/** A value passes unchanged only between versions that list no change to it. */
function requireNoSteps(tool: LoadedTool, side: "input" | "output", older: number, newer: number): void {
  const changed = tool.versions.find(
    ({ contract }) =>
      contract.version > older &&
      contract.version <= newer &&
      contract.changes?.some((step) => step.in === side),
  );
  if (changed)
    throw new Error(`No shim applies the ${side} changes of ${tool.name} v${changed.contract.version}.`);
}
