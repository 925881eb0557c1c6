import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { childOf } from "../../runtime/core/json.js";
import { variablesOf } from "../../runtime/core/variables.js";
import { configFile, loadConfig } from "../config/config.js";
import type { Diagnostic } from "../diagnostics/diagnostic.js";
import { hasErrors } from "../diagnostics/finding.js";
import { toDiagnostics } from "../diagnostics/locate.js";
import { UsageError } from "../diagnostics/usage-error.js";
import { createFile } from "../init/create-file.js";
import { SourceFile } from "../load/source-file.js";
import { Sources } from "../load/sources.js";
import { withBackends } from "./add-backends.js";
import { asText } from "./as-text.js";
import { checkContextUsed } from "./context-fields.js";
import { describeCosts } from "./costs.js";
import { readDestination } from "./destination.js";
import type { ClassOptions } from "./idempotency.js";
import { planImport } from "./plan-import.js";
import { readSource, tagsOf } from "./read-source.js";
import { earlierBackends, inheritedWay, printRecord, readRecord, recordFile, withImports } from "./record.js";
import type { ImportRequest } from "./source.js";

export interface ImportOptions extends ImportRequest, ClassOptions {
  /** Default: the project's folder of contracts. */
  out?: string;
  /** The project's root. Default: the current folder. */
  root?: string;
}

export interface ImportResult {
  /** The new contracts, by their path from the root. */
  written: string[];
  /** How many tools already had the very contract that would have been written. */
  unchanged: number;
  /** The backends of the new contracts, each with the environment variables that it needs. */
  backends: Record<string, string[]>;
  /** In words, what a large import costs a model, and how to trim it. */
  costs: string[];
  diagnostics: Diagnostic[];
}

/** Writes a first version of a contract for each tool that can have one, and its backend. Never replaces a contract. */
export async function importTools(options: ImportOptions): Promise<ImportResult> {
  const { out, root = ".", writes } = options;
  if (writes !== undefined && writes !== "repeatable")
    throw new UsageError(`\`writes\` takes only "repeatable", but is ${JSON.stringify(writes)}.`);
  const sources = new Sources(root);
  const { config, findings } = loadConfig(sources);
  const folder = sources.nameOf(out ?? config.contracts);
  const { record, findings: unreadable } = readRecord(sources, folder);
  for (const finding of unreadable) findings.push(finding);
  if (hasErrors(findings))
    return {
      written: [],
      unchanged: 0,
      backends: {},
      costs: [],
      diagnostics: toDiagnostics(findings, sources),
    };

  const { source, offered } = await readSource(options, {
    sources,
    config,
    folder,
    earlier: earlierBackends(record),
  });
  const file = options.file === undefined ? undefined : sources.nameOf(options.file);
  const way = inheritedWay(record, source, file, options);
  const plan = planImport(sources, source, readDestination(sources, folder), config, way);
  checkContextUsed(options.context ?? [], plan.loaded, plan.findings);
  const { contracts, unchanged } = plan;
  const diagnostics = toDiagnostics([...findings, ...plan.findings], sources);
  const settings = { ...source.backends, ...config.backends };
  const used = Object.entries(settings).filter(([name]) =>
    contracts.some(({ policy }) => policy.backend?.name === name),
  );
  const added = used.filter(([name]) => !Object.hasOwn(config.backends, name));

  // Before anything is written, since it may refuse.
  const settingsFile = configFile(sources);
  const before = sources.exists(settingsFile) ? sources.open(settingsFile) : new SourceFile(settingsFile, "");
  const edited = added.length > 0 && withBackends(before, Object.fromEntries(added));

  const further = [...(source.files?.(contracts) ?? [])].filter(([path]) => !sources.exists(path));
  for (const [path, text] of [...further, ...plan.files]) createFile(join(sources.root, path), text);
  if (edited) writeFileSync(join(sources.root, settingsFile), edited);
  const current = [...unchanged, ...contracts];
  if (current.length > 0) {
    writeFileSync(
      join(sources.root, recordFile(folder)),
      printRecord(withImports(record, { file, ...way }, current, { ...source, tools: offered })),
    );
  }
  const backends = Object.fromEntries(used.map(([name, one]) => [name, variablesOf(one)]));
  return {
    written: contracts.map(({ file }) => file),
    unchanged: unchanged.length,
    backends,
    costs: describeCosts(contracts),
    diagnostics,
  };
}

/** One tool of a source, as `toolc import --list` shows it. */
export interface OfferedTool {
  name: string;
  /** Its method and path, for an HTTP API. */
  request?: string | undefined;
  tags: string[];
  /** The first line of its description. */
  summary: string;
}

/** The tools that an import would take. Writes nothing. */
export async function listImportable(
  options: ImportOptions,
): Promise<{ tools: OfferedTool[]; diagnostics: Diagnostic[] }> {
  const sources = new Sources(options.root ?? ".");
  const { config, findings } = loadConfig(sources);
  if (hasErrors(findings)) return { tools: [], diagnostics: toDiagnostics(findings, sources) };
  const { source } = await readSource(options, { sources, config, folder: config.contracts });
  const tools = source.tools.map((tool) => ({
    name: tool.name.value,
    request: childOf(tool.keys?.backend, "request") as string | undefined,
    tags: tagsOf(tool),
    summary: asText(tool.description?.value ?? tool.title?.value ?? "")
      .trim()
      .replace(/\n.*/s, ""),
  }));
  return {
    tools,
    diagnostics: toDiagnostics(
      source.findings.filter(({ severity }) => severity === "error"),
      sources,
    ),
  };
}
