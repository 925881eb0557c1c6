import { lstatSync, readFileSync } from "node:fs";
import { join, posix } from "node:path";
import type { Change } from "../../runtime/core/contract.js";
import { checkChanges } from "../breaking/check-changes.js";
import { haveSameSchemas } from "../compare/same.js";
import { withBaseline } from "../compile/baseline.js";
import { openProject, type Project, type ProjectOptions } from "../compile/project.js";
import type { Diagnostic } from "../diagnostics/diagnostic.js";
import { toDiagnostics } from "../diagnostics/locate.js";
import { UsageError, unknownName } from "../diagnostics/usage-error.js";
import { type Contract, newestOf, type ToolContracts } from "../ir/contract.js";
import { Sources } from "../load/sources.js";
import { applyChanges } from "../write/apply.js";
import type { FileChange } from "../write/change.js";
import { addedSteps } from "./added-steps.js";
import { proposeChanges } from "./propose.js";
import { contractWith, referenceFrom, restore, restoreShared, targetOf } from "./restore.js";
import { ContractText } from "./yaml-text.js";

export interface BumpOptions extends ProjectOptions {
  tool: string;
  /** What was released: a git revision or a project's root. An edit made since then moves into the new version. */
  against?: string;
}

export interface BumpResult {
  /** Why nothing was written or, beside `created`, what the new version's steps still lack. */
  diagnostics: Diagnostic[];
  created?: { file: string; version: number };
  /** The released contracts that were put back, and any copies of the shared schemas that they used. */
  restored: string[];
  /** The steps that were guessed, and written into the new version. */
  proposed: Change[];
}

interface Plan {
  version: number;
  /** Whether the edited file's step of this index belongs to the new version. */
  keep(index: number): boolean;
  restored: Map<string, string>;
  /** Present where an edit is moved. */
  released?: Contract;
}

const BOM = "\ufeff";

/** Starts a tool's next version as a copy of its newest. */
export async function bump(options: BumpOptions): Promise<BumpResult> {
  const project = openProject(options);
  const { tool: name, against } = options;
  const tool = project.tools.find((one) => one.name === name);
  if (!tool) {
    const names = [...new Set(project.files.map((file) => file.name))];
    const errors = project.findings.filter(({ severity }) => severity === "error");
    if (errors.length === 0) throw unknownName("tool", name, names);
    return { diagnostics: toDiagnostics(errors, project.sources), restored: [], proposed: [] };
  }
  if (against === undefined) return carryOut(copyOf(newestOf(tool)), tool, project);
  const plan = await withBaseline(project, against, (baseline) => planMove(tool, project, baseline, against));
  if ("version" in plan) return carryOut(plan, tool, project);
  await write(plan.restored, tool, project);
  return { diagnostics: [], restored: [...plan.restored.keys()], proposed: [] };
}

function copyOf({ version }: Contract): Plan {
  return { version: version + 1, keep: () => false, restored: new Map() };
}

/** Where the next version has been started already, the released ones are only freed of a shared schema's edit. */
function planMove(
  tool: ToolContracts,
  project: Project,
  baseline: Project,
  against: string,
): Plan | Pick<Plan, "restored"> {
  const edited = newestOf(tool);
  const found = baseline.tools.find(({ name }) => name === tool.name);
  const former = !found && baseline.tools.find(({ name }) => edited.formerly?.includes(name));
  if (former) {
    throw new UsageError(
      `In "${against}", ${tool.name} is called ${former.name}, and its released text would undo the rename. ` +
        `Run \`toolc bump ${tool.name}\` without --against, and undo the edit in ${edited.file}.`,
    );
  }
  if (!found) {
    throw new UsageError(
      `"${against}" has no ${tool.name} that compiles. What was never released can be edited in place.`,
    );
  }
  const released = newestOf(found);
  const isKept = tool.versions.some(({ version }) => version === released.version);
  const wasRenumbered = !isKept && edited.version === released.version + 1;
  if (edited.version !== released.version && !wasRenumbered) {
    const restored = new Map(
      edited.version > released.version ? restoreShared(found.versions, tool, baseline, project) : [],
    );
    if (restored.size > 0) return { restored };
    throw new UsageError(
      `The newest version of ${tool.name} is ${edited.version} here, and ${released.version} in "${against}". ` +
        "A version that was never released can be edited in place: make the edit there, and undo it in those released.",
    );
  }
  const wording = ({ file, input, output, ...rest }: Contract): string => JSON.stringify(rest);
  const older = restoreShared(found.versions.slice(0, -1), tool, baseline, project);
  if (haveSameSchemas(released, edited) && wording(released) === wording(edited)) {
    const stray = tool.versions.find((one) => {
      const before = found.versions.find(({ version }) => version === one.version);
      return before && !haveSameSchemas(before, one) && !older.some(([file]) => file === one.file);
    });
    if (!stray) return { ...copyOf(edited), restored: new Map(older) };
    throw new UsageError(
      `The edit is in ${stray.file}, and only one to the newest version can be moved. ` +
        `Undo it, and make it in ${edited.file}.`,
    );
  }

  return {
    version: released.version + 1,
    keep: addedSteps(released.changes, edited.changes),
    restored: new Map([...restore(released, baseline, project, edited.file), ...older]),
    released,
  };
}

