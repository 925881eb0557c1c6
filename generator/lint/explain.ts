import { unknownName } from "../diagnostics/usage-error.js";
import type { Rule } from "./rule.js";
import { RULES, SUBJECTS } from "./rules/index.js";

/** A rule's page, as Markdown that reads well on a terminal too. docs/lint.md is made of these. */
export function explainRule(name: string): string {
  const rule = RULES.get(name);
  if (!rule) throw unknownName("rule", name, [...RULES.keys()]);
  const notes = [
    rule.severity === "error" && "An error by default.",
    rule.fix && `\`--fix\` ${rule.fix}`,
    rule.summed && "Summed up on a tool list.",
  ];
  return [
    `### ${rule.name}`,
    [rule.reason.replace(/\n +/g, "\n"), notes.filter(Boolean).join(" ")].filter(Boolean).join("\n"),
    `\`\`\`yaml\n# Wrong\n${exampleOf(rule, "wrong")}\n\n# Right\n${exampleOf(rule, "right")}\n\`\`\`\n`,
  ].join("\n\n");
}

export function listRules(): string {
  const groups = Object.entries(SUBJECTS).map(([subject, rules]) => [
    `${subject}:`,
    ...rules.map(({ name }) => `  ${name}`),
  ]);
  return `${groups.flat().join("\n")}\n\nRun "toolc lint --explain <rule>" for a rule's reason and examples.\n`;
}

/** Without the indent that it has in the rule's source. */
export function exampleOf(rule: Rule, which: "wrong" | "right"): string {
  const indent = /^\n( *)/.exec(rule[which])?.[1] ?? "";
  return rule[which].replaceAll(`\n${indent}`, "\n").trim();
}
