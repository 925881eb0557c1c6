import { join, resolve } from "node:path";
import type { ProjectOptions } from "../compile/project.js";
import type { Diagnostic } from "../diagnostics/diagnostic.js";
import { hasErrors } from "../diagnostics/finding.js";
import { toDiagnostics } from "../diagnostics/locate.js";
import { Sources } from "../load/sources.js";
import { applyChanges } from "../write/apply.js";
import { type CostReport, reportCost } from "./cost.js";
import { planFixes } from "./fix.js";
import { runRules } from "./run.js";
import { openTargets, type Target } from "./targets.js";

export interface LintOptions extends ProjectOptions {
  /** Contracts, folders of them, or tool lists; absolute or relative to `root`. Default: the project. */
  paths?: readonly string[];
  /** Makes the changes that are mechanical and safe, and reports what is left. */
  fix?: boolean;
}

export interface LintResult {
  /** No diagnostic is an error. */
  ok: boolean;
  /** Each with the names of the tools that it is about. A file is named by its path from `root`. */
  diagnostics: (Diagnostic & { tools: string[] })[];
  /** How many tools were linted. */
  tools: number;
  /** How many places `fix` changed. */
  fixed: number;
  /** How many of the diagnostics `fix` has a change for. */
  fixable: number;
}

/** Finds ambiguity in a project's contracts, or in tool lists. Offline and deterministic. */
export async function lint({ root = ".", paths = [], fix = false }: LintOptions = {}): Promise<LintResult> {
  const here = new Sources(root);
  const targets = await openTargets(here.root, paths);
  const diagnostics: Diagnostic[] = [];
  let [tools, fixed, fixable] = [0, 0, 0];
  for (const target of targets) {
    const { set, selects } = target;
    const outcomes = runRules(target);
    for (const { diagnostic, tools } of outcomes) {
      const about = {
        tools: [...new Set(tools.map(({ name }) => name))],
        file: nameFrom(here, target, diagnostic.file),
      };
      diagnostics.push({ ...diagnostic, ...about });
    }
    tools += set.tools.filter(({ places }) => selects(places.key("name").file)).length;
    fixable += outcomes.filter(({ fixes }) => fixes.length > 0).length;
    if (!fix) continue;
    const plan = planFixes(
      outcomes.flatMap(({ fixes }) => fixes),
      set.sources,
    );
    await applyChanges(set.sources.root, plan.changes);
    fixed += plan.fixed;
  }
  if (fixed > 0) {
    // Text that is no longer cut short may state a default, which is a further fix.
    const rest = await lint({ root, paths, fix });
    return { ...rest, fixed: fixed + rest.fixed };
  }
  const sorted = toDiagnostics(diagnostics, here) as LintResult["diagnostics"];
  return { ok: !hasErrors(sorted), diagnostics: sorted, tools, fixed, fixable: fix ? 0 : fixable };
}

/** The estimated tokens of each tool and each set, for each provider: one report for each project or list. */
export async function tokenCosts({ root = ".", paths = [] }: Omit<LintOptions, "fix"> = {}): Promise<{
  reports: CostReport[];
  /** The errors that kept tools from being counted. */
  diagnostics: Diagnostic[];
}> {
  const here = new Sources(resolve(root));
  const targets = await openTargets(here.root, paths);
  const diagnostics = targets.flatMap((target) =>
    toDiagnostics(
      target.findings.filter(({ severity }) => severity === "error"),
      target.set.sources,
    ).map((diagnostic) => ({ ...diagnostic, file: nameFrom(here, target, diagnostic.file) })),
  );
  const reports = targets
    .filter(({ set }) => set.tools.length > 0)
    .map(({ set, selects }) => reportCost(set, selects));
  return { reports, diagnostics };
}

function nameFrom(here: Sources, { set }: Target, file: string): string {
  return set.sources.root === here.root ? file : here.nameOf(join(set.sources.root, file));
}
