import { Cache } from "../cache/cache.js";
import type { Finding } from "../diagnostics/diagnostic.js";
import { error, placeIn } from "../diagnostics/finding.js";
import { compareText } from "../diagnostics/locate.js";
import { type Discovered, discoverContracts, projectAbove, reportUnread } from "../load/discover.js";
import type { Sources } from "../load/sources.js";
import { checkCycles, checkMentions } from "./check-mentions.js";
import { checkFormerNames, checkNames, checkVersions } from "./check-versions.js";
import type { Contract, ToolContracts } from "./contract.js";
import type { ContractFile } from "./read-contract.js";
import { readContracts } from "./recall-contracts.js";

export interface Project {
  /** By name. A tool with an error in any of its versions is left out. */
  tools: ToolContracts[];
  files: readonly ContractFile[];
  findings: Finding[];
}

/** Reads and checks every contract in the project's folder of contracts. */
export function loadProject(
  sources: Sources,
  { contracts }: { contracts: string },
  cache = new Cache(),
): Project {
  const found = discoverContracts(sources, contracts);
  const { files, findings } = found;
  if (files.length === 0 && findings.length === 0) {
    const above = projectAbove(sources);
    const remedy = above
      ? `Run toolc in the project's root, ${above}.`
      : "Run `toolc init` to start a project here, or `toolc import <file>` to convert a list of tools.";
    findings.push(
      error("no-contracts", placeIn(contracts), `There are no contracts in ${contracts}/.`, remedy),
    );
  }
  return loadContracts(sources, found, cache);
}

/** Reads and checks these contracts as one set of tools. */
export function loadContracts(
  sources: Sources,
  { files, unread, findings }: Discovered,
  cache = new Cache(),
): Project {
  const project = linkContracts(readContracts(sources, files, cache), cache);
  // A contract that does not parse may be the one that refers to them.
  const isWhole = project.files.every(({ contract }) => contract);
  const referenced = project.files.flatMap(({ references }) => references);
  const strays = isWhole ? reportUnread(unread, referenced) : [];
  return { ...project, findings: [...findings, ...strays, ...project.findings] };
}

/** The checks that need more than one file. */
function linkContracts(files: readonly ContractFile[], cache: Cache): Project {
  const byTool = new Map<string, ContractFile[]>();
  for (const file of files.toSorted(
    (a, b) => compareText(a.name, b.name) || (a.version ?? 0) - (b.version ?? 0),
  )) {
    if (!byTool.get(file.name)?.push(file)) byTool.set(file.name, [file]);
  }
  const across = [
    ...checkVersions(byTool),
    ...checkNames(byTool),
    ...checkFormerNames(byTool),
    ...checkCycles(byTool),
  ];
  const unsound = new Set(across.map(({ at }) => at.file));
  const own = files.flatMap((file) => {
    const findings = checkMentions(file, byTool, cache);
    if (findings.length > 0 || !file.contract) unsound.add(file.file);
    return [...file.findings, ...findings];
  });
  const tools = [...byTool]
    .filter(([, versions]) => !versions.some(({ file }) => unsound.has(file)))
    .map(([name, versions]) => ({ name, versions: versions.map(({ contract }) => contract as Contract) }));
  return { tools, files, findings: [...own, ...across] };
}
