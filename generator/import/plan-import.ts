import { join, posix } from "node:path";
import type { Config } from "../config/config.js";
import type { Finding } from "../diagnostics/diagnostic.js";
import { warning } from "../diagnostics/finding.js";
import { count } from "../diagnostics/print.js";
import { checkNames } from "../emit/names.js";
import { editorComment } from "../init/editor.js";
import type { Contract } from "../ir/contract.js";
import type { Sources } from "../load/sources.js";
import { checkToolSet } from "../lower/check-set.js";
import { dialectFor } from "../lower/dialects.js";
import { type Destination, folderFor } from "./destination.js";
import { loadTool, notImported, type ToolOptions } from "./import-tool.js";
import type { ToolSource } from "./source.js";
import type { ListedTool } from "./tool-list.js";
import { ContractWriter, type WrittenContract } from "./write-contract.js";

export interface ImportPlan {
  /** The contracts and the shared schemas, by path from the project's root. None exists yet. */
  files: Map<string, string>;
  /** What those files say. They are loaded with the shared schemas as planned, which need not be on the disk. */
  contracts: Contract[];
  /** Those that are on the disk already, just as they would be written. */
  unchanged: Contract[];
  /** Every contract that could be made, whether or not it may be written. */
  loaded: Contract[];
  findings: Finding[];
}

interface Candidate extends WrittenContract {
  tool: ListedTool;
  findings: Finding[];
}

/** The contracts for a tool list. Each compiles, alone and beside the others in the folder. */
export function planImport(
  sources: Sources,
  source: ToolSource,
  destination: Destination,
  config: Config,
  options: ToolOptions = {},
): ImportPlan {
  const { tools } = source;
  const findings = [...source.findings];
  const { folder, defined } = destination;
  const header = editorComment(sources.root, join(sources.root, folder, "tool", "v1.yaml"), "contract");
  const taken = new Set(destination.taken);
  const listed = new Set<string>();
  const candidates = new Map<string, Candidate>();
  const writer = new ContractWriter(
    sources,
    header,
    source.sharedFolder && posix.join(folder, source.sharedFolder),
  );
  const loaded: Contract[] = [];
  const unchanged: Contract[] = [];

  for (const tool of tools) {
    const { value: name, at } = tool.name;
    const refuse = (message: string, remedy: string): number =>
      findings.push(notImported(tool, { at, message, remedy }));
    const own = folderFor(name, taken);
    const path = posix.join(folder, own, "v1.yaml");
    const { result: accepted, findings: said } = loadTool(
      tool,
      (draft) => writer.write(path, draft),
      options,
    );
    const result = accepted && writer.finish(accepted);
    if (result) loaded.push(result.contract);
    const existing = defined.get(name);
    if (listed.has(name))
      refuse("The list has an earlier tool of this name.", "Rename or remove one of the two.");
    else if (!result) for (const finding of said) findings.push(finding);
    else if (existing?.text.replaceAll("\r\n", "\n") === result.text) unchanged.push(result.contract);
    else if (existing)
      refuse(
        `It already has a contract, ${existing.file}, which differs.`,
        "To compare the two, import with --out into another folder.",
      );
    else {
      taken.add(own.toLowerCase());
      candidates.set(path, { tool, ...result, findings: said });
    }
    listed.add(name);
  }

  findings.push(...removeCollisions(candidates, destination, config));
  const kept = [...candidates.values()];
  return {
    files: new Map([...candidates].flatMap(([path, { text, shared }]) => [...shared, [path, text] as const])),
    contracts: kept.map(({ contract }) => contract),
    unchanged,
    loaded,
    findings: [...findings, ...kept.flatMap((candidate) => candidate.findings), ...reportAssumed(kept)],
  };
}

/** Of two tools whose names would be one in code or on the wire, the later gives way. */
function removeCollisions(
  candidates: Map<string, Candidate>,
  destination: Destination,
  config: Config,
): Finding[] {
  const dialects = config.providers.map((provider) => dialectFor(provider, config.rules[provider]));
  const added = [...candidates.values()].map(({ contract }) => ({
    name: contract.name,
    versions: [contract],
  }));
  const all = [...destination.tools, ...added];
  return [...checkNames(all), ...checkToolSet(all, dialects)].flatMap((finding) => {
    const tool = finding.severity === "error" && candidates.get(finding.at.file)?.tool;
    if (!tool) return [];
    candidates.delete(finding.at.file);
    return notImported(tool, { ...finding, at: tool.name.at });
  });
}

function reportAssumed(candidates: readonly Candidate[]): Finding[] {
  const [first, ...others] = candidates.filter(({ contract }) => contract.policy.idempotency.assumed);
  if (!first) return [];
  const { value: name, at } = first.tool.name;
  const which = others.length === 0 ? name : `${name} and ${count(others.length, "other tool")}`;
  const where = first.contract.file + (others.length === 0 ? "" : " and the others' contracts");
  const message = `No annotations say what ${which} may change, so the class is a guess, marked \`assumed: true\`.`;
  const remedy = `In ${where}, make it read_only or idempotent_write where that is true, and remove \`assumed\`.`;
  return [warning("assumed-write", at, message, remedy)];
}
