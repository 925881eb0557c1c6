import type { Finding } from "../diagnostics/diagnostic.js";
import { error, placeIn, warning } from "../diagnostics/finding.js";
import { type Contract, newestOf, type ToolContracts } from "../ir/contract.js";

// These findings are about files that may be only in the baseline.

/** A tool may go once a release has said that it is deprecated. */
export function checkRemovedTool({ name, file, metadata }: Contract): Finding[] {
  if (metadata?.deprecated) return [];
  const message = `${name} has been removed, so every conversation that was shown it gets TOOL_RETIRED.`;
  const remedy =
    "Restore it, and release it with `deprecated` first. Remove it when `toolc ledger stats` shows no use. If it has a new name, give that tool `formerly`.";
  return [error("tool-removed", placeIn(file, "name"), message, remedy)];
}

export function checkRemovedVersions(released: ToolContracts, tool: ToolContracts): Finding[] {
  return released.versions
    .filter(({ version }) => !tool.versions.some((kept) => kept.version === version))
    .map((gone) => {
      const { name, version, file } = gone;
      const at = placeIn(file, "version");
      if (gone === newestOf(released)) {
        const message = `Version ${version} of ${name}, the newest that was released, has been removed, and current conversations are pinned to it.`;
        const remedy = "Restore it, and make the change in a later version.";
        return error("newest-version-removed", at, message, remedy);
      }
      const message = `Version ${version} of ${name} has been removed. A conversation that is still pinned to it gets TOOL_RETIRED, and moves on in its next task.`;
      return warning("old-version-removed", at, message, "`toolc ledger stats` shows whether any is.");
    });
}
