import type { FileChange } from "../write/change.js";
import { type ExecutorFolder, type ExecutorUpdate, stubPath } from "./folder.js";
import { DEFAULT_CONTEXT, renderFrame, renderStub } from "./render.js";
import { mayLackConverters, mayNeedListing, suspectFiles } from "./screen.js";

/** What the contracts newly need of the user's executors, and what there no longer matches them. */
export async function planExecutors(
  folder: ExecutorFolder,
): Promise<{ changes: FileChange[]; reports: ExecutorUpdate["reports"] }> {
  const listed = folder.files.size === 0 ? start(folder) : await update(folder);
  const { texts, reports } = await withConverters(folder, listed);
  const changes = [...texts].map(([path, after]) => ({
    folder: folder.path,
    path,
    before: folder.files.get(path),
    after,
  }));
  return { changes, reports };
}

function start(folder: ExecutorFolder): ExecutorUpdate {
  const texts = new Map(renderFrame(folder, folder.tools));
  for (const tool of folder.tools) texts.set(stubPath(tool), renderStub(folder, tool, DEFAULT_CONTEXT));
  return { texts, reports: [] };
}

async function update(folder: ExecutorFolder): Promise<ExecutorUpdate> {
  const suspects = suspectFiles(folder);
  if (suspects.length === 0 && !mayNeedListing(folder)) return { texts: new Map(), reports: [] };
  const { reconcile } = await import("./reconcile.js");
  return reconcile(folder, suspects);
}

async function withConverters(folder: ExecutorFolder, listed: ExecutorUpdate): Promise<ExecutorUpdate> {
  const tools = mayLackConverters(folder, listed.texts);
  if (tools.length === 0) return listed;
  const { addConverters } = await import("./add-converters.js");
  return addConverters(folder, tools, listed);
}
