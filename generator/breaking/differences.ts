import type { Change } from "../../runtime/core/contract.js";
import { listOf } from "../../runtime/values/describe.js";
import { describeNewest } from "../emit/summary.js";
import type { Contract } from "../ir/contract.js";
import { withoutAnnotation } from "../schema/map-schema.js";
import type { Difference } from "./difference.js";
import { fieldDifferences } from "./field-differences.js";
import type { Interval } from "./interval.js";
import { policyDifferences } from "./policy-differences.js";
import {
  changed,
  isSame,
  keysOfBoth,
  quoted,
  reworded,
  settingChange,
  type TopicalDifference,
  wordingChange,
} from "./topics.js";
import { weakenings } from "./weakenings.js";

const WEIGHTS: Difference["weight"][] = ["weakened", "breaking", "change", "wording"];

/**
 * All that differs between two versions of a tool, or between a released contract and its edit, weightiest first.
 * It is empty only if they say the same. Whether an edit breaks old calls is for `compareProjects` to find.
 */
export function differencesBetween(before: Contract, after: Contract, interval: Interval = {}): Difference[] {
  const weakened = weakenings(before, after, interval);
  const told = new Set(weakened.map(({ topic }) => topic));
  const others = [
    ...(before.name === after.name ? [] : [changed("", `It was called \`${before.name}\`.`)]),
    ...stepDifferences(before, after, interval),
    ...policyDifferences(before, after, interval),
    ...fieldDifferences(before, after, "input", interval),
    ...fieldDifferences(before, after, "output", interval),
    ...descriptionDifferences(before, after, interval),
  ];
  const differences = byWeight([
    ...weakened.map(
      ({ change, effect }): Difference => ({ weight: "weakened", text: `${change}: ${effect}.` }),
    ),
    ...others.filter(({ topic }) => !told.has(topic)),
  ]);
  return differences.length > 0 ? differences : byWeight(remainder(before, after, interval));
}

/** Weightiest first, and each once. */
export function byWeight(differences: readonly Difference[]): Difference[] {
  const sorted = differences.toSorted((a, b) => WEIGHTS.indexOf(a.weight) - WEIGHTS.indexOf(b.weight));
  const weights = new Map<string, Difference["weight"]>();
  for (const { text, weight } of sorted) if (!weights.has(text)) weights.set(text, weight);
  return [...weights].map(([text, weight]) => ({ weight, text }));
}

function stepDifferences(before: Contract, after: Contract, { between = [] }: Interval): TopicalDifference[] {
  if (after.version > before.version)
    return [...between, after].flatMap(({ changes }) => changes.map(describeStep));
  return isSame(before.changes, after.changes) ? [] : [changed("", "The steps under `changes` differ.")];
}

function describeStep(change: Change): TopicalDifference {
  if (change.step === "rename")
    return changed("", `\`${change.from}\` of the ${change.in} is renamed to \`${change.to}\`.`);
  const isInput = change.in === "input";
  const field = `\`${change.field}\``;
  const where = isInput ? "In old calls" : "In results for old conversations";
  switch (change.step) {
    case "set":
      return changed("", `${where}, ${field} is ${isInput ? `set to ${quoted(change.value)}` : "left out"}.`);
    case "drop":
      return changed("", `${where}, ${field} is ${isInput ? "dropped" : "missing"}.`);
    case "map": {
      const pairs = change.values.map(({ from, to }) => `${quoted(from)} is now ${quoted(to)}`);
      return changed("", `In ${field} of the ${change.in}, ${listOf(pairs, "and")}.`);
    }
    case "convert":
      return changed("", `${where}, ${field} is converted by the application's code.`);
    case "narrow": {
      const text = `${isInput ? "Old calls may be refused" : "Results may not fit the old version"} because of ${field}.`;
      return { topic: "", weight: "breaking", text };
    }
  }
}

function descriptionDifferences(before: Contract, after: Contract, interval: Interval): TopicalDifference[] {
  const both = (read: (contract: Contract) => unknown): [unknown, unknown] => [read(before), read(after)];
  const notFor = ({ notFor }: Contract): unknown =>
    notFor.map((item) => ({ ...item, use: item.use && (interval.currentName?.(item.use) ?? item.use) }));
  const entries = (prefix: string, read: (contract: Contract) => object | undefined): TopicalDifference[] =>
    keysOfBoth(read(before), read(after)).flatMap((key) =>
      settingChange("", `\`${prefix}${key}\``, ...both((contract) => read(contract)?.[key])),
    );
  return [
    ...(before.name === after.name
      ? settingChange("", "`formerly`", ...both(({ formerly }) => formerly?.join(", ")))
      : []),
    ...entries("", ({ metadata, defer }) => ({
      owner: metadata?.owner,
      tags: metadata?.tags?.join(", "),
      deprecated: metadata?.deprecated,
      defer,
      ...metadata?.extensions,
    })),
    ...entries("annotations.", ({ metadata }) => metadata?.annotations),
    ...entries("providerOptions.", ({ providerOptions }) => providerOptions),
    ...entries("definition.", ({ maxDefinitionBytes }) => ({ maxBytes: maxDefinitionBytes })),
    ...wordingChange("The title", ...both(({ metadata }) => metadata?.title)),
    ...wordingChange("The purpose", ...both(({ purpose }) => purpose)),
    ...wordingChange("`useWhen`", ...both(({ useWhen }) => useWhen)),
    ...wordingChange("`notFor`", ...both(notFor)),
    ...wordingChange("`doesNotReturn`", ...both(({ doesNotReturn }) => doesNotReturn)),
    ...wordingChange("The list of examples", ...both(({ examples }) => examples)),
  ];
}

/** For contracts in which nothing above differs. */
function remainder(before: Contract, after: Contract, { currentName }: Interval): Difference[] {
  const partsOf = ({ file: _file, version: _version, changes: _changes, ...parts }: Contract) => ({
    ...parts,
    input: withoutAnnotation(parts.input, "origin"),
    output: parts.output && withoutAnnotation(parts.output, "origin"),
  });
  const [was, is] = [partsOf(before), partsOf(after)];
  const keys = keysOfBoth(was, is).filter((key) => !isSame(was[key], is[key]));
  if (keys.length === 0)
    return before.version === after.version ? [] : [reworded("Only the version's number differs.")];
  const renamed = mentionsOf(before).filter((tool) => (currentName?.(tool) ?? tool) !== tool);
  if (renamed.length > 0)
    return renamed.map((tool) =>
      reworded(`It names \`${tool}\` by its new name, \`${currentName?.(tool)}\`.`),
    );
  return keys.map((key) => changed("", `The parts of its ${key} are ordered or grouped in another way.`));
}

function mentionsOf(contract: Contract): string[] {
  const { policy, notFor } = contract;
  return [
    ...policy.dependsOn.flatMap(({ tools }) => tools),
    ...notFor.flatMap(({ use }) => use ?? []),
    ...describeNewest(contract).takesFrom.map(({ tool }) => tool),
    policy.idempotency.statusTool ?? [],
  ].flat();
}
