import { readFileSync, renameSync } from "node:fs";
import { join, posix } from "node:path";
import { differencesBetween } from "../breaking/differences.js";
import { compile } from "../compile/compile.js";
import { targetsOf } from "../compile/lower.js";
import { openProject, type Project, type ProjectOptions } from "../compile/project.js";
import { readConventions } from "../config/conventions.js";
import type { Diagnostic } from "../diagnostics/diagnostic.js";
import { hasErrors } from "../diagnostics/finding.js";
import { toDiagnostics } from "../diagnostics/locate.js";
import { UsageError, unknownName } from "../diagnostics/usage-error.js";
import { checkNames } from "../emit/names.js";
import type { ToolSummary } from "../emit/summary.js";
import { namesInOrder, newestOf, type ToolContracts } from "../ir/contract.js";
import { fingerprintOf } from "../ir/recall-contracts.js";
import { checkToolSet } from "../lower/check-set.js";
import { applyChanges } from "../write/apply.js";
import { readSourceFiles } from "../write/read-folder.js";
import { followMoves, renameInContracts } from "./edit-contracts.js";
import { type Move, movedPath, planMoves } from "./moves.js";

export interface RenameOptions extends ProjectOptions {
  tool: string;
  /** Its new name. */
  to: string;
}

export interface RenameResult {
  /** False where the contracts have errors. Nothing has been written then. */
  ok: boolean;
  /** Those errors, or else a warning for each place where the old name was left. */
  diagnostics: Diagnostic[];
  moved: Move[];
  /** The files whose text has changed, by their new paths. */
  changed: string[];
}

const BOM = "\ufeff";
const CODE_FILE = /\.[cm]?[jt]sx?$/i;
const BUILD_OUTPUT = ["dist", "build", "out", "coverage"];

/** Gives a tool a new name in its contracts, in the others' and in the application's code. All files or none. */
export async function rename(options: RenameOptions): Promise<RenameResult> {
  const project = openProject(options);
  const { sources, config, cache } = project;
  const { root } = sources;
  const { tool: old, to: name } = options;
  const errors = project.findings.filter(({ severity }) => severity === "error");
  // A file that cannot be read may name the tool.
  if (errors.length > 0)
    return { ok: false, diagnostics: toDiagnostics(errors, sources), moved: [], changed: [] };
  const tool = findTool(project, old, name);

  const contracts = renameInContracts(project, tool, name);
  const trial = openProject(options, cache, contracts);
  const renamed = checkTrial(project, trial, old, name);
  const moved = planMoves(project, tool, name);

  // Loaded late, as parsing TypeScript is slow to start.
  const { parseCode, renameInCode } = await import("./edit-code.js");
  const { leftInCode, leftInContracts, leftUnedited } = await import("./leftovers.js");
  const renaming = { old: summaryOf(project, tool), now: summaryOf(trial, renamed), config };
  const code = readCode(project);
  const parsed = parseCode(code, renaming);
  const { edited, undone } = renameInCode(parsed, renaming);
  const changed = await write(root, new Map([...followMoves(project, contracts, moved), ...edited]), moved);

  const result = openProject(options, cache);
  const left = [
    ...leftUnedited(parsed, undone, name),
    ...leftInCode(parseCode(new Map([...code, ...edited]), renaming), old, name),
    ...leftInContracts(result, old, name),
  ];
  return { ok: true, diagnostics: toDiagnostics(left, result.sources), moved, changed };
}

function findTool({ tools }: Project, old: string, name: string): ToolContracts {
  const ownerOf = (wanted: string): ToolContracts | undefined =>
    tools.find((tool) => namesInOrder(newestOf(tool)).includes(wanted));
  const [tool, owner] = [ownerOf(old), ownerOf(name)];
  if (!tool)
    throw unknownName(
      "tool",
      old,
      tools.map((one) => one.name),
    );
  if (tool.name !== old) throw new UsageError(`${old} has been renamed already. It is now ${tool.name}.`);
  if (name === old) throw new UsageError(`${old} has that name already.`);
  if (owner && owner !== tool) {
    const whose = owner.name === name ? "another tool's name" : `a former name of ${owner.name}`;
    throw new UsageError(`${name} is ${whose} (${newestOf(owner).file}). Choose another.`);
  }
  return tool;
}

/** Throws unless the edited contracts compile, and say what they did but for the name. Returns the renamed tool. */
function checkTrial(project: Project, trial: Project, old: string, name: string): ToolContracts {
  const dialects = [...targetsOf(trial, trial.config.providers).dialects.values()];
  const findings = [...trial.findings, ...checkNames(trial.tools), ...checkToolSet(trial.tools, dialects)];
  const renamed = trial.tools.find((tool) => tool.name === name);
  if (hasErrors(findings) || !renamed) {
    const errors = findings.filter(({ severity }) => severity === "error");
    // The contracts that mention a bad name fail with it, and say less.
    const cause = (errors.find(({ at }) => at.pointer === "/name") ?? errors[0])?.message ?? "";
    throw new UsageError(`${old} cannot be called ${JSON.stringify(name)}, so nothing was written. ${cause}`);
  }
  const currentName = (tool: string): string => (tool === old ? name : tool);
  const edited = new Map(trial.files.map(({ file, contract }) => [file, contract]));
  for (const before of project.tools.flatMap(({ versions }) => versions)) {
    const after = edited.get(before.file);
    if (!after || fingerprintOf(before) === fingerprintOf(after)) continue;
    const expected = { ...before, name: after.name, formerly: after.formerly };
    const side = differencesBetween(expected, after, { currentName }).find(
      ({ weight }) => weight !== "wording",
    );
    if (side)
      throw new UsageError(
        `Nothing was written, since ${before.file} would change in another way too. ${side.text} If it shares that value through an alias, write it out.`,
      );
  }
  return renamed;
}

function summaryOf(project: Project, tool: ToolContracts): ToolSummary {
  const conventions = readConventions(project.sources, project.config);
  return compile({ ...project, tools: [tool] }, conventions, () => {}).tools[0] as ToolSummary;
}

function readCode({ sources, config }: Project): Map<string, string> {
  const kept = [config.executors, config.sandboxes].map((folder) => String(folder).split("/")[0]);
  const leftOut = [config.generated, ...BUILD_OUTPUT.filter((folder) => !kept.includes(folder))];
  const paths = leftOut.map((folder) => join(sources.root, folder));
  return new Map(
    [...readSourceFiles(sources.root, paths, CODE_FILE)].filter(([path]) => !sources.isOutside(path)),
  );
}

/** `texts` are by the paths from before the moves. Returns the paths of the files that changed. */
async function write(root: string, texts: Map<string, string>, moves: readonly Move[]): Promise<string[]> {
  const changes = [...texts].flatMap(([file, text]) => {
    const before = readFileSync(join(root, file), "utf8");
    const after = before.startsWith(BOM) && !text.startsWith(BOM) ? BOM + text : text;
    const { dir: folder, base: path } = posix.parse(movedPath(file, moves));
    return before === after ? [] : { folder, path, before, after };
  });
  const done: Move[] = [];
  try {
    for (const move of moves) {
      renameSync(join(root, move.from), join(root, move.to));
      done.push(move);
    }
    await applyChanges(root, changes);
  } catch (error) {
    for (const { from, to } of done.reverse()) renameSync(join(root, to), join(root, from));
    throw error;
  }
  return changes.map(({ folder, path }) => posix.join(folder, path)).sort();
}
