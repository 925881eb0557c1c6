import { pointerKeys } from "../../runtime/core/json.js";
import type { Origin } from "../../runtime/core/schema.js";
import type { Finding } from "../diagnostics/diagnostic.js";
import { below, error } from "../diagnostics/finding.js";
import { loadTool } from "../import/import-tool.js";
import { type Draft, siteOf } from "../import/repair.js";
import { type ListedTool, readToolList } from "../import/tool-list.js";
import { SourceFile } from "../load/source-file.js";
import type { Sources } from "../load/sources.js";
import { Places } from "./places.js";
import type { ToolSource } from "./tool.js";

/** What the importer says of a list, as far as it concerns somebody who is not importing. */
const PASSED_OVER = new Set(["not-a-function", "text-cut-by-comment"]);

/** Reads each tool of a list as a contract. One that is malformed is named, and the others are kept. */
export function readList(
  sources: Sources,
  file: string,
): { tools: ToolSource[]; names: string[]; findings: Finding[] } {
  const list = readToolList(sources.open(file));
  const findings = list.findings.filter(({ code }) => !PASSED_OVER.has(code)).map(reword);
  const tools: ToolSource[] = [];
  const names = new Set<string>();
  for (const listed of list.tools) {
    const { value: name, at } = listed.name;
    if (names.has(name)) {
      const message = `${name} was not linted. The list has an earlier tool of this name.`;
      findings.push(error("not-linted", at, message, "Rename or remove one of the two."));
      continue;
    }
    names.add(name);
    const { result, findings: said } = loadTool(listed, (draft) => SourceFile.holding("tool.yaml", draft));
    if (!result) {
      findings.push(...said.map(reword));
      continue;
    }
    const places = new Places(sources, result.source, (place) => relocate(place, listed, result.draft));
    tools.push({
      contract: result.contract,
      places,
      listed: { ...listed, mends: said },
    });
  }
  return { tools, names: [...names], findings };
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
