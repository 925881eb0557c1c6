import { existsSync, statSync } from "node:fs";
import { join, posix } from "node:path";
import { writeCache } from "../cache/cache-file.js";
import { type Conventions, readConventions } from "../config/conventions.js";
import { otherFolders } from "../config/folders.js";
import type { Diagnostic, Finding } from "../diagnostics/diagnostic.js";
import { hasErrors } from "../diagnostics/finding.js";
import { type Locator, toDiagnostics } from "../diagnostics/locate.js";
import { toolPath } from "../emit/summary.js";
import type { ExecutorFolder } from "../stubs/folder.js";
import { planExecutors } from "../stubs/plan.js";
import { planSandboxes } from "../stubs/sandboxes.js";
import { applyChanges } from "../write/apply.js";
import { type ChangeKind, type FileChange, kindOf } from "../write/change.js";
import { planOutput, reportChange } from "../write/plan.js";
import { readSourceFiles } from "../write/read-folder.js";
import { type Compilation, compile } from "./compile.js";
import type { Plan } from "./other-outputs.js";
import { openProject, type Project, type ProjectOptions } from "./project.js";

export interface GenerateOptions extends ProjectOptions {
  /** Write nothing, and report each file that is not as it should be as an error. */
  check?: boolean;
  /** Called as the tools are compiled. */
  onProgress?: (done: number, total: number) => void;
}

export interface GenerateResult {
  /** False where any diagnostic is an error. Nothing has been written then. */
  ok: boolean;
  diagnostics: Diagnostic[];
  /** The names of the tools. */
  tools: string[];
  /** The files that were not as they should be, relative to the root. Without `check`, they now are. */
  changes: { file: string; kind: ChangeKind; role: "generated" | "executor" | "sandbox" }[];
}

/** Compiles a project's contracts into its generated folder, and adds the stubs that it lacks. */
export async function generate(options: GenerateOptions = {}): Promise<GenerateResult> {
  return generateProject(openProject(options), options);
}

export async function generateProject(project: Project, options: GenerateOptions): Promise<GenerateResult> {
  const { sources, config, cache, tools } = project;
  const conventions = readConventions(sources, config);
  const compilation = compile(project, conventions, (done) => options.onProgress?.(done, tools.length));
  let reports: (Finding | Diagnostic)[] = [
    ...project.findings,
    ...conventions.findings,
    ...compilation.findings,
  ];
  let changes: FileChange[] = [];

  if (!hasErrors(reports)) {
    const plans = [await planChanges(project, conventions, compilation, options)];
    if (otherFolders(config).length > 0) {
      const { planOtherOutputs } = await import("./other-outputs.js");
      plans.push(await planOtherOutputs(project, compilation.ir));
    }
    reports = [...reports, ...plans.flatMap((plan) => plan.reports)];
    if (!hasErrors(reports)) changes = plans.flatMap((plan) => plan.changes);
  }
  if (options.check) reports = [...reports, ...changes.map(reportChange)];
  else await applyChanges(sources.root, changes);

  const ok = !hasErrors(reports);
  const diagnostics = toDiagnostics(reports, rememberingLocator(project));
  // An error is never kept: it may come of a passing cause, such as a time limit on a busy machine.
  if (ok && !options.check) writeCache(sources.root, cache);

  return {
    ok,
    diagnostics,
    tools: tools.map(({ name }) => name),
    changes: changes.map((change) => ({
      file: posix.join(change.folder, change.path),
      kind: kindOf(change),
      role: change.role ?? "generated",
    })),
  };
}

/** To find a warning's line, its file has to be parsed. */
function rememberingLocator({ sources, cache }: Project): Locator {
  return {
    positionOf: (finding) =>
      cache.remember(
        `position ${JSON.stringify([finding.at, finding.onKey, finding.offset])}`,
        () => sources.open(finding.at.file).fingerprint,
        () => sources.positionOf(finding),
      ),
  };
}

async function planChanges(
  { sources, config }: Project,
  { executorImports }: Conventions,
  { files, tools }: Compilation,
  { check }: GenerateOptions,
): Promise<Plan> {
  const previous = readSourceFiles(join(sources.root, config.generated));
  const output = planOutput(config.generated, files(previous), previous);
  if (!config.executors) return { changes: output.changes, reports: output.diagnostics };

  const added = tools.filter(({ names }) => !previous.has(toolPath(names))).map(({ name }) => name);
  const folder = join(sources.root, config.executors);
  const place: ExecutorFolder = {
    path: config.executors,
    generated: config.generated,
    generatedPackage: config.generatedPackage,
    imports: executorImports,
    exists: (path) => existsSync(join(folder, path)) && statSync(join(folder, path)).isFile(),
    // The generated folder may lie inside this one.
    files: readSourceFiles(folder, [join(sources.root, config.generated)]),
    tools,
    added: new Set(previous.has("index.ts") ? added : []),
    rewritten: new Set(output.changes.map(({ path }) => path)),
    toolsDiffer: output.changes.some((change) => kindOf(change) !== "changed"),
  };
  const executors = await planExecutors(place);
  // A project is complete without sandboxes, so `check` does not ask for their stubs.
  const sandboxes =
    config.tests && !check ? planSandboxes(sources.root, config, place, executors.changes) : [];
  return {
    changes: [
      ...executors.changes.map((change) => ({ ...change, role: "executor" as const })),
      ...sandboxes.map((change) => ({ ...change, role: "sandbox" as const })),
      ...output.changes,
    ],
    reports: [...executors.reports, ...output.diagnostics],
  };
}
