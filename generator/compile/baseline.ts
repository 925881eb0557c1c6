import { mkdtempSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { exportContracts, formerFolder, resolveRevision } from "../breaking/git.js";
import { Cache } from "../cache/cache.js";
import { configFile } from "../config/config.js";
import { UsageError } from "../diagnostics/usage-error.js";
import { Sources } from "../load/sources.js";
import { openProject, type Project } from "./project.js";

/** Opens the released project, from a folder or a git revision. Its files can be read until `work` ends. */
export async function withBaseline<T>(
  current: Project,
  against: string,
  work: (baseline: Project) => T | Promise<T>,
): Promise<T> {
  const { root } = current.sources;
  // A file that has not changed is not parsed a second time.
  const known = new Cache(current.cache.current);
  const directory = resolve(root, against);
  const isFolder = against !== "" && statSync(directory, { throwIfNoEntry: false })?.isDirectory();
  const revision = resolveRevision(root, against);
  if (isFolder) {
    const sources = new Sources(directory);
    const isProject = sources.exists("contracts") || sources.exists(configFile(sources));
    if (isProject && "id" in revision) {
      throw new UsageError(
        `"${against}" is both a folder and a git revision. Write ./${against} or ${against}~0.`,
      );
    }
    if (isProject) return work(openProject({ root: directory }, known));
    if (!("id" in revision)) {
      throw new UsageError(
        `The folder ${against} has neither contracts/ nor toolc.yaml. Give --against a project's root.`,
      );
    }
  }
  if (!("id" in revision)) {
    const cause = revision.failure
      ? `git says: ${revision.failure}`
      : "In a shallow clone, fetch the revision first.";
    throw new UsageError(`--against "${against}" is neither a folder nor a git revision. ${cause}`);
  }

  const copy = mkdtempSync(join(tmpdir(), "toolc-baseline-"));
  try {
    // `main:services/shop` names the project's own tree, wherever it was then.
    const isProjectTree = /^[^:{]+(\{.*\})?[^:{]*:/.test(against);
    const texts = exportContracts(root, revision.id, isProjectTree, copy);
    const baseline = openProject({ root: copy }, known, texts);
    // A change that moves the project would otherwise be compared with nothing, and pass.
    const mayHaveMoved = !isProjectTree && baseline.findings.some(({ code }) => code === "no-contracts");
    const files = current.files.map(({ file }) => file);
    const folder = mayHaveMoved ? formerFolder(root, revision.id, files) : undefined;
    return await (folder === undefined
      ? work(baseline)
      : withBaseline(current, `${revision.id}:${folder}`, work));
  } finally {
    rmSync(copy, { recursive: true, force: true });
  }
}
