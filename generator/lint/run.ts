import { listOf } from "../../runtime/values/describe.js";
import type { Diagnostic, Finding } from "../diagnostics/diagnostic.js";
import { hasErrors } from "../diagnostics/finding.js";
import { count } from "../diagnostics/print.js";
import type { Sources } from "../load/sources.js";
import { groupBy, named } from "../words/words.js";
import type { Fix, Tool } from "./model.js";
import type { Hit, Rule } from "./rule.js";
import { RULES } from "./rules/index.js";
import { needsContract } from "./rules/lists.js";
import { Settings } from "./settings.js";
import { Suppressions } from "./suppressions.js";
import type { Target } from "./targets.js";

export interface Outcome {
  diagnostic: Diagnostic;
  /** The tools that it is about. */
  tools: Tool[];
  fixes: Fix[];
}

/** Runs every rule on a set of tools, under the project's settings and the comments in its files. */
export function runRules({ set, findings: loading, selects }: Target): Outcome[] {
  const { sources } = set;
  const settings = new Settings(set);
  const suppressions = new Suppressions(sources);
  const outcomes = new Map<string, Outcome>();
  const summed = new Map<Rule, Hit[]>();

  const add = (finding: Finding, hits: Hit[] = []): void => {
    const tools = toolsOf(hits);
    const { at, code, message, remedy } = finding;
    const position = sources.positionOf(finding);
    const isRule = RULES.has(code);
    // A fault in a shared schema is met once for each use, perhaps under another name.
    const key = [
      at.file,
      position.line,
      position.column,
      code,
      isRule ? remedy.replaceAll(`\`${hits[0]?.field}`, "") : message,
    ].join("\n");
    const level = isRule ? settings.levelOf(code, at.file, finding.severity) : finding.severity;
    if (isRule && suppressions.covers(code, at.file, position.line)) return;
    if (level === "off" || (tools.length > 0 && !isSelected(at.file, tools))) return;
    const known = outcomes.get(key);
    if (known) known.tools.push(...tools);
    else {
      const diagnostic = { code, severity: level, message, remedy, file: at.file, ...position };
      outcomes.set(key, { diagnostic, tools, fixes: hits.flatMap(({ fix }) => fix ?? []) });
    }
  };
  const isSelected = (file: string, tools: Tool[]): boolean =>
    selects(file) || tools.some(({ places }) => selects(places.key("name").file));

  for (const rule of RULES.values()) {
    const hits = rule.check(set).filter(({ at }) => settings.levelOf(rule.name, at.file) !== "off");
    if (rule.summed && hits[0]?.tool.listed && !settings.asksFor(rule.name, hits[0].at.file))
      summed.set(
        rule,
        hits.filter(({ minor }) => !minor),
      );
    else for (const group of repeats(hits)) add(toFinding(rule, group, sources), group);
  }
  const summary = sumUp(summed);
  if (summary) add(toFinding(needsContract, [summary], sources), [summary]);

  const cut = new Set([...outcomes.values()].map(({ diagnostic }) => lineOf(diagnostic)));
  for (const finding of [...loading, ...settings.findings]) {
    const { code, at } = finding;
    if (!cut.has(lineOf({ code, file: at.file, ...sources.positionOf(finding) }))) add(finding);
  }
  for (const finding of suppressions.faults(
    selects,
    (rule, file) => !hasErrors(loading) && settings.levelOf(rule, file) !== "off",
  ))
    add(finding);
  return [...outcomes.values()];
}

function lineOf({ code, file, line }: Pick<Diagnostic, "code" | "file" | "line">): string {
  return [code, file, line].join("\n");
}

/** A list is written by a program, so the same fault in many of its tools has one cause and is said once. */
function repeats(hits: Hit[]): Hit[][] {
  return [...groupBy(hits, (hit) => (hit.tool.listed ? hit.message + hit.remedy : hit)).values()];
}

function toolsOf(group: Hit[]): Tool[] {
  return [...new Set(group.flatMap(({ tool, other }) => (other ? [tool, other] : [tool])))];
}

function toFinding(rule: Rule, group: Hit[], sources: Sources): Finding {
  const hit = group[0] as Hit;
  const { tool, at, onKey, remedy, unsure } = hit;
  const names = [...new Set(group.map(({ tool }) => tool.name))];
  const isNamed = !tool.listed || rule.ofSet || hit.message.includes(`\`${tool.name}\``);
  const others = names.length > 1 ? ` The same holds in ${named(names.slice(1))}.` : "";
  const message = `${isNamed ? "" : `${tool.name}: `}${hit.message}${others}`;
  const severity = unsure ? "warning" : (rule.severity ?? "warning");
  return { code: rule.name, severity, message, remedy, at, onKey, offset: offsetOf(hit, sources) };
}

/** Where the words stand in the file, which may be lines into a long description. */
function offsetOf({ at, words }: Hit, sources: Sources): number | undefined {
  const written = words ? sources.open(at.file).writtenAt(at.pointer) : undefined;
  if (!written || !words) return undefined;
  // The file may break lines elsewhere than the value does, and escape its signs: then the first words must do.
  const parts = words.trim().split(/\s+/);
  const starts = [
    words,
    parts.slice(0, 3).join(" "),
    parts.slice(0, 2).join(" "),
    /\w+/.exec(words)?.[0] ?? words,
  ];
  const index = starts.map((start) => written.text.indexOf(start)).find((index) => index >= 0) ?? -1;
  return index < 0 ? undefined : written.offset + index;
}

function sumUp(summed: Map<Rule, Hit[]>): Hit | undefined {
  const found = [...summed].filter(([, hits]) => hits.length > 0);
  const parts = found.map(([rule, hits]) => {
    const names = [...new Set(hits.map(({ tool }) => tool.name))];
    const fields = [...new Set(hits.flatMap(({ field }) => field ?? []))];
    const places = `${fields.length > 0 ? `${named(fields)} in ` : ""}${named(names)}`;
    return `${count(names.length, "tool")} ${rule.summed?.fault} (${rule.name}: ${places})`;
  });
  const tool = found[0]?.[1][0]?.tool;
  if (!tool) return undefined;
  return {
    tool,
    at: tool.places.key("name"),
    message: `This list has ${listOf(parts, "and")}.`,
    remedy: `${found.map(([rule]) => rule.summed?.remedy).join(" ")} In a contract, which \`toolc import\` writes, each has a key.`,
  };
}
