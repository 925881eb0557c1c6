import type { Finding } from "../diagnostics/diagnostic.js";
import { error, placeIn } from "../diagnostics/finding.js";
import type { ContractFile } from "./read-contract.js";

/** Each tool's files, oldest version first. */
export type FilesByTool = ReadonlyMap<string, readonly ContractFile[]>;

export function checkVersions(tools: FilesByTool): Finding[] {
  const findings: Finding[] = [];
  for (const [name, files] of tools) {
    // A file whose version cannot be read may be the one that fills a gap.
    const allKnown = files.every(({ version }) => version !== undefined);
    for (const [index, { file, version }] of files.entries()) {
      const previous = files[index - 1];
      if (version === undefined || previous?.version === undefined) continue;
      const at = placeIn(file, "version");
      if (version === previous.version) {
        const message = `Version ${version} of ${name} is also in ${previous.file}.`;
        findings.push(
          error(
            "duplicate-version",
            at,
            message,
            "Give one of the two another version or name, or delete it.",
          ),
        );
      } else if (allKnown && version > previous.version + 1) {
        const message = `${name} goes from version ${previous.version} to ${version}.`;
        const remedy = `Number this version ${previous.version + 1}, restore what is missing, or delete the older ones.`;
        findings.push(error("version-gap", at, message, remedy));
      }
    }
  }
  return findings;
}
