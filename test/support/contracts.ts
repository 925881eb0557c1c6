import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { loadConfig } from "../../generator/config/config.js";
import { toDiagnostics } from "../../generator/diagnostics/locate.js";
import { readDestination } from "../../generator/import/destination.js";
import { planImport } from "../../generator/import/plan-import.js";
import { readToolList } from "../../generator/import/tool-list.js";
import { loadProject } from "../../generator/ir/load-project.js";
import { Sources } from "../../generator/load/sources.js";

const repository = fileURLToPath(new URL("../..", import.meta.url));
const nowhere = join(repository, "test", "no-such-project");

const textOf = (content) => (typeof content === "string" ? content : JSON.stringify(content, null, 2));

/** Loads the project in a folder; by default, the example. */
export async function loadFolder(root = repository, overlay = new Map()) {
  const sources = new Sources(root, overlay);
  const { config, findings } = loadConfig(sources);
  const project = await loadProject(sources, config);
  const diagnostics = toDiagnostics([...findings, ...project.findings], sources);
  return { tools: project.tools, config, sources, diagnostics };
}

/** Loads `{ path: content }` as a project, in memory. Content that is not text is written as JSON. */
export function loadFiles(files) {
  return loadFolder(
    nowhere,
    new Map(Object.entries(files).map(([path, content]) => [path, textOf(content)])),
  );
}

/** Imports a tool list (a value, or the text of `file`) and loads the contracts, in memory. */
export async function importTools(list, file = "tools.json") {
  const sources = new Sources(nowhere, new Map([[file, textOf(list)]]));
  const plan = planImport(
    sources,
    readToolList(sources.open(file)),
    readDestination(sources, "contracts"),
    loadConfig(sources).config,
  );
  const loaded = plan.files.size > 0 ? await loadFolder(nowhere, plan.files) : { tools: [], diagnostics: [] };
  const diagnostics = [...toDiagnostics(plan.findings, sources), ...loaded.diagnostics];
  return { tools: loaded.tools, files: plan.files, diagnostics };
}