async function carryOut(
  { version, keep, restored, released }: Plan,
  tool: ToolContracts,
  project: Project,
): Promise<BumpResult> {
  const { root } = project.sources;
  const edited = newestOf(tool);
  const file = nextFile(edited.file, version);
  const draft = (steps: Change[]): Map<string, string> => {
    const text = new ContractText(project.sources.open(edited.file).text)
      .setVersion(version)
      .redirect((written) =>
        targetOf(edited.file, written) === edited.file ? referenceFrom(file, file) : written,
      )
      .setChanges(
        keep,
        steps.map((change) => ({ step: writtenForm(change), comment: "Proposed: check it." })),
      );
    // The edit is safe in its new file before the old one is replaced.
    return new Map([[file, String(text)], ...restored]);
  };
  const read = (texts: Map<string, string>): Contract => {
    const contract = contractWith(project, texts, file);
    if (contract?.version === version && haveSameSchemas(contract, edited)) return contract;
    throw new UsageError(
      `A copy of ${edited.file} would not mean the same, so nothing was written. Make ${file} by hand.`,
    );
  };

  const proposed = released ? proposeChanges(released, read(draft([]))) : [];
  const texts = draft(proposed);
  const findings = checkChanges({ name: edited.name, versions: [released ?? edited, read(texts)] });
  await write(texts, tool, project, file);
  return {
    diagnostics: toDiagnostics(findings, new Sources(root)),
    created: { file, version },
    restored: [...restored.keys()],
    proposed,
  };
}

/** Replaces no file but the tool's own, and none of those with the one that is `created`. */
async function write(
  texts: Map<string, string>,
  tool: ToolContracts,
  { sources: { root } }: Project,
  created?: string,
): Promise<void> {
  const own = new Map(tool.versions.map((one) => [one.file, readFileSync(join(root, one.file), "utf8")]));
  const changes = [...texts].map(([path, text]): FileChange => {
    const before = own.get(path);
    const isOwn = before !== undefined && path !== created;
    if (!isOwn && lstatSync(join(root, path), { throwIfNoEntry: false }))
      throw new UsageError(`${path} is in the way, so nothing was written. Move or delete it.`);
    const after = (before ?? own.get(newestOf(tool).file))?.startsWith(BOM) ? BOM + text : text;
    return { folder: posix.dirname(path), path: posix.basename(path), before, after };
  });
  await applyChanges(root, changes);
}

/** Beside the old file, so that its relative references stay right. */
function nextFile(file: string, version: number): string {
  const { dir, name, ext } = posix.parse(file);
  const numbered = new RegExp(`(?<=(^|[._-])v)0*${version - 1}$`, "i");
  const next = numbered.test(name)
    ? name.replace(numbered, (digits) => String(version).padStart(digits.length, "0"))
    : `${name}.v${version}`;
  return posix.join(dir, next + ext);
}

/** A step as a contract writes it. */
function writtenForm(change: Change): object {
  const side = change.in === "output" ? { in: "output" } : {};
  if (change.step === "rename") return { rename: { from: change.from, to: change.to }, ...side };
  const { field } = change;
  if (change.step === "set") return { set: { field, value: change.value }, ...side };
  if (change.step !== "map") return { [change.step]: field, ...side };
  return {
    map: { field, values: new Map(change.values.map(({ from, to }) => [from, to])) },
    ...side,
  };
}
