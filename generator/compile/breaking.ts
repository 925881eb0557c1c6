import { checkChanges } from "../breaking/check-changes.js";
import { checkEdit } from "../breaking/check-edit.js";
import { checkSafety } from "../breaking/check-safety.js";
import { checkWire } from "../breaking/check-wire.js";
import { isSameSchema } from "../compare/same.js";
import type { Diagnostic, Finding } from "../diagnostics/diagnostic.js";
import { error, hasErrors, placeIn, warning } from "../diagnostics/finding.js";
import { toDiagnostics } from "../diagnostics/locate.js";
import { type Contract, newestOf, type ToolContracts } from "../ir/contract.js";
import { fingerprintOf } from "../ir/recall-contracts.js";
import { withBaseline } from "./baseline.js";
import { openProject, type Project, type ProjectOptions } from "./project.js";

export interface BreakingOptions extends ProjectOptions {
  /** What was released: a git revision, or the root of a copy of the project. */
  against: string;
}

export interface BreakingResult {
  /** False where any diagnostic is an error. */
  ok: boolean;
  diagnostics: Diagnostic[];
  /** The released tools that were compared. */
  tools: string[];
}

/** Finds the edits that break what was released. Writes nothing in the project. */
export async function breaking(options: BreakingOptions): Promise<BreakingResult> {
  const current = await openProject(options);
  return withBaseline(current, options.against, (baseline) => {
    const released = new Map(baseline.tools.map((tool) => [tool.name, tool]));
    const findings = current.tools.flatMap((tool) =>
      checkTool(released.get(tool.name), tool, baseline, current),
    );
    const sound = new Set(current.tools.map(({ name }) => name));
    const diagnostics = toDiagnostics(
      [
        ...current.findings.filter(({ severity }) => severity === "error"),
        ...findings,
        // These are about files that may be only in the baseline.
        ...toDiagnostics(
          [...checkRemovals(baseline, current), ...notCompared(baseline, options.against)],
          baseline.sources,
        ),
      ],
      current.sources,
    );
    return {
      ok: !hasErrors(diagnostics),
      diagnostics,
      tools: [...released.keys()].filter((name) => sound.has(name)),
    };
  });
}

function checkTool(
  released: ToolContracts | undefined,
  tool: ToolContracts,
  baseline: Project,
  current: Project,
): Finding[] {
  if (!released) return checkChanges(tool);
  const prints = new Set(released.versions.map(fingerprintOf));
  const isUnchanged = (contract: Contract): boolean => prints.has(fingerprintOf(contract));
  const hasSameRules = JSON.stringify(baseline.config.rules) === JSON.stringify(current.config.rules);
  const edits = released.versions.flatMap((before) => {
    const after = tool.versions.find(({ version }) => version === before.version);
    if (!after || (hasSameRules && isUnchanged(after))) return [];
    const findings = checkEdit(before, after, tool.versions[0] !== after);
    // A field that is refused or gone has no form to compare.
    if (findings.some(({ code }) => code === "input-refused")) return findings;
    // What fits a size depends on the wording too.
    const isSized = (before.maxDefinitionBytes ?? after.maxDefinitionBytes) !== undefined;
    if (hasSameRules && !isSized && isSameSchema(before.input, after.input)) return findings;
    return [...findings, ...checkWire(before, after, baseline.config, current.config)];
  });
  if (tool.versions.every(isUnchanged) && newestOf(tool).version === newestOf(released).version) return edits;
  return [...edits, ...checkChanges(tool), ...checkSafety(newestOf(released), tool)];
}

function checkRemovals(baseline: Project, current: Project): Finding[] {
  const faulty = new Set(
    current.findings.filter(({ severity }) => severity === "error").map(({ at }) => at.file),
  );
  // Without its settings, nothing is known of a project.
  if (current.files.length === 0 && current.findings.some(({ code }) => code !== "no-contracts")) return [];
  const named = new Set(current.files.map(({ name }) => name));
  const tools = new Map(current.tools.map((tool) => [tool.name, tool]));
  return baseline.tools.flatMap((released) => {
    const { name } = released;
    const newest = newestOf(released);
    const tool = tools.get(name);
    if (tool) {
      const isGone = ({ version }: Contract): boolean =>
        !tool.versions.some((kept) => kept.version === version);
      return released.versions.filter(isGone).map((gone) => removedVersion(gone, gone === newest));
    }
    if (named.has(name) || faulty.has(newest.file)) return [];
    const message = `${name} has been removed, so every conversation that was shown it gets TOOL_RETIRED.`;
    const remedy =
      "Restore it, and leave it out of new tasks with `tools` until `toolc ledger stats` shows no use.";
    return error("tool-removed", placeIn(newest.file, "name"), message, remedy);
  });
}

function removedVersion({ name, version, file }: Contract, wasNewest: boolean): Finding {
  const at = placeIn(file, "version");
  if (wasNewest) {
    const message = `Version ${version} of ${name}, the newest that was released, has been removed, and current conversations are pinned to it.`;
    return error(
      "newest-version-removed",
      at,
      message,
      "Restore it, and make the change in a later version.",
    );
  }
  const message = `Version ${version} of ${name} has been removed. A conversation that is still pinned to it gets TOOL_RETIRED, and moves on in its next task.`;
  return warning("old-version-removed", at, message, "`toolc ledger stats` shows whether any is.");
}

function notCompared({ findings, files, tools }: Project, against: string): Finding[] {
  const faults = findings.filter(({ severity }) => severity === "error");
  const sound = new Set(tools.map(({ name }) => name));
  const passedOver = [...new Set(files.map(({ name }) => name))].filter((name) => !sound.has(name));
  const firstByFile = new Map(faults.toReversed().map((fault) => [fault.at.file, fault]));
  return [...firstByFile.values()].map((fault) => {
    if (fault.code === "no-contracts") {
      const message = `"${against}" has no contracts in ${fault.at.file}/, so nothing was compared.`;
      return warning(
        "not-compared",
        fault.at,
        message,
        "If the project was elsewhere then, name it as <revision>:<folder>.",
      );
    }
    const users = files.filter(({ file, references }) => [file, ...references].includes(fault.at.file));
    const names = passedOver.filter((name) => users.some((file) => file.name === name));
    const message = `In "${against}", this file does not compile, so ${names.join(", ") || "what it holds"} was not compared. ${fault.message}`;
    const remedy = "Compare with a revision that `toolc generate` accepts.";
    // Any break may hide behind it, and CI reads only the exit code.
    return { ...fault, ...error("not-compared", fault.at, message, remedy) };
  });
}
