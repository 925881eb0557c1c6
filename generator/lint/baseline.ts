import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { Finding } from "../diagnostics/diagnostic.js";
import { hasErrors, placeIn } from "../diagnostics/finding.js";
import { compareText } from "../diagnostics/locate.js";
import { checkShape } from "../load/check-shape.js";
import { list, map, text } from "../load/shapes.js";
import type { Sources } from "../load/sources.js";
import { groupBy } from "../words/words.js";
import { applyChanges } from "../write/apply.js";

export const BASELINE_FILES = ["toolc-lint-baseline.yaml", "toolc-lint-baseline.yml"] as const;
const HEADER =
  "# Findings that `toolc lint` lets pass. `toolc lint --baseline prune` drops those that are fixed.\n";
const FORMAT = map(
  "By list or folder.",
  map("By tool or shared file.", list("Its findings.", text("A rule and a field."))),
);

/** What a baseline knows a finding by. It has no line, version or wording, which change while the fault stays. */
export interface Entry {
  /** A tool's name, a shared file, or `*` for all tools together. */
  subject: string;
  /** The rule, then any field. */
  fault: string;
}

/** By the list or the folder of contracts. */
type Baseline = Map<string, Entry[]>;

function fileIn(sources: Sources): string {
  return BASELINE_FILES.find((file) => sources.exists(file)) ?? BASELINE_FILES[0];
}

/** Undefined if there is none, or if it is damaged, which `findings` is told. */
export function readBaseline(sources: Sources, findings: Finding[]): Baseline | undefined {
  const file = fileIn(sources);
  if (!sources.exists(file)) return undefined;
  const { parsed } = sources.open(file);
  const faults = parsed.findings.filter(({ code }) => code !== "empty-file");
  // Deleting a tool's last line by hand leaves a key with no value.
  const filled = JSON.parse(JSON.stringify(parsed.value ?? {}, (_, value) => value ?? undefined));
  const written = checkShape(FORMAT, filled, placeIn(file), faults);
  const again = "Or delete the file, and run `toolc lint --baseline write`.";
  for (const fault of faults) findings.push({ ...fault, remedy: `${fault.remedy} ${again}` });
  if (hasErrors(faults)) return undefined;
  return new Map(
    Object.entries(written as Record<string, Record<string, string[]>>).map(([source, subjects]) => [
      source,
      Object.entries(subjects).flatMap(([subject, faults]) => faults.map((fault) => ({ subject, fault }))),
    ]),
  );
}

/** One sorted line for each fault, so that branches which change different tools merge. */
export async function writeBaseline(sources: Sources, baseline: Baseline): Promise<void> {
  const sorted = <Value>(all: Map<string, Value>): [string, Value][] =>
    [...all].sort(([a], [b]) => compareText(a, b));
  const lines = sorted(baseline)
    .filter(([source, entries]) => entries.length > 0 && sources.exists(source))
    .flatMap(([source, entries]) => [
      `${scalar(source)}:\n`,
      ...sorted(groupBy(entries, ({ subject }) => subject)).flatMap(([subject, own]) => [
        `  ${scalar(subject)}:\n`,
        ...own.map(({ fault }) => `    - ${scalar(fault)}\n`).sort(),
      ]),
    ]);
  const file = fileIn(sources);
  const before = sources.exists(file) ? readFileSync(join(sources.root, file), "utf8") : undefined;
  const after = (HEADER + lines.join("")).replaceAll("\n", before?.includes("\r\n") ? "\r\n" : "\n");
  if (after !== before) await applyChanges(sources.root, [{ folder: "", path: file, before, after }]);
}

function scalar(value: string): string {
  const isPlain = /^[a-z_][\w./[\]* -]*$/i.test(value) && !/ $|^(?:true|false|null)$/i.test(value);
  return isPlain ? value : JSON.stringify(value);
}

/** A finding, under the entry that would be written for it. */
export interface Keyed {
  entry: Entry;
  /** What it may have been written as before: under a former name, or under another of the tools that it is about. */
  aliases(): Entry[];
}

/** Gives each entry to one finding, and answers what is left of both. */
export function match<One extends Keyed>(found: One[], entries: Entry[]): { fresh: One[]; unused: Entry[] } {
  const left = groupBy(entries, keyOf);
  const take = (entry: Entry): boolean => left.get(keyOf(entry))?.pop() !== undefined;
  const unmatched = found.filter(({ entry }) => !take(entry));
  const fresh = unmatched.filter(({ aliases }) => entries.length === 0 || !aliases().some(take));
  return { fresh, unused: [...left.values()].flat() };
}

export function keyOf({ subject, fault }: Entry): string {
  return `${subject}\n${fault}`;
}
