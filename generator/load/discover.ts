import { type Dirent, existsSync, readdirSync, realpathSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Finding } from "../diagnostics/diagnostic.js";
import { error, placeIn, warning } from "../diagnostics/finding.js";
import { compareText } from "../diagnostics/locate.js";
import { Sources, unreadable } from "./sources.js";

/** The names of the settings file. The first is the one that toolc writes. */
export const CONFIG_FILES = ["toolc.yaml", "toolc.yml"] as const;

const YAML_FILE = /\.ya?ml$/i;
const LIKE_A_CONTRACT = /(\/v\d+(\.txt)?|\.ya?ml\.txt|\.json[c5]?)$/i;
/** These belong to the folder, not to its tools. */
const OTHER_SETTINGS = /\/(package(-lock)?|[jt]sconfig(\..+)?|deno|biome)\.jsonc?$/i;
/** Shared schemas, hidden files and what editors leave behind. */
const PASSED_OVER = /^[_.#~]|^node_modules$/;

export interface Discovered {
  files: string[];
  /** Not YAML, but perhaps meant as contracts. */
  unread: string[];
  findings: Finding[];
}

/** The contract files in a folder and below it. A file that links make reachable twice is listed once. */
export function discoverContracts(sources: Sources, folder: string): Discovered {
  const files = new Set<string>();
  const unread: string[] = [];
  const findings: Finding[] = [];
  const seen = new Set<string>();
  const links: string[] = [];

  function visit(path: string, real: string, kind: Pick<Dirent, "isDirectory">): void {
    if (seen.has(real)) return;
    seen.add(real);
    if (!kind.isDirectory()) {
      if (YAML_FILE.test(path)) files.add(path);
      else if (LIKE_A_CONTRACT.test(path) && !OTHER_SETTINGS.test(path)) unread.push(path);
      return;
    }
    try {
      for (const entry of readdirSync(real, { withFileTypes: true }).sort((a, b) =>
        compareText(a.name, b.name),
      )) {
        if (PASSED_OVER.test(entry.name)) continue;
        if (entry.isSymbolicLink()) links.push(`${path}/${entry.name}`);
        else visit(`${path}/${entry.name}`, join(real, entry.name), entry);
      }
    } catch (thrown) {
      findings.push(unreadable(path, thrown));
    }
  }

  // Links come last, so that a file is known by its own name where it has one.
  links.push(folder);
  for (const path of links) {
    try {
      const real = realpathSync.native(join(sources.root, path));
      const stats = statSync(real);
      if (!stats.isDirectory() && !YAML_FILE.test(path)) continue;
      if (sources.isOutside(path)) {
        const remedy = "Move what it points to into the project.";
        findings.push(
          error("outside-project", placeIn(folder), `The link ${path} leads out of the project.`, remedy),
        );
      } else if (!isAbove(sources, real, folder)) visit(path, real, stats);
    } catch (thrown) {
      if (YAML_FILE.test(path)) findings.push(unreadable(path, thrown));
    }
  }

  for (const file of sources.overlay.keys()) {
    const steps = file.startsWith(`${folder}/`) ? file.slice(folder.length + 1).split("/") : undefined;
    if (steps && YAML_FILE.test(file) && !steps.some((step) => PASSED_OVER.test(step))) files.add(file);
  }
  return { files: [...files].sort(), unread, findings };
}

/** Names each of these files that no `$ref` uses either. */
export function reportUnread(unread: readonly string[], referenced: readonly string[]): Finding[] {
  const used = new Set(referenced);
  const remedy =
    "If it is one, end its name in .yaml: JSON is valid YAML. If it is a list of tools, run `toolc import` on it. Otherwise start its name with _.";
  return unread
    .filter((file) => !used.has(file))
    .map((file) => warning("file-not-read", placeIn(file), "This is not read as a contract.", remedy));
}

/** The nearest folder above that is a project's root, unless this one has settings of its own. */
export function projectAbove({ root }: Sources): string | undefined {
  const hasSettings = (folder: string): boolean =>
    CONFIG_FILES.some((file) => existsSync(join(folder, file)));
  if (hasSettings(root)) return undefined;
  for (
    let [below, folder] = [root, dirname(root)];
    folder !== below;
    [below, folder] = [folder, dirname(folder)]
  ) {
    if (hasSettings(folder) || discoverContracts(new Sources(folder), "contracts").files.length > 0)
      return folder;
  }
  return undefined;
}

/** A link back up the tree is a loop, and would take in every other YAML file of the project. */
function isAbove(sources: Sources, real: string, folder: string): boolean {
  return realpathSync.native(join(sources.root, folder)).startsWith(join(real, "/"));
}
