import { join } from "node:path";
import { loadConfig } from "../config/config.js";
import type { Diagnostic } from "../diagnostics/diagnostic.js";
import { hasErrors } from "../diagnostics/finding.js";
import { toDiagnostics } from "../diagnostics/locate.js";
import { UsageError } from "../diagnostics/usage-error.js";
import { createFile } from "../init/create-file.js";
import { Sources } from "../load/sources.js";
import { readDestination } from "./destination.js";
import type { ClassOptions } from "./idempotency.js";
import { planImport } from "./plan-import.js";

export interface ImportOptions extends ClassOptions {
  /** The tool list, as JSON or YAML. Like `out`, absolute or relative to `root`. */
  file: string;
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

/** Writes a first version of a contract for each tool of a list that can have one. Never replaces a file. */
export async function importTools({ file, out, root = ".", writes }: ImportOptions): Promise<ImportResult> {
  if (writes !== undefined && writes !== "repeatable")
    throw new UsageError(`\`writes\` takes only "repeatable", but is ${JSON.stringify(writes)}.`);
  const sources = new Sources(root);
  const list = sources.nameOf(file);
  if (list === "" || !sources.exists(list)) throw new UsageError(`There is no file ${file}.`);
  const { config, findings } = loadConfig(sources);
  if (hasErrors(findings))
    return { written: [], unchanged: 0, diagnostics: toDiagnostics(findings, sources) };
  const destination = await readDestination(sources, sources.nameOf(out ?? config.contracts));
  const plan = planImport(sources, list, destination, config, { writes });
  for (const [path, text] of plan.files) createFile(join(sources.root, path), text);
  const diagnostics = toDiagnostics([...findings, ...plan.findings], sources);
  return { written: [...plan.files.keys()], unchanged: plan.unchanged, diagnostics };
}
