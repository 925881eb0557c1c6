import { posix, resolve } from "node:path";
import type { JsonObject } from "../../runtime/core/json.js";
import { configFile, type EmitterSettings } from "../config/config.js";
import type { Diagnostic, Finding } from "../diagnostics/diagnostic.js";
import { error, placeIn } from "../diagnostics/finding.js";
import type { Emitter, Ir } from "../emit/emitter.js";
import type { EmittedFile } from "../emit/file.js";
import { emitPythonClient, emitPythonExecutors } from "../emit/python/emit.js";
import { checkModuleNames } from "../emit/python/names.js";
import { foldCase } from "../ir/check-versions.js";
import { importUserModule } from "../load/user-module.js";
import type { FileChange } from "../write/change.js";
import { isPlainPath, planListed } from "../write/listed.js";
import type { Project } from "./project.js";

export interface Plan {
  changes: FileChange[];
  reports: (Finding | Diagnostic)[];
}

/** What the Python emitters and the project's own would change. */
export async function planOtherOutputs(project: Project, ir: Ir): Promise<Plan> {
  const { sources, config } = project;
  const outputs: [folder: string, files: EmittedFile[]][] = [];
  const reports: Plan["reports"] = [];
  for (const [backend, settings] of Object.entries(config.backends)) {
    if (!("python" in settings)) continue;
    reports.push(...checkModuleNames(ir, backend));
    outputs.push([settings.python, emitPythonExecutors(ir, { backend })]);
  }
  if (config.python.client) {
    reports.push(...checkModuleNames(ir));
    outputs.push([config.python.client, emitPythonClient(ir)]);
  }
  for (const [index, settings] of config.emitters.entries()) {
    const emitted = await runEmitter(project, ir, settings);
    const at = placeIn(configFile(sources), "emitters", index, "module");
    if ("fault" in emitted)
      reports.push(error("emitter-failed", at, `${settings.module} ${emitted.fault}`, emitted.remedy));
    else outputs.push([settings.out, emitted]);
  }
  const plans = outputs.map(([folder, files]) => planListed(sources.root, folder, files));
  return {
    changes: plans.flatMap(({ changes }) => changes),
    reports: [...reports, ...plans.flatMap(({ diagnostics }) => diagnostics)],
  };
}

async function runEmitter(
  { sources }: Project,
  ir: Ir,
  { module, options = {} }: EmitterSettings,
): Promise<EmittedFile[] | { fault: string; remedy: string }> {
  if (!sources.exists(posix.normalize(module)))
    return { fault: "is not there.", remedy: "Give its path from the project's root, with its extension." };
  let files: unknown;
  try {
    const { default: outer } = await importUserModule(resolve(sources.root, module));
    // A module that is compiled to CommonJS has its default export one level down.
    const emit: Emitter = Object(outer).default ?? outer;
    if (typeof emit !== "function")
      return { fault: "has no function as its default export.", remedy: "Export an `Emitter`." };
    // A copy, since the cache and the other emitters share the original.
    files = await emit(JSON.parse(JSON.stringify(ir)), options as JsonObject);
  } catch (thrown) {
    return {
      fault: `threw ${Object(thrown).stack?.split("\n", 2).join(" ") ?? thrown}`,
      remedy: "Correct it.",
    };
  }
  const remedy =
    "Return a list of { path, text }, each with a path of its own inside `out`, such as tools/list.go.";
  if (!Array.isArray(files)) return { fault: "returned no list.", remedy };
  const seen = new Set<string>();
  for (const file of files) {
    const { path, text } = Object(file);
    if (
      typeof path !== "string" ||
      typeof text !== "string" ||
      !isPlainPath(path) ||
      seen.has(foldCase(path))
    )
      return {
        fault: `returned a file that cannot be written, with the path ${JSON.stringify(path)}.`,
        remedy,
      };
    seen.add(foldCase(path));
  }
  const folders = [...seen].flatMap((path) =>
    [...path.matchAll(/\//g)].map(({ index }) => path.slice(0, index)),
  );
  const both = folders.find((folder) => seen.has(folder));
  return both ? { fault: `returned ${both} both as a file and as a folder.`, remedy } : files;
}
