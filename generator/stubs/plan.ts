import { posix } from "node:path";
import type { Diagnostic } from "../diagnostics/diagnostic.js";
import { needsExecutor } from "../emit/summary.js";
import type { FileChange } from "../write/change.js";
import { type ExecutorFolder, type ExecutorUpdate, stubPath } from "./folder.js";
import { defaultContext, renderFrame, renderStub } from "./render.js";
import {
  mayHaveStaleImports,
  mayLackConverters,
  mayMismatchBackend,
  mayNeedListing,
  suspectFiles,
} from "./screen.js";

/** What the contracts newly need of the user's executors, and what there no longer matches them. */
export async function planExecutors(
  folder: ExecutorFolder,
): Promise<{ changes: FileChange[]; reports: ExecutorUpdate["reports"] }> {
  const suited = await withSuitedImports(folder);
  const current = { ...folder, files: new Map([...folder.files, ...suited]) };
  const listed = folder.files.size === 0 ? start(folder) : await update(current);
  const { texts, reports } = await withConverters(current, await withBackends(current, listed));
  const changes = [...new Map([...suited, ...texts])].map(([path, after]) => ({
    folder: folder.path,
    path,
    before: folder.files.get(path),
    after,
  }));
  return { changes, reports: [...explainImports(folder, [...suited.keys()]), ...reports] };
}

/** These files are the user's, and the choice may be wrong for a build that toolc cannot see. */
function explainImports({ path, imports, generatedPackage }: ExecutorFolder, files: string[]): Diagnostic[] {
  const [first] = files;
  if (first === undefined) return [];
  const ending = imports?.extension === "none" ? "have no extension" : `end in .${imports?.extension}`;
  const reasons = [
    imports && `Relative ones ${ending}, because ${imports.reason}.`,
    generatedPackage && `Generated code comes from ${generatedPackage}, because of \`generatedPackage\`.`,
  ];
  const others = files.length > 1 ? ` and ${files.length - 1} more` : "";
  return [
    {
      code: "imports-rewritten",
      severity: "warning",
      message: [`\`generate\` rewrites imports in this file${others}.`, ...reasons].filter(Boolean).join(" "),
      remedy: "If your build needs another ending, set `importExtension` in toolc.yaml to js, ts or none.",
      file: posix.join(path, first),
      line: 1,
      column: 1,
      sourceLine: "",
    },
  ];
}

async function withSuitedImports(folder: ExecutorFolder): Promise<Map<string, string>> {
  if (!mayHaveStaleImports(folder)) return new Map();
  const { updateImports } = await import("./update-imports.js");
  return updateImports(folder);
}

function start(folder: ExecutorFolder): ExecutorUpdate {
  const tools = folder.tools.filter(needsExecutor);
  const texts = new Map(renderFrame(folder, tools));
  for (const tool of tools) texts.set(stubPath(tool), renderStub(folder, tool, defaultContext(folder)));
  return { texts, reports: [] };
}

async function update(folder: ExecutorFolder): Promise<ExecutorUpdate> {
  const suspects = suspectFiles(folder);
  if (suspects.length === 0 && !mayNeedListing(folder)) return { texts: new Map(), reports: [] };
  const { reconcile } = await import("./reconcile.js");
  return reconcile(folder, suspects);
}

async function withBackends(folder: ExecutorFolder, listed: ExecutorUpdate): Promise<ExecutorUpdate> {
  const tools = mayMismatchBackend(folder, listed.texts);
  if (tools.length === 0) return listed;
  const { matchBackends } = await import("./match-backends.js");
  return matchBackends(folder, tools, listed);
}

async function withConverters(folder: ExecutorFolder, listed: ExecutorUpdate): Promise<ExecutorUpdate> {
  const tools = mayLackConverters(folder, listed.texts);
  if (tools.length === 0) return listed;
  const { addConverters } = await import("./add-converters.js");
  return addConverters(folder, tools, listed);
}
