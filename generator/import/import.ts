import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { configFile, loadConfig } from "../config/config.js";
import type { Diagnostic } from "../diagnostics/diagnostic.js";
import { hasErrors } from "../diagnostics/finding.js";
import { toDiagnostics } from "../diagnostics/locate.js";
import { UsageError } from "../diagnostics/usage-error.js";
import { createFile } from "../init/create-file.js";
import { Sources } from "../load/sources.js";
import { withBackends } from "./add-backends.js";
import { readDestination } from "./destination.js";
import type { ClassOptions } from "./idempotency.js";
import { planImport } from "./plan-import.js";
import { readSource } from "./read-source.js";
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
  diagnostics: Diagnostic[];
}

/** Writes a first version of a contract for each tool that can have one, and its backend. Never replaces a file. */
export async function importTools(options: ImportOptions): Promise<ImportResult> {
  const { out, root = ".", writes } = options;
  if (writes !== undefined && writes !== "repeatable")
    throw new UsageError(`\`writes\` takes only "repeatable", but is ${JSON.stringify(writes)}.`);
  const sources = new Sources(root);
  const { config, findings } = loadConfig(sources);
  if (hasErrors(findings))
    return { written: [], unchanged: 0, diagnostics: toDiagnostics(findings, sources) };
  const folder = sources.nameOf(out ?? config.contracts);
  const source = await readSource(options, { sources, config, folder });
  const plan = planImport(sources, source, await readDestination(sources, folder), config, options);
  const diagnostics = toDiagnostics([...findings, ...plan.findings], sources);
  const further = [...(source.files?.(plan.contracts) ?? [])].filter(([path]) => !sources.exists(path));
  for (const [path, text] of [...further, ...plan.files]) createFile(join(sources.root, path), text);
  const used = new Set(plan.contracts.map(({ policy }) => policy.backend?.name));
  const added = Object.entries(source.backends ?? {}).filter(
    ([name]) => used.has(name) && !Object.hasOwn(config.backends, name),
  );
  if (added.length > 0) {
    const file = configFile(sources);
    const text = sources.exists(file) ? sources.open(file).text : "";
    writeFileSync(join(sources.root, file), withBackends(text, Object.fromEntries(added)));
  }
  return { written: plan.contracts.map(({ file }) => file), unchanged: plan.unchanged, diagnostics };
}
