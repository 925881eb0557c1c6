import { existsSync, readdirSync, statSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { childOf } from "../../runtime/core/json.js";
import { type Config, loadConfig } from "../config/config.js";
import { hasErrors } from "../diagnostics/finding.js";
import { UsageError } from "../diagnostics/usage-error.js";
import { newestOf } from "../ir/contract.js";
import { loadContracts, loadProject, type Project } from "../ir/load-project.js";
import { CONFIG_FILES, discoverContracts } from "../load/discover.js";
import { Sources } from "../load/sources.js";
import { groupBy } from "../words/words.js";
import { BASELINE_FILES } from "./baseline.js";
import type { Target, ToolSet } from "./model.js";
import { Places } from "./places.js";
import { readTools } from "./tool.js";
import { listTarget } from "./tool-list.js";

/** What a path stands for: part of the project in `root`, contracts that are in no project, or a tool list. */
interface Request {
  kind: "project" | "contracts" | "list";
  root: string;
  path: string;
}

const CONTRACT_KEYS = ["purpose", "idempotency", "useWhen", "input"];
/** They may lie among contracts that are in no project. */
const OWN_FILES: string[] = [...CONFIG_FILES, ...BASELINE_FILES];

/** The sets that these paths stand for; with none, the project in `cwd`. */
export function openTargets(cwd: string, paths: readonly string[]): Target[] {
  const requests =
    paths.length > 0
      ? paths.flatMap((path) => requestsFor(cwd, path))
      : [{ kind: "project", root: cwd, path: cwd } as const];
  const groups = groupBy(requests, ({ kind, root, path }) => `${kind} ${kind === "list" ? path : root}`);
  const targets: Target[] = [];
  for (const group of groups.values()) {
    const { kind, root } = group[0] as Request;
    const sources = new Sources(root);
    const names = group.map(({ path }) => sources.nameOf(path));
    targets.push(openTarget(sources, kind, names));
  }
  return targets;
}

/** `paths` are from the root of `sources`. */
export function openTarget(sources: Sources, kind: Request["kind"], paths: string[]): Target {
  const { config, findings } = loadConfig(sources);
  if (kind === "list" && !hasErrors(findings))
    return listTarget(sources, config, findings, paths[0] as string);
  const project = hasErrors(findings)
    ? { tools: [], files: [], findings: [] }
    : load(sources, config, kind, paths);
  const target = projectTarget({ ...project, sources, config }, paths);
  return {
    ...target,
    source: kind === "contracts" ? "." : target.source,
    findings: [...findings, ...target.findings],
  };
}

/** Older versions can no longer change, so one is linted only where it is named without the newest. */
export function projectTarget(project: Project & Pick<ToolSet, "sources" | "config">, paths = [""]): Target {
  const { sources, config } = project;
  const isNamed = (file: string): boolean =>
    paths.some((path) => path === "" || `${file}/`.startsWith(`${path}/`));
  const chosen = project.tools.map(
    (tool) => tool.versions.findLast(({ file }) => isNamed(file)) ?? newestOf(tool),
  );
  const passedOver = new Set(project.tools.flatMap(({ versions }) => versions.map(({ file }) => file)));
  for (const { file } of chosen) passedOver.delete(file);
  const selects = (file: string): boolean => isNamed(file) && !passedOver.has(file);
  const tools = readTools(
    chosen.map((contract) => ({ contract, places: new Places(sources, sources.open(contract.file)) })),
  );
  const newest = new Map(project.tools.map((tool) => [tool.name, newestOf(tool).file]));
  return {
    set: { sources, config, tools, names: new Set(project.files.map(({ name }) => name)) },
    source: config.contracts,
    // An error anywhere may be why a tool that was asked about is missing.
    findings: project.findings.filter(({ severity, at }) => severity === "error" || selects(at.file)),
    asked: new Set(tools.filter(({ contract }) => selects(contract.file))),
    selects,
    covers: (subject) => isNamed(newest.get(subject) ?? config.contracts),
    locate: (at) => at,
  };
}

function load(sources: Sources, config: Config, kind: Request["kind"], paths: string[]): Project {
  if (kind === "project") return loadProject(sources, config);
  const found = paths.map((path) => discoverContracts(sources, path || "."));
  const all = (list: "files" | "unread"): string[] =>
    [...new Set(found.flatMap((one) => one[list].map((file) => sources.nameOf(file))))].filter(
      (file) => !OWN_FILES.includes(basename(file)),
    );
  const findings = found.flatMap((one) => one.findings);
  return loadContracts(sources, { files: all("files"), unread: all("unread"), findings });
}

function requestsFor(cwd: string, given: string): Request[] {
  const path = resolve(cwd, given);
  if (!existsSync(path)) throw new UsageError(`There is no file or folder ${given}.`);
  const isFolder = statSync(path).isDirectory();
  const here = new Sources(cwd);
  const list = (file: string): Request => ({ kind: "list", root: cwd, path: file });
  const project = projectAround(path, isFolder);
  if (project && (isFolder || /\.ya?ml$/i.test(path))) {
    if (isFolder || !isToolList(here, path)) return [{ kind: "project", root: project, path }];
  }
  const root = here.isOutside(here.nameOf(path)) ? dirname(path) : cwd;
  if (!isFolder) return [isContract(here, path) ? { kind: "contracts", root, path } : list(path)];
  const outer = new Sources(dirname(path));
  if (discoverContracts(outer, basename(path)).files.some((file) => isContract(outer, file)))
    return [{ kind: "contracts", root, path }];
  const lists = readdirSync(path)
    .sort()
    .map((name) => join(path, name))
    .filter((file) => /\.(json|ya?ml)$/i.test(file) && isToolList(here, file));
  if (lists.length === 0) throw new UsageError(`There are no contracts or tool lists in ${given}.`);
  return lists.map(list);
}

/** The nearest project whose folder of contracts holds this path, or lies inside it. */
function projectAround(path: string, isFolder: boolean): string | undefined {
  for (let root = isFolder ? path : dirname(path); ; root = dirname(root)) {
    const sources = new Sources(root);
    const {
      config: { contracts },
      findings,
    } = loadConfig(sources);
    const name = `${sources.nameOf(path)}/`;
    const overlaps = name === "/" || name.startsWith(`${contracts}/`) || `${contracts}/`.startsWith(name);
    // Sound settings with no contracts beside them are there for tool lists.
    if (overlaps && (sources.exists(contracts) || hasErrors(findings))) return root;
    if (root === dirname(root)) return undefined;
  }
}

function isContract(sources: Sources, path: string): boolean {
  if (!/\.ya?ml$/i.test(path)) return false;
  const { value } = sources.open(sources.nameOf(path)).parsed;
  return CONTRACT_KEYS.some((key) => childOf(value, key) !== undefined);
}

function isToolList(sources: Sources, path: string): boolean {
  const { text } = sources.open(sources.nameOf(path));
  return (
    /\b(?:inputSchema|input_schema|parameters(?:JsonSchema)?)["']?\s*:/.test(text) &&
    !isContract(sources, path)
  );
}
