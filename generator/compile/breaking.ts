import { checkChanges } from "../breaking/check-changes.js";
import { checkRemovedTool, checkRemovedVersions } from "../breaking/check-removals.js";
import { checkSettings } from "../breaking/check-settings.js";
import { compareTool } from "../breaking/compare-tool.js";
import type { Difference, ToolChange } from "../breaking/difference.js";
import { byWeight } from "../breaking/differences.js";
import { findLookAlikes } from "../breaking/look-alikes.js";
import { hiddenIn } from "../breaking/target.js";
import { Waivers } from "../breaking/waivers.js";
import { configFile } from "../config/config.js";
import type { Diagnostic, Finding } from "../diagnostics/diagnostic.js";
import { error, hasErrors, warning } from "../diagnostics/finding.js";
import { compareText, toDiagnostics } from "../diagnostics/locate.js";
import { type Contract, namesInOrder, newestOf } from "../ir/contract.js";
import { withBaseline } from "./baseline.js";
import { pairTools } from "./pair-tools.js";
import { openProject, type Project, type ProjectOptions } from "./project.js";

export interface BreakingOptions extends ProjectOptions {
  /** What was released: a git revision, or the root of a copy of the project. */
  against: string;
}

export interface BreakingResult {
  /** False where any diagnostic is an error. */
  ok: boolean;
  /** One that toolc.yaml accepts is a warning, with the reason in `accepted`. */
  diagnostics: Diagnostic[];
  /** The released tools that were compared. */
  tools: string[];
  /** The tools that differ: first those with a weakened safeguard, then those that break, then by name. */
  changes: ToolChange[];
}

/** Finds the edits that break what was released, or weaken its safeguards. Writes nothing in the project. */
export async function breaking(options: BreakingOptions): Promise<BreakingResult> {
  const current = openProject(options);
  return withBaseline(current, options.against, (baseline) =>
    compareProjects(baseline, current, options.against),
  );
}

/** `breaking`, for projects that are open. `against` is what messages call the baseline. */
export function compareProjects(baseline: Project, current: Project, against: string): BreakingResult {
  const { pairs, added, removed, currentName } = pairTools(baseline, current);
  const [was, is, settingsFile] = [baseline.config, current.config, configFile(current.sources)];
  const waivers = new Waivers(is.accepted, was.accepted, settingsFile);
  const staying = pairs.map(({ released }) => newestOf(released));
  const { redirections, warnings } = checkSettings(was, is, settingsFile, staying);
  const reports: (Finding | Diagnostic)[] = [
    ...current.findings.filter(({ severity }) => severity === "error").map(withoutSecrets),
    // Settings that are wrong have their defaults.
    ...(hasErrors(current.findings) ? [] : warnings),
    ...redirections.flatMap(({ backend, finding, address }) =>
      toDiagnostics([finding], current.sources).map((one) => waivers.apply(backend, one, address)),
    ),
    ...toDiagnostics(notCompared(baseline, against), baseline.sources),
  ];
  const changes: ToolChange[] = [];
  /** `faults` fail `generate` too, so they cannot be accepted. `gone` stand in the baseline's files. */
  const record = (
    newest: Contract,
    change: ToolChange,
    faults: Finding[],
    findings: Finding[],
    gone: Finding[] = [],
  ): void => {
    const located = [...toDiagnostics(findings, current.sources), ...toDiagnostics(gone, baseline.sources)];
    reports.push(
      ...faults,
      ...located.map((one) => waivers.apply(change.name, one, hiddenIn(newest.policy.backend))),
    );
    const differences = byWeight([...change.differences, ...[...faults, ...located].flatMap(differenceOf)]);
    if (differences.length > 0) changes.push({ ...change, differences });
  };

  const sides = { was, is, currentName, taken: new Set(current.files.flatMap(namesInOrder)) };
  for (const { released, tool } of pairs) {
    const { faults, findings, differences } = compareTool(released, tool, sides);
    for (const { finding } of redirections.filter(({ tools }) => tools.has(released.name)))
      differences.push({ weight: "weakened", text: finding.message });
    const renamed = released.name !== tool.name && { renamedFrom: released.name };
    const change: ToolChange = { name: tool.name, status: "changed", ...renamed, differences };
    record(newestOf(tool), change, faults, findings, checkRemovedVersions(released, tool));
  }
  const lookAlikes = findLookAlikes(added, removed, staying);
  for (const tool of added) {
    const findings = lookAlikes.filter(({ added }) => added.name === tool.name).map(({ finding }) => finding);
    record(newestOf(tool), wholeTool("added", newestOf(tool)), checkChanges(tool), findings);
  }
  const standing = new Set(
    reports.filter(({ severity }) => severity === "error").map(({ message }) => message),
  );
  for (const contract of removed) {
    // To accept that a new tool only looks like this one is not to accept that this one is gone.
    const isReported = lookAlikes.some(
      ({ released, finding }) => released === contract && standing.has(finding.message),
    );
    record(contract, wholeTool("removed", contract), [], [], isReported ? [] : checkRemovedTool(contract));
  }

  // The finding that an entry is for may be in a tool that does not compile.
  const unused = hasErrors(current.findings) ? [] : waivers.unused();
  const diagnostics = toDiagnostics([...reports, ...unused], current.sources);
  const has = (weight: Difference["weight"], { differences }: ToolChange): number =>
    Number(differences.some((one) => one.weight === weight));
  return {
    ok: !hasErrors(diagnostics),
    diagnostics,
    tools: pairs.map(({ released }) => released.name),
    changes: changes.sort(
      (a, b) =>
        has("weakened", b) - has("weakened", a) ||
        has("breaking", b) - has("breaking", a) ||
        compareText(a.name, b.name),
    ),
  };
}

function wholeTool(status: "added" | "removed", { name, policy, metadata }: Contract): ToolChange {
  const approval = policy.approval === "required" ? ", with approval" : "";
  const text =
    status === "added"
      ? `A new tool: ${policy.idempotency.class}${approval}.`
      : `It has been removed${metadata?.deprecated ? ", and was deprecated" : ""}.`;
  return { name, status, differences: [{ weight: "change", text }] };
}

/** These are among the differences already, in other words. */
const TOLD = new Set(["safety-weakened", "error-code-removed", "steps-changed"]);
const BREAKS_RESULTS = new Set(["output-schema-changed", "output-not-carried"]);

function differenceOf({ code, severity, message }: Finding | Diagnostic): Difference[] {
  if (TOLD.has(code)) return [];
  return [
    { weight: severity === "error" || BREAKS_RESULTS.has(code) ? "breaking" : "change", text: message },
  ];
}

/** An error about a value's form quotes the value, which in a backend may be a secret. */
function withoutSecrets(fault: Finding): Finding {
  const isSafe = ["invalid-backend", "unknown-key", "missing-key"].includes(fault.code);
  if (isSafe || !/^\/backends?(\/|$)/.test(fault.at.pointer)) return fault;
  return { ...fault, message: "A backend has an error here.", remedy: "`toolc generate` says what it is." };
}

function notCompared({ findings, files, tools }: Project, against: string): Finding[] {
  const faults = findings.filter(({ severity }) => severity === "error").map(withoutSecrets);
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
