import { pointerKeys } from "../../runtime/core/json.js";
import type { Preset } from "../config/lint-format.js";
import type { Diagnostic, Finding } from "../diagnostics/diagnostic.js";
import { hasErrors } from "../diagnostics/finding.js";
import { toDiagnostics } from "../diagnostics/locate.js";
import type { Written } from "../load/source-file.js";
import { groupBy } from "../words/words.js";
import { type Entry, type Keyed, keyOf, match } from "./baseline.js";
import type { Target, Tool } from "./model.js";
import type { Hit, Rule } from "./rule.js";
import { loadRules, type Rulebook } from "./rulebook.js";
import { Settings } from "./settings.js";
import { Suppressions } from "./suppressions.js";

export interface LintDiagnostic extends Diagnostic {
  /** The names of the tools that it is about. Empty for a mistake in the files or the settings. */
  tools: string[];
}

export interface Run {
  rules: Rulebook;
  diagnostics: LintDiagnostic[];
  /** Those of the diagnostics that propose a fix. */
  fixable: Hit[];
  /** A file or a rule is broken, so findings may be missing. */
  isBroken: boolean;
  /** How many findings the baseline let pass. */
  known: number;
  /** What the baseline lacks, what it still needs, and how many entries it no longer does. */
  added: Entry[];
  kept: Entry[];
  stale: number;
}

/** One fault, with each use that met it: a schema may be shared. */
interface Found extends Keyed {
  rule: Rule;
  hits: [Hit, ...Hit[]];
  diagnostic: LintDiagnostic;
}

/** Runs the rules on a set of tools, under the project's settings, the comments in its files and its baseline. */
export async function runRules(target: Target, preset?: Preset, baseline: Entry[] = []): Promise<Run> {
  const { set, selects, asked } = target;
  const failures: Finding[] = [];
  const rules = await loadRules(set.sources, set.config, failures);
  const settings = new Settings(set, rules, preset);
  const suppressions = new Suppressions(set.sources, rules);
  const isShown = ({ code, file, line }: Diagnostic): boolean =>
    !suppressions.covers(code, file, line) && settings.levelOf(code, file) !== "off";
  const withLevel = (diagnostic: LintDiagnostic): LintDiagnostic => {
    const level = settings.levelOf(diagnostic.code, diagnostic.file);
    return level === "warning" || level === "error" ? { ...diagnostic, severity: level } : diagnostic;
  };

  const all = [...rules.values()].flatMap((rule) => (settings.isOn(rule.name) ? find(rule, target) : []));
  const found = all.filter(({ diagnostic }) => isShown(diagnostic));
  // The loader too warns of text that a comment cuts short.
  const said = new Set(all.map(({ diagnostic }) => lineOf(diagnostic)));
  const loading = toDiagnostics(target.findings, set.sources).filter(
    (one) => !said.has(lineOf(one)) && isShown(one),
  );
  const isComplete = !hasErrors([...target.findings, ...failures]);
  const wasRun = (rule: string, file: string): boolean =>
    isComplete && settings.levelOf(rule, file) !== "off";
  const faults = [...failures, ...settings.findings, ...suppressions.faults(selects, wasRun)].filter(
    // A module that did not load would make the names of its rules look wrong.
    ({ code }) => code !== "unknown-rule" || failures.length === 0,
  );
  const isBroken = !isComplete || hasErrors(faults);

  const isAsked = ({ diagnostic, hits }: Found): boolean =>
    selects(diagnostic.file) || hits.flatMap(toolsOf).some((tool) => asked.has(tool));
  const { fresh, unused } = match(found, baseline);
  const isStale = ({ subject, fault }: Entry): boolean => {
    const rule = fault.split(" ")[0] as string;
    return !isBroken && target.covers(subject) && (settings.isOn(rule) || !rules.has(rule));
  };
  const unjudged = unused.filter((entry) => !isStale(entry));
  // Where one entry fits several findings, nothing tells which is new, so all are.
  const exceeded = new Set(fresh.map(({ entry }) => keyOf(entry)));
  const reported = found.filter((one) => isAsked(one) && exceeded.has(keyOf(one.entry)));
  const together = groupBy(reported, (one) => {
    const { name, sumUp, ofSet } = one.rule;
    return sumUp ? [name, ofSet || one.hits[0].tool.name, one.hits[0].kind].join("\n") : one;
  });
  const isFresh = new Set(fresh);
  return {
    rules,
    diagnostics: [
      ...[...together.values()].map((group) => summed(group, withLevel)),
      ...toDiagnostics([...loading, ...faults], set.sources).map((one) => withLevel({ ...one, tools: [] })),
    ],
    fixable: target.listed ? [] : reported.map(({ hits }) => hits[0]).filter(({ fix }) => fix),
    isBroken,
    known: found.filter(isAsked).length - reported.length,
    added: fresh.filter(isAsked).map(({ entry }) => entry),
    kept: [...found.filter((one) => !isFresh.has(one)).map(({ entry }) => entry), ...unjudged],
    stale: unused.length - unjudged.length,
  };
}

