import { IDEMPOTENCY_CLASSES } from "../../../runtime/core/contract.js";
import overviewTemplate from "../../../templates/catalogue/overview.html.hbs";
import type { ToolEntry } from "../model.js";
import { catalogue } from "./data.js";
import { FACETS } from "./facets.js";
import { findingsHtml } from "./findings-view.js";
import { proseHtml } from "./prose.js";
import { listHref } from "./route.js";
import { CLASSES, counted, figure, linkTo } from "./wording.js";

const COSTLIEST = 8;

/** The project as a whole: what its tools may do, what a request costs, and what lint found. */
export function overviewHtml(): string {
  const { title, tools, providers, requests, findings } = catalogue;
  const classes = IDEMPOTENCY_CLASSES.map((id) => {
    const members = tools.filter(({ policy }) => policy.idempotency.class === id);
    const approval = members.filter(({ policy }) => policy.approval === "required").length;
    return { id, label: CLASSES[id], tools: figure(members.length), approval: figure(approval) };
  });
  const tokensOf = ({ shown }: ToolEntry): number => Math.max(...shown.map(({ tokens }) => tokens));
  const costliest = tools.toSorted((a, b) => tokensOf(b) - tokensOf(a)).slice(0, COSTLIEST);
  const general = findings.filter(({ tools }) => tools.length === 0);
  return overviewTemplate({
    title,
    summary: `${counted(tools.length, "tool")} for ${counted(providers.length, "provider")}, with ${counted(findings.length, "finding")}.`,
    classes,
    facets: facetTables(),
    requests: requests.map((request) => ({
      name: request.name,
      rows: request.providers.map(({ tokens, strict }, index) => ({
        provider: providers[index],
        tokens: figure(tokens),
        strict: strict !== undefined && `${figure(strict)} of ${figure(request.tools)}`,
        short: strict !== undefined && strict < request.tools,
      })),
    })),
    costliest: costliest.map((tool) => ({
      ...linkTo(tool.name, "model"),
      tokens: figure(tokensOf(tool)),
      share: Math.round((100 * tokensOf(tool)) / tokensOf(costliest[0] as ToolEntry)),
    })),
    codes: codeRows(),
    general: (general.length > 0 || findings.length === 0) && findingsHtml(general),
  });
}

/** The owners, backends and tags that there are, each a link to its tools. */
function facetTables(): object[] {
  return FACETS.filter(({ totals }) => totals.size > 0).map(({ key, plural, totals }) => ({
    id: plural.toLowerCase(),
    plural,
    values: [...totals].map(([value, total]) => ({
      value,
      href: listHref({ [key]: value }),
      about:
        key === "backend" && catalogue.tools.find(({ backend }) => backend?.name === value)?.backend?.kind,
      total: counted(total, "tool"),
    })),
  }));
}

/** Errors first, then the most frequent. */
function codeRows(): object[] {
  const rows = catalogue.codes.flatMap(({ code, meaning }) => {
    const found = catalogue.findings.filter((finding) => finding.code === code && finding.tools.length > 0);
    if (found.length === 0) return [];
    const error = found.some(({ severity }) => severity === "error");
    const tools = new Set(found.flatMap(({ tools }) => tools)).size;
    return {
      code,
      meaning: proseHtml(meaning),
      error,
      tools,
      href: listHref({ view: "rule", code }),
    };
  });
  return rows.sort((a, b) => Number(b.error) - Number(a.error) || b.tools - a.tools);
}
