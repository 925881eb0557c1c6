import { posix } from "node:path";
import type { TsConfigJson } from "get-tsconfig";
import { childOf } from "../../runtime/core/json.js";
import type { Finding } from "../diagnostics/diagnostic.js";
import type { Sources } from "../load/sources.js";
import type { Config, ImportExtension, TestRunner } from "./config.js";
import { findUp } from "./find-up.js";
import { manifestsOf, testRunnerOf } from "./manifest.js";
import { tsconfigFor } from "./tsconfig.js";

export const DENO_FILES = ["deno.json", "deno.jsonc"];

/** What generated code must suit in the project around it. */
export interface Conventions {
  /** Of the imports in the generated folder. */
  extension: ImportExtension;
  /** Of those in the executors' folder. Absent where the project does not say. */
  executorExtension?: ImportExtension;
  runner?: TestRunner;
  /** Whether the generated folder's package has `type: module`. */
  isModule: boolean;
  findings: Finding[];
}

export function readConventions(sources: Sources, config: Config): Conventions {
  const findings: Finding[] = [];
  const extensionIn = (folder: string): ImportExtension | undefined => {
    if (config.importExtension) return config.importExtension;
    const [file] = findUp(sources, folder, [...DENO_FILES, "tsconfig.json"]);
    if (file === undefined) return undefined;
    if (DENO_FILES.includes(posix.basename(file))) return "ts";
    const project = tsconfigFor(sources, file, `${folder}/index.ts`, findings);
    return project && extensionFor(project.config.compilerOptions ?? {});
  };
  return {
    extension: extensionIn(config.generated) ?? "js",
    executorExtension: config.executors ? extensionIn(config.executors) : undefined,
    runner: testRunnerOf(sources, config),
    isModule: childOf(manifestsOf(sources, config.generated)[0], "type") === "module",
    findings,
  };
}

function extensionFor(options: TsConfigJson.CompilerOptions): ImportExtension {
  if (options.rewriteRelativeImportExtensions) return "ts";
  const module = options.module?.toLowerCase() ?? "";
  if (/^node(1[6-9]|[2-9]\d|next)$/.test(options.moduleResolution?.toLowerCase() ?? module))
    return options.allowImportingTsExtensions ? "ts" : "js";
  // Node needs the extension in the ES modules that tsc writes. Turbopack and jest do not take .js for .ts.
  const isEmitted = options.outDir && !options.noEmit && !options.emitDeclarationOnly;
  return isEmitted && module !== "commonjs" ? "js" : "none";
}