function toolsOf({ tool, other }: Hit): Tool[] {
  return other ? [tool, other] : [tool];
}

function lineOf({ code, file, line }: Diagnostic): string {
  return [code, file, line].join("\n");
}

function find(rule: Rule, { set, locate, listed }: Target): Found[] {
  // A fault in a shared schema is met once for each use, perhaps under another name.
  const groups = groupBy(rule.check(set), ({ at, words, message, remedy, field = "" }) =>
    [at.file, at.pointer, words, message, remedy]
      .join("\n")
      .replaceAll(`\`${field}\``, "")
      .replaceAll(`\`${field.split(".").at(-1)}`, ""),
  );
  return [...groups.values()].map((group) => {
    const hits = group as Found["hits"];
    const { tool, onKey, remedy, unsure, words } = hits[0];
    const field = fieldOf(hits[0]);
    const at = locate(hits[0].at);
    // A list has all its tools in one file, so the place does not tell which this is.
    const isNamed = !listed || rule.ofSet || hits[0].message.includes(`\`${tool.name}\``);
    const message = `${isNamed ? "" : `${tool.name}: `}${hits[0].message}`;
    const statement = {
      code: rule.name,
      severity: unsure ? "warning" : (rule.severity ?? "warning"),
      message,
      remedy,
    } as const;
    const offset = words ? offsetOf(words, set.sources.open(at.file).writtenAt(at.pointer)) : undefined;
    const position = set.sources.positionOf({ ...statement, at, onKey, offset });
    const tools = [...new Set(hits.flatMap(toolsOf).map(({ name }) => name))];
    const diagnostic = { ...statement, file: at.file, ...position, tools, ...(field && { field }) };
    const isShared = !listed && at.file !== tool.contract.file;
    const owner = rule.ofSet && !rule.sumUp ? "*" : tool.name;
    const entryOf = (subject: string, place: string): Entry => ({
      subject,
      fault: place ? `${rule.name} ${place}` : rule.name,
    });
    const aliases = (): Entry[] =>
      hits.flatMap((hit) =>
        toolsOf(hit)
          .flatMap(({ name, contract }) => [name, ...(contract.formerly ?? [])])
          .map((name) => entryOf(name, fieldOf(hit))),
      );
    const entry = isShared ? entryOf(at.file, at.pointer) : entryOf(owner, field);
    return { rule, hits, diagnostic, entry, aliases };
  });
}

function fieldOf({ field, at }: Hit): string {
  return field ?? pointerKeys(at.pointer.match(/(?<=\/properties)\/[^/]*/g)?.join("") ?? "").join(".");
}

/** Where the words stand in the file, which may be lines into a long description. */
function offsetOf(words: string, written: Written | undefined): number | undefined {
  if (!written) return undefined;
  // The file may break lines elsewhere than the value does, and escape its signs: then the first words must do.
  const parts = words.trim().split(/\s+/);
  const starts = [
    words,
    parts.slice(0, 3).join(" "),
    parts.slice(0, 2).join(" "),
    /\w+/.exec(words)?.[0] ?? words,
  ];
  const index = starts.map((start) => written.text.indexOf(start)).find((index) => index >= 0);
  return index === undefined ? undefined : written.offset + index;
}

function summed(group: Found[], withLevel: (diagnostic: LintDiagnostic) => LintDiagnostic): LintDiagnostic {
  const all = group.map(({ diagnostic }) => withLevel(diagnostic));
  const first = all.find(({ severity }) => severity === "error") ?? (all[0] as LintDiagnostic);
  const {
    rule,
    hits: [{ tool }],
  } = group[0] as Found;
  const summary = group.length > 1 || rule.ofSet ? rule.sumUp?.(group.map(({ hits }) => hits[0])) : undefined;
  if (!summary) return first;
  const parts = all.map(({ tools, field, file, line, remedy }) => ({
    tool: tools[0] as string,
    field,
    file,
    line,
    remedy,
  }));
  const tools = [...new Set(all.flatMap(({ tools }) => tools))];
  const prefix = first.message.startsWith(`${tool.name}: `) ? `${tool.name}: ` : "";
  return { ...first, message: prefix + summary.message, remedy: summary.remedy, tools, parts };
}
