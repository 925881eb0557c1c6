import { isSameSchema } from "../compare/same.js";
import type { Config } from "../config/config.js";
import type { Finding } from "../diagnostics/diagnostic.js";
import { hasErrors } from "../diagnostics/finding.js";
import { type Contract, newestOf, type ToolContracts } from "../ir/contract.js";
import { fingerprintOf } from "../ir/recall-contracts.js";
import { checkChanges } from "./check-changes.js";
import { checkEdit } from "./check-edit.js";
import { involvesNoKey } from "./check-key.js";
import { checkNames } from "./check-names.js";
import { checkOlderAction, checkOlderSecrets, checkSafety } from "./check-safety.js";
import { checkWire } from "./check-wire.js";
import type { Difference } from "./difference.js";
import { differencesBetween } from "./differences.js";

export interface Sides {
  was: Config;
  is: Config;
  currentName: (tool: string) => string;
  /** The names that any tool answers to now. */
  taken: ReadonlySet<string>;
}

export interface ToolComparison {
  /** What `generate` would report too. */
  faults: Finding[];
  findings: Finding[];
  differences: Difference[];
}

/** A tool as it was released, and as it is now. Contracts whose text is unchanged are not parsed. */
export function compareTool(released: ToolContracts, tool: ToolContracts, sides: Sides): ToolComparison {
  const { was, is, currentName, taken } = sides;
  const [before, after] = [newestOf(released), newestOf(tool)];
  const prints = new Set(released.versions.map(fingerprintOf));
  const isUnchanged = (contract: Contract): boolean => prints.has(fingerprintOf(contract));
  const hasSameRules = JSON.stringify(was.rules) === JSON.stringify(is.rules);
  const pairs = released.versions.flatMap((before) => {
    const after = tool.versions.find(({ version }) => version === before.version);
    return !after || (hasSameRules && isUnchanged(after)) ? [] : { before, after };
  });
  const edits = pairs.flatMap(({ before, after }) => {
    const hasKey = !involvesNoKey(newestOf(released), newestOf(tool));
    const findings = checkEdit(before, after, tool.versions[0] !== after, hasKey);
    // Comparing forms is slow, so it is spared where the edit fails anyway.
    const mayPass = is.accepted.some((waiver) => waiver.tool === tool.name);
    if (!mayPass && findings.some(({ code }) => code === "input-refused")) return findings;
    // What fits a size depends on the wording too.
    const isSized = (before.maxDefinitionBytes ?? after.maxDefinitionBytes) !== undefined;
    if (hasSameRules && !isSized && isSameSchema(before.input, after.input)) return findings;
    return [...findings, ...checkWire(before, after, was, is)];
  });
  if (tool.versions.every(isUnchanged) && before.version === after.version)
    return { faults: [], findings: edits, differences: [] };

  const between = tool.versions.filter(({ version }) => version > before.version && version < after.version);
  const interval = { between, currentName };
  const faults = checkChanges(tool);
  // An error in an older version can be accepted, and must not then stand for the newest.
  const ofNewest = [...edits.filter(({ at }) => at.file === after.file), ...faults];
  const isKeyReported = hasErrors(ofNewest.filter(({ code }) => code === "action-key-changed"));
  const added = tool.versions.filter(
    ({ version }) => !released.versions.some((old) => old.version === version),
  );
  const bypasses = added.flatMap((one) =>
    one === after || isKeyReported ? [] : checkOlderAction(before, after, one),
  );
  const older = pairs.filter((pair) => pair.after !== after);
  const secrets = older.flatMap((pair) => checkOlderSecrets(pair.before, pair.after));
  // An older version's other safeguards are not enforced, so an edit to them weakens nothing.
  const inOlder = older.flatMap((pair) =>
    differencesBetween({ ...pair.before, name: tool.name }, pair.after, { currentName }).map(
      ({ weight, text }): Difference => ({
        weight:
          weight === "weakened" && !secrets.some(({ message }) => message.endsWith(text)) ? "change" : weight,
        text: `In version ${pair.after.version}: ${text}`,
      }),
    ),
  );
  return {
    faults,
    findings: [
      ...edits,
      ...secrets,
      ...bypasses,
      ...checkNames(before, after, taken),
      ...checkSafety(before, after, interval, isKeyReported),
    ],
    differences: [
      ...bypasses.map(({ message }): Difference => ({ weight: "weakened", text: message })),
      ...added.map(({ version }): Difference => ({ weight: "change", text: `Version ${version} is new.` })),
      ...differencesBetween(before, after, interval),
      ...inOlder,
    ],
  };
}
