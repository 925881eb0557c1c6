import { resolve } from "node:path";
import type { Cache } from "../cache/cache.js";
import { readCache } from "../cache/cache-file.js";
import { type Config, loadConfig } from "../config/config.js";
import type { Finding } from "../diagnostics/diagnostic.js";
import { hasErrors } from "../diagnostics/finding.js";
import type { ToolContracts } from "../ir/contract.js";
import { loadProject } from "../ir/load-project.js";
import type { ContractFile } from "../ir/read-contract.js";
import { Sources } from "../load/sources.js";

export interface ProjectOptions {
  /** The folder that holds `contracts/` or `toolc.yaml`. Default: the current one. */
  root?: string;
}

export interface Project {
  sources: Sources;
  config: Config;
  /** Any command may draw on it; only a `generate` that succeeds writes it. */
  cache: Cache;
  /** Only the sound ones. */
  tools: ToolContracts[];
  /** Every contract file, sound or not. */
  files: readonly ContractFile[];
  findings: Finding[];
}

export function openProject(
  { root = "." }: ProjectOptions,
  cache = readCache(resolve(root)),
  overlay?: ReadonlyMap<string, string>,
): Project {
  return readProject(new Sources(resolve(root), overlay), cache);
}

export function readProject(sources: Sources, cache: Cache): Project {
  const { config, findings } = loadConfig(sources);
  if (hasErrors(findings)) return { sources, config, cache, tools: [], files: [], findings };
  const loaded = loadProject(sources, config, cache);
  return { sources, config, cache, ...loaded, findings: [...findings, ...loaded.findings] };
}
