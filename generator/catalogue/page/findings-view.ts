import findingsTemplate from "../../../templates/catalogue/findings.html.hbs";
import type { FindingEntry } from "../model.js";
import { proseHtml } from "./prose.js";

export function findingsHtml(findings: readonly FindingEntry[]): string {
  return findingsTemplate({
    findings: findings.map((finding) => ({
      ...finding,
      message: proseHtml(finding.message),
      remedy: proseHtml(finding.remedy),
    })),
  });
}
