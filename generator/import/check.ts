import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { getOwn } from "../../runtime/core/json.js";
import { listOf } from "../../runtime/values/describe.js";
import { openProject, type Project } from "../compile/project.js";
import { isHttp, serverOf } from "../config/backends.js";
import type { Diagnostic, Finding } from "../diagnostics/diagnostic.js";
import { error, hasErrors, placeIn, warning } from "../diagnostics/finding.js";
import { toDiagnostics } from "../diagnostics/locate.js";
import { count } from "../diagnostics/print.js";
import { UsageError } from "../diagnostics/usage-error.js";
import { type Contract, newestOf } from "../ir/contract.js";
import { planImport } from "./plan-import.js";
import { readSource } from "./read-source.js";
import {
  earlierBackends,
  type Imprint,
  imprintOf,
  keyOf,
  listedKeyOf,
  type Origin,
  offeredKeys,
  printRecord,
  type RecordedSource,
  readRecord,
  recordFile,
} from "./record.js";
import type { SourceContext } from "./source.js";
import { checkSourceChanges } from "./source-changes.js";

const MAX_NAMED = 10;

export interface CheckImportsOptions {
  /** Only the source with this file, or this backend. Default: every source. */
  file?: string | undefined;
  backend?: string | undefined;
  /** Record the changes that are only warnings as seen, so that they are not reported again. */
  accept?: boolean | undefined;
  /** The project's root. Default: the current folder. */
  root?: string;
}

export interface CheckImportsResult {
  /** False where any diagnostic is an error. */
  ok: boolean;
  diagnostics: Diagnostic[];
  /** The tools that were compared with their source. */
  tools: string[];
}

/** Reads each source again, and reports what it has changed since its tools were imported. */
export async function checkImports(options: CheckImportsOptions = {}): Promise<CheckImportsResult> {
  const project = openProject(options);
  const { sources, config } = project;
  const { record, findings } = readRecord(sources, config.contracts);
  findings.push(...project.findings.filter(({ severity }) => severity === "error"));
  const tools: string[] = [];
  const seen = new Map<RecordedSource, RecordedSource>();
  for (const entry of hasErrors(findings) ? [] : selectSources(record, project, options)) {
    const checked = await checkSource(
      { ...entry.from, file: options.file ?? entry.from.file },
      entry,
      project,
      earlierBackends(record),
    );
    for (const finding of checked.findings) findings.push(finding);
    tools.push(...checked.tools);
    seen.set(entry, checked.seen);
  }
  if (options.accept && seen.size > 0)
    writeFileSync(
      join(sources.root, recordFile(config.contracts)),
      printRecord(record.map((entry) => seen.get(entry) ?? entry)),
    );
  return { ok: !hasErrors(findings), diagnostics: toDiagnostics(findings, sources), tools };
}

/** A file that was not imported stands in for the only one that was, as a newer download does. */
function selectSources(
  record: RecordedSource[],
  { sources, config }: Project,
  { file, backend }: CheckImportsOptions,
): RecordedSource[] {
  if (record.length === 0)
    throw new UsageError(`Nothing has been imported here: there is no ${recordFile(config.contracts)}.`);
  const ofBackend = record.filter(({ from }) => backend === undefined || from.backend === backend);
  if (ofBackend.length === 0) throw new UsageError(`Nothing has been imported for the backend ${backend}.`);
  if (file === undefined) return ofBackend;
  const named = ofBackend.filter(({ from }) => from.file === sources.nameOf(file));
  if (named.length > 0) return named;
  if (new Set(ofBackend.map(({ from }) => from.file ?? from.backend)).size > 1)
    throw new UsageError(`${file} was not imported. With --backend, name the source that it replaces.`);
  return ofBackend;
}

