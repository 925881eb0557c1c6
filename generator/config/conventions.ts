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

export interface ImportStyle {
  extension: ImportExtension;
  /** How a tool's module is loaded when it is first used. */
  loadsBy: "import" | "require";
}

const importing = (extension: ImportExtension): ImportStyle => ({ extension, loadsBy: "import" });

export const DEFAULT_IMPORTS = importing("js");

/** What generated code must suit in the project around it. */
export interface Conventions {
  /** In the generated folder. */
  imports: ImportStyle;
  /** Of the imports in the executors' folder. Absent where the project does not say. */
  executorExtension?: ImportExtension;
  runner?: TestRunner;
  /** Whether the generated folder's package has `type: module`. */
  isModule: boolean;
  findings: Finding[];
}

export function readConventions(sources: Sources, config: Config): Conventions {
  const findings: Finding[] = [];
  const runner = testRunnerOf(sources, config);
  const isModule = (folder: string): boolean => childOf(manifestsOf(sources, folder)[0], "type") === "module";
  const styleIn = (folder: string): ImportStyle | undefined => {
    if (config.importExtension) return importing(config.importExtension);
    const [file] = findUp(sources, folder, [...DENO_FILES, "tsconfig.json"]);
    if (file === undefined) return undefined;
    if (DENO_FILES.includes(posix.basename(file))) return importing("ts");
    const project = tsconfigFor(sources, file, `${folder}/index.ts`, findings);
    return project && styleFor(project.config.compilerOptions ?? {}, runner === "jest" && !isModule(folder));
  };
  return {
    imports: styleIn(config.generated) ?? DEFAULT_IMPORTS,
    executorExtension: config.executors ? styleIn(config.executors)?.extension : undefined,
    runner,
    isModule: isModule(config.generated),
    findings,
  };
}

function styleFor(options: TsConfigJson.CompilerOptions, isCommonJsWithJest: boolean): ImportStyle {
  const module = options.module?.toLowerCase() ?? "";
  const followsNode = /^node(1[6-9]|[2-9]\d|next)$/.test(options.moduleResolution?.toLowerCase() ?? module);
  // Here tsc leaves `import()` as it is, which jest runs only with a flag.
  if (followsNode && isCommonJsWithJest) return { extension: "none", loadsBy: "require" };
  if (options.rewriteRelativeImportExtensions) return importing("ts");
  if (followsNode) return importing(options.allowImportingTsExtensions ? "ts" : "js");
  // Node needs the extension in the ES modules that tsc writes. Turbopack and jest do not take .js for .ts.
  const isEmitted = options.outDir && !options.noEmit && !options.emitDeclarationOnly;
  return importing(isEmitted && module !== "commonjs" ? "js" : "none");
}
