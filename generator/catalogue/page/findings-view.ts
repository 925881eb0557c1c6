import findingsTemplate from "../../../templates/catalogue/findings.html.hbs";
import ruleTemplate from "../../../templates/catalogue/rule.html.hbs";
import type { FindingEntry } from "../model.js";
import { catalogue } from "./data.js";
import { proseHtml } from "./prose.js";
import { counted, linkTo } from "./wording.js";

/** With `byTool`, each is headed by its tools instead of its code. */
export function findingsHtml(findings: readonly FindingEntry[], byTool = false): string {
  return findingsTemplate({
    findings: findings.map((finding) => ({
      ...finding,
      tools: byTool && finding.tools.map((name) => linkTo(name, "findings")),
      message: proseHtml(finding.message),
      remedy: proseHtml(finding.remedy),
    })),
  });
}

/** All that one rule found. */
export function ruleHtml(code: string): string {
  const findings = catalogue.findings.filter((finding) => finding.code === code);
  const tools = new Set(findings.flatMap(({ tools }) => tools));
  return ruleTemplate({
    code,
    meaning: proseHtml(catalogue.codes.find((known) => known.code === code)?.meaning ?? ""),
    summary: `${counted(findings.length, "finding")} in ${counted(tools.size, "tool")}`,
    findings: findingsHtml(findings, true),
  });
}
