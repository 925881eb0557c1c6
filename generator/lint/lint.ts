import { join } from "node:path";
import type { ProjectOptions } from "../compile/project.js";
import { BASELINE_ACTIONS, PRESETS, type Preset } from "../config/lint-format.js";
import type { Diagnostic, Finding } from "../diagnostics/diagnostic.js";
import { hasErrors } from "../diagnostics/finding.js";
import { toDiagnostics } from "../diagnostics/locate.js";
import { unknownName } from "../diagnostics/usage-error.js";
import { Sources } from "../load/sources.js";
import { applyChanges } from "../write/apply.js";
import { readBaseline, writeBaseline } from "./baseline.js";
import { type CostReport, reportCost } from "./cost.js";
import { planFixes } from "./fix.js";
import type { Target } from "./model.js";
import { type LintDiagnostic, runRules } from "./run.js";
import { openTargets } from "./targets.js";

export interface LintOptions extends ProjectOptions {
  /** Contracts, folders of them, or tool lists; absolute or relative to `root`. Default: the project. */
  paths?: readonly string[];
  /** Default: that of toolc.yaml. */
  preset?: Preset;
  /** Makes the changes that cannot alter a valid call's meaning, and reports what is left. */
  fix?: boolean;
  /** `write` records the findings as known, `prune` only drops those that are fixed, and `ignore` reports them all. */
  baseline?: (typeof BASELINE_ACTIONS)[number];
}

export interface LintResult {
  /** No diagnostic is an error, and no finding is beyond a baseline. */
  ok: boolean;
  /** A file is named by its path from `root`. */
  diagnostics: LintDiagnostic[];
  /** How many tools were linted. */
  tools: number;
  /** How many places `fix` changed. */
  fixed: number;
  /** How many places `fix` would change. */
  fixable: number;
  /** Where there is one: its entries that still hold, the findings beyond it, and its entries that are fixed. */
  baseline?: { known: number; fresh: number; stale: number };
}

/** Finds ambiguity in a project's contracts, or in tool lists. Runs the modules that `lint.modules` names. */
export async function lint({ fix = false, ...options }: LintOptions = {}): Promise<LintResult> {
  const { root = ".", paths = [], preset, baseline: action } = options;
  if (preset && !PRESETS.includes(preset)) throw unknownName("preset", preset, [...PRESETS]);
  if (action && !BASELINE_ACTIONS.includes(action))
    throw unknownName("baseline action", action, [...BASELINE_ACTIONS]);
  const here = new Sources(root);
  const result: LintResult = { ok: true, diagnostics: [], tools: 0, fixed: 0, fixable: 0 };
  for (const target of openTargets(here.root, paths)) {
    const {
      set: { sources },
      source,
    } = target;
    const damage: Finding[] = [];
    const baseline = action === "ignore" ? undefined : readBaseline(sources, damage);
    const show = (diagnostics: LintDiagnostic[]): void => {
      result.diagnostics = result.diagnostics.concat(diagnostics.map((one) => from(here, target, one)));
    };
    show(toDiagnostics(damage, sources).map((one) => ({ ...one, tools: [] })));
    // Without it, every finding that it holds would be reported, and fixed.
    if (hasErrors(damage)) continue;
    const run = await runRules(target, preset, baseline?.get(source));
    const { changes, fixed } = planFixes(run.fixable, sources);
    if (fix) {
      await applyChanges(sources.root, changes);
      result.fixed += fixed;
      continue;
    }
    // What is broken hides findings, which a baseline would then lack.
    const isWritten = !run.isBroken && (action === "write" || (action === "prune" && baseline));
    const added = isWritten && action === "write" ? run.added : undefined;
    if (isWritten)
      await writeBaseline(sources, new Map(baseline).set(source, [...run.kept, ...(added ?? [])]));
    const left = run.diagnostics.filter(({ tools }) => !added || tools.length === 0);
    if (baseline || added) {
      result.baseline ??= { known: 0, fresh: 0, stale: 0 };
      result.baseline.known += run.known + (added?.length ?? 0);
      result.baseline.fresh += left.filter(({ tools }) => tools.length > 0).length;
      result.baseline.stale += run.stale;
    }
    show(left);
    result.tools += target.asked.size;
    result.fixable += added ? 0 : fixed;
  }
  if (fix) return { ...(await lint(options)), fixed: result.fixed };
  const diagnostics = toDiagnostics(result.diagnostics, here) as LintDiagnostic[];
  return { ...result, diagnostics, ok: !hasErrors(diagnostics) && !result.baseline?.fresh };
}

/** The estimated tokens of each tool and each set, for each provider: one report for each project or list. */
export async function tokenCosts({
  root = ".",
  paths = [],
}: Pick<LintOptions, "root" | "paths"> = {}): Promise<{
  reports: CostReport[];
  /** The errors that kept tools from being counted. */
  diagnostics: Diagnostic[];
}> {
  const here = new Sources(root);
  const targets = openTargets(here.root, paths);
  const diagnostics = targets.flatMap((target) =>
    toDiagnostics(
      target.findings.filter(({ severity }) => severity === "error"),
      target.set.sources,
    ).map((diagnostic) => from(here, target, diagnostic)),
  );
  const reports = targets.filter(({ set }) => set.tools.length > 0).map(reportCost);
  return { reports, diagnostics };
}

/** With its files named from here, and not from the root of their own project. */
function from<One extends Diagnostic>(here: Sources, { set }: Target, diagnostic: One): One {
  if (set.sources.root === here.root) return diagnostic;
  const move = <Part extends { file: string }>(part: Part): Part => ({
    ...part,
    file: here.nameOf(join(set.sources.root, part.file)),
  });
  return { ...move(diagnostic), parts: diagnostic.parts?.map(move) };
}
