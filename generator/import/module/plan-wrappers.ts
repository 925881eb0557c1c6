import { join, posix } from "node:path";
import type { Conventions } from "../../config/conventions.js";
import { namesOf } from "../../emit/names.js";
import { foldCase } from "../../ir/check-versions.js";
import type { Contract } from "../../ir/contract.js";
import type { SourceFile } from "../../load/source-file.js";
import { freeStubPath, usersOfTypes } from "../../stubs/folder.js";
import { renderFrame } from "../../stubs/render.js";
import { readSourceFiles } from "../../write/read-folder.js";
import type { SourceContext, ToolSource } from "../source.js";
import type { InspectedTool } from "./inspection.js";
import { renderWrapper } from "./render-wrapper.js";
import { reportLoss } from "./report.js";

/** The executors for a module's tools. One that a tool has already is left as it is. */
export function planWrappers(
  module: SourceFile,
  tools: InspectedTool[],
  { sources, config, folder: contracts }: SourceContext,
  { executorImports: imports }: Conventions,
): Pick<ToolSource, "files" | "findings"> {
  const { executors: path, generated, generatedPackage } = config;
  // Contracts that are written elsewhere, as for a comparison, are not this project's.
  if (!`${contracts}/`.startsWith(`${config.contracts}/`)) return { findings: [] };
  if (!path) {
    const message = "toolc.yaml has `executors: false`, so no executors are written.";
    const remedy = "Where you keep them, wrap each tool with a function of toolc/wrap.";
    return { findings: [reportLoss(module, "", { message, remedy })] };
  }

  const existing = readSourceFiles(join(sources.root, path), [join(sources.root, generated)]);
  const folder = { path, generated, generatedPackage, imports, files: existing };
  const users = usersOfTypes(folder);
  const executorOf = (name: string): string | undefined => users.get(namesOf(name).type)?.[0];

  const findings = tools.flatMap(({ name }) => {
    const file = executorOf(name);
    if (file === undefined || existing.get(file)?.includes("toolc/wrap")) return [];
    return reportLoss(module, name, {
      message: `${name} already has an executor, in ${posix.join(path, file)}, which is left as it is.`,
      remedy: "To call this module instead, delete that executor and the tool's contract, and import again.",
    });
  });

  const files = (written: readonly Contract[]): Map<string, string> => {
    const names = new Set(written.map(({ name }) => name));
    const added = tools
      .filter(({ name }) => names.has(name) && executorOf(name) === undefined)
      .map((tool) => ({ ...tool, names: namesOf(tool.name) }));
    const occupied = new Set([...existing.keys()].map(foldCase));
    // An index that exists is the user's, and `generate` knows how to add to it.
    const texts = existing.size === 0 && added.length > 0 ? renderFrame(folder, added) : [];
    for (const tool of added)
      texts.push([freeStubPath(tool, occupied), renderWrapper(folder, module.file, tool)]);
    return new Map(texts.map(([file, text]) => [posix.join(path, file), text]));
  };
  return { files, findings };
}
