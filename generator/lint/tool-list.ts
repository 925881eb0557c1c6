import { pointerKeys } from "../../runtime/core/json.js";
import type { Origin } from "../../runtime/core/schema.js";
import type { Config } from "../config/config.js";
import type { Finding } from "../diagnostics/diagnostic.js";
import { below, error } from "../diagnostics/finding.js";
import { compareText } from "../diagnostics/locate.js";
import { loadTool } from "../import/import-tool.js";
import { type Draft, siteOf } from "../import/repair.js";
import { type ListedTool, readToolList } from "../import/tool-list.js";
import { SourceFile } from "../load/source-file.js";
import type { Sources } from "../load/sources.js";
import type { Target } from "./model.js";
import { Places } from "./places.js";
import { readTools, type ToolSource } from "./tool.js";

/**
 * A list as the contracts that import would make of it, which is all that rules see. A tool that is malformed is
 * named, and the others are kept.
 */
export function listTarget(sources: Sources, config: Config, before: Finding[], file: string): Target {
  const list = readToolList(sources.open(file));
  const findings = [...before, ...list.findings.filter(({ code }) => code !== "not-a-function").map(reword)];
  const contracts: ToolSource[] = [];
  const byName = new Map<string, ListedTool>();
  const locators = new Map<string, (at: Origin) => Origin>();
  for (const listed of list.tools) {
    const { value: name, at } = listed.name;
    if (byName.has(name)) {
      const message = `${name} was not linted. The list has an earlier tool of this name.`;
      findings.push(error("not-linted", at, message, "Rename or remove one of the two."));
      continue;
    }
    byName.set(name, listed);
    const { result, findings: said } = loadTool(listed, (draft) =>
      SourceFile.holding(`tool-${byName.size}`, draft),
    );
    if (!result) {
      for (const finding of said) findings.push(reword(finding));
      continue;
    }
    locators.set(result.source.file, (place) => relocate(place, listed, result.draft));
    contracts.push({ contract: result.contract, places: new Places(sources, result.source), mends: said });
  }
  // In a project's order, which decides the tool that a finding about two of them is shown at.
  const tools = readTools(contracts.sort((a, b) => compareText(a.contract.name, b.contract.name)));
  // The sets are of the project's tools, not of a list that is linted beside them.
  const lint = { ...config.lint, sets: undefined };
  return {
    set: { sources, config: { ...config, lint }, tools, names: new Set(byName.keys()) },
    source: file,
    findings,
    asked: new Set(tools),
    selects: (other) => other === file,
    covers: () => true,
    locate: (at) => locators.get(at.file)?.(at) ?? at,
    listed: byName,
  };
}

function reword(finding: Finding): Finding {
  const [message, remedy] = [finding.message, finding.remedy].map((text) =>
    text.replace("was not imported", "was not linted").replace(/(?<=to |and )import\b/, "lint"),
  ) as [string, string];
  return { ...finding, code: finding.code === "not-imported" ? "not-linted" : finding.code, message, remedy };
}

function relocate({ pointer }: Origin, listed: ListedTool, draft: Draft): Origin {
  const { name, description, title, annotations, input } = listed;
  const [key] = pointerKeys(pointer);
  if (key === "output" || (key === "input" && input)) return siteOf(draft, pointer).at;
  if (key === "purpose") return (description ?? title ?? name).at;
  return key === "idempotency" && annotations ? below(annotations.at, "readOnlyHint") : name.at;
}
