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

/** The form in which a disk that ignores case compares names. */
export function foldCase(name: string): string {
  return name.normalize("NFC").toLowerCase();
}

export function checkNames(tools: FilesByTool): Finding[] {
  const findings: Finding[] = [];
  const seen = new Map<string, ContractFile>();
  for (const [name, files] of tools) {
    const newest = files.at(-1) as ContractFile;
    if (newest.version === undefined) continue;
    const other = seen.get(foldCase(name));
    if (other) {
      const message = `The names ${name} and ${other.name} (${other.file}) are the same on a disk that ignores case.`;
      findings.push(
        error("name-collision", placeIn(newest.file, "name"), message, "Rename one of the two tools."),
      );
    } else seen.set(foldCase(name), newest);
  }
  return findings;
}

/** A former name still leads to its tool's calls and records, so no other tool may have it, now or formerly. */
export function checkFormerNames(tools: FilesByTool): Finding[] {
  const owners = new Map([...tools].map(([name, files]) => [name, files.at(-1) as ContractFile]));
  return [...owners.values()].flatMap((newest) =>
    (newest.formerly ?? []).flatMap((former, index) => {
      const owner = owners.get(former) ?? newest;
      owners.set(former, owner);
      if (owner === newest) return [];
      const at = placeIn(newest.file, "formerly", index);
      const [message, remedy] =
        owner.name === former
          ? [
              `${newest.name} was formerly ${former}, but there is still a tool of that name (${owner.file}).`,
              `If they are one tool, write \`name: ${newest.name}\` in every version. Otherwise give that tool a name that no other has had.`,
            ]
          : [
              `${newest.name} and ${owner.name} (${owner.file}) were both formerly ${former}.`,
              "Only one tool can carry on its calls and records. Take it out of the other's `formerly`.",
            ];
      return error("former-name-taken", at, message, remedy);
    }),
  );
}

/** The tool that was once called so, if there is one. */
export function renamedTool(former: string, tools: FilesByTool): string | undefined {
  return [...tools].find(([, files]) => files.at(-1)?.formerly?.includes(former))?.[0];
}
