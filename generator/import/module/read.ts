import { readConventions } from "../../config/conventions.js";
import { UsageError } from "../../diagnostics/usage-error.js";
import type { ImportRequest, SourceContext, ToolSource } from "../source.js";
import { readToolList } from "../tool-list.js";
import { planWrappers } from "./plan-wrappers.js";
import { reportFailure, reportLosses, reportNoTools, reportSkipped } from "./report.js";
import { runModule } from "./run-module.js";

/** Runs a module, and gives each tool that it exports a contract and an executor that calls it. */
export async function readModule(request: ImportRequest, context: SourceContext): Promise<ToolSource> {
  if (request.context?.length)
    throw new UsageError("--context is for tools with a backend. A module's tools get the context itself.");
  const { sources, config } = context;
  const module = sources.open(sources.nameOf(request.file ?? ""));
  const conventions = readConventions(sources, config);
  const inspection = await runModule(sources, module.file, conventions.isModule);
  if ("failure" in inspection) return { tools: [], findings: [reportFailure(module, inspection.failure)] };

  const { only = [] } = request;
  const isWanted = ({ name }: { name: string }): boolean => only.length === 0 || only.includes(name);
  const skipped = inspection.skipped.filter(isWanted).map((one) => reportSkipped(module, one));
  if (inspection.tools.length === 0) return { tools: [], findings: [...skipped, reportNoTools(module)] };

  const entries = inspection.tools.map(({ name, entry }) => ({ name, ...entry }));
  const list = readToolList(sources.add(`${module.file} (as JSON)`, JSON.stringify(entries, null, 2)));
  // Of two tools with one name, the first is imported.
  const byName = new Map(inspection.tools.toReversed().map((tool) => [tool.name, tool]));
  const wanted = [...byName.values()].filter(isWanted).reverse();
  const { files, findings } = planWrappers(module, wanted, context, conventions);
  return {
    tools: list.tools.map((tool) => ({ ...tool, keys: byName.get(tool.name.value)?.keys })),
    findings: [...skipped, ...list.findings, ...reportLosses(module, wanted), ...findings],
    files,
  };
}