/** `seen` is the entry with every change taken in, but for those of a tool that has an error. */
async function checkSource(
  from: Origin,
  entry: RecordedSource,
  { sources, config, tools }: Project,
  earlier: SourceContext["earlier"],
): Promise<{ findings: Finding[]; tools: string[]; seen: RecordedSource }> {
  const { imported, others } = entry;
  const folder = config.contracts;
  const { source } = await readSource(from, { sources, config, folder, earlier });
  if (source.tools.length === 0 && hasErrors(source.findings))
    return { findings: source.findings, tools: [], seen: entry };
  const wanted = source.tools.filter((tool) => Object.hasOwn(imported, listedKeyOf(tool)));
  const nowhere = { folder, defined: new Map(), tools: [], taken: new Set<string>() };
  const plan = planImport(sources, { ...source, tools: wanted, findings: [] }, nowhere, config, from);
  const theirs = new Map(plan.loaded.map((contract) => [keyOf(contract), contract]));
  const find = finderOf(
    tools.map(newestOf).filter(({ policy }) => !policy.backend || policy.backend.name === from.backend),
  );
  const offered = new Set(offeredKeys(source.tools, from));
  const findings = plan.findings.filter(({ severity }) => severity === "error");
  const imprints = new Map(Object.entries(imported));
  const compared: string[] = [];
  const servers = new Set<string>();
  const moved = new Map<string, Contract>();
  for (const [key, imprint] of Object.entries(imported)) {
    const [ours, current] = [find(key, imprint), theirs.get(key)];
    if (!ours) continue;
    compared.push(ours.name);
    if (!offered.has(key)) findings.push(removed(ours));
    if (!current) continue;
    const settings = getOwn(source.backends ?? {}, current.policy.backend?.name ?? "");
    if (settings && isHttp(settings)) {
      servers.add(serverOf(settings));
      if (current.policy.backend?.name !== from.backend) moved.set(settings.url, ours);
    }
    const changes = checkSourceChanges(ours, current, imprint);
    findings.push(...changes);
    if (!hasErrors(changes)) imprints.set(key, imprintOf(current));
  }
  for (const [url, example] of moved) findings.push(movedServer(example, url));
  const known = new Set([...others, ...Object.keys(imported)]);
  const added = [...offered].filter((key) => !known.has(key));
  if (added.length > 0) {
    const names = listOf(added.length > MAX_NAMED ? [...added.slice(0, MAX_NAMED), "more"] : added, "and");
    const message = `${from.file ?? from.backend} has ${count(added.length, "new tool")}: ${names}.`;
    findings.push(
      warning(
        "source-changed",
        placeIn(recordFile(folder)),
        message,
        "Import those that you want, with --only, and pass over the rest with --accept.",
      ),
    );
  }
  const seen = {
    ...entry,
    // Where the whole backend has moved, only the user can tell whether its own settings still hold.
    server: servers.size === 1 ? [...servers][0] : entry.server,
    imported: Object.fromEntries(imprints),
    others: [...offered].filter((key) => !imprints.has(key)),
  };
  return { findings, tools: compared, seen };
}

/** Finds the contract of a recorded tool, unless it has been deleted. */
function finderOf(contracts: readonly Contract[]): (key: string, imprint: Imprint) => Contract | undefined {
  // The record holds the source's name for a tool, which a rename here does not change.
  const byKey = new Map([
    ...contracts.flatMap((contract) => (contract.formerly ?? []).map((name) => [name, contract] as const)),
    ...contracts.map((contract) => [keyOf(contract), contract] as const),
  ]);
  const byRequest = new Map(contracts.map((contract) => [contract.policy.backend?.request, contract]));
  return (key, { request }) => byKey.get(key) ?? (request === undefined ? undefined : byRequest.get(request));
}

function movedServer({ name, file }: Contract, url: string): Finding {
  const message = `The source has another server or other credentials for ${name}, and perhaps for more tools. Its address is ${url}.`;
  const remedy =
    "Make the backend in toolc.yaml agree. If its settings are your own and still hold, give --accept.";
  return error("source-changed", placeIn(file, "backend", "name"), message, remedy);
}

function removed({ name, file }: Contract): Finding {
  const message = `The source no longer has ${name}, so its calls will fail.`;
  return error(
    "tool-removed",
    placeIn(file, "name"),
    message,
    "Retire the tool, or point its `backend` at what has replaced it.",
  );
}
