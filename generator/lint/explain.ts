import { loadConfig } from "../config/config.js";
import type { Diagnostic } from "../diagnostics/diagnostic.js";
import { hasErrors } from "../diagnostics/finding.js";
import { toDiagnostics } from "../diagnostics/locate.js";
import { UsageError, unknownName } from "../diagnostics/usage-error.js";
import { Sources } from "../load/sources.js";
import type { Rule } from "./rule.js";
import { loadRules, RETIRED, type Rulebook, retirement } from "./rulebook.js";
import { RULES, SUBJECTS } from "./rules/index.js";

/** One rule's page, or with no name the list of rules, the project's own included. */
export async function explain(
  root: string,
  name: string,
): Promise<{ text: string; diagnostics: Diagnostic[] }> {
  const sources = new Sources(root);
  const { config, findings } = loadConfig(sources);
  const rules = hasErrors(findings) ? RULES : await loadRules(sources, config, findings);
  const isMissed = hasErrors(findings) && !rules.has(name);
  const text = name === "" ? listRules(rules) : isMissed ? "" : explainRule(name, rules);
  return { text, diagnostics: toDiagnostics(findings, sources) };
}

/** A rule's page, as Markdown that reads well on a terminal too. docs/reference/lint-rules.md is made of these. */
export function explainRule(name: string, rules: Rulebook = RULES): string {
  const rule = rules.get(name);
  if (RETIRED.has(name)) throw new UsageError(retirement(name));
  if (!rule) throw unknownName("rule", name, [...rules.keys()]);
  const notes = [
    rule.preset && "In the strict preset.",
    rule.severity === "error" && "An error by default.",
    rule.fix && `\`--fix\` ${rule.fix}`,
  ];
  const examples = [
    rule.wrong && `# Wrong\n${exampleOf(rule, "wrong")}`,
    rule.right && `# Right\n${exampleOf(rule, "right")}`,
  ].filter(Boolean);
  const text = [rule.reason.replace(/\n +/g, "\n"), notes.filter(Boolean).join(" ")]
    .filter(Boolean)
    .join("\n");
  return `### ${name}\n\n${text}\n${examples.length > 0 ? `\n\`\`\`yaml\n${examples.join("\n\n")}\n\`\`\`\n` : ""}`;
}

function listRules(rules: Rulebook): string {
  const own = [...rules.values()].filter(({ name }) => !RULES.has(name));
  const groups = Object.entries({ ...SUBJECTS, ...(own.length > 0 && { "Your own": own }) }).map(
    ([subject, some]) => [
      `${subject}:`,
      ...some.map(({ name, preset }) => `  ${name}${preset ? ` (${preset})` : ""}`),
    ],
  );
  return `${groups.flat().join("\n")}\n\nRun "toolc lint --explain <rule>" for a rule's reason and examples.\n`;
}

/** Without the indent that it has in the rule's source. */
export function exampleOf(rule: Rule, which: "wrong" | "right"): string {
  const text = rule[which] ?? "";
  return text.replaceAll(`\n${/^\n( *)/.exec(text)?.[1] ?? ""}`, "\n").trim();
}
