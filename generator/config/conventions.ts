import { posix } from "node:path";
import type { TsConfigJson } from "get-tsconfig";
import { childOf, type Json } from "../../runtime/core/json.js";
import type { Finding } from "../diagnostics/diagnostic.js";
import type { Sources } from "../load/sources.js";
import type { Config, ImportExtension, TestRunner } from "./config.js";
import { findUp } from "./find-up.js";
import { type JestSettings, jestSettingsOf } from "./jest.js";
import { dependsOn, manifestsOf, testRunnerOf } from "./manifest.js";
import { tsconfigFor } from "./tsconfig.js";

export const DENO_FILES = ["deno.json", "deno.jsonc"];

export interface ImportStyle {
  extension: ImportExtension;
  /** How a tool's module is loaded when it is first used. */
  loadsBy: "import" | "require";
}

const DEFAULT_IMPORTS: ImportStyle = { extension: "js", loadsBy: "import" };

export interface ExtensionChoice {
  extension: ImportExtension;
  /** Follows "because" in a message. */
  reason: string;
}

const METRO_PACKAGES = ["expo", "react-native", "metro"];
const JEST_REASON = "jest does not take .js for .ts";

/** What generated code must suit in the project around it. */
export interface Conventions {
  /** In the generated folder. */
  imports: ImportStyle;
  /** In the executors' folder. Absent where the project does not say. */
  executorImports?: ExtensionChoice;
  runner?: TestRunner;
  /** Where the runner is jest. */
  jest?: JestSettings;
  /** Whether the generated folder's package has `type: module`. */
  isModule: boolean;
  findings: Finding[];
}

export function readConventions(sources: Sources, config: Config): Conventions {
  const { importExtension, generated, executors } = config;
  const findings: Finding[] = [];
  const runner = testRunnerOf(sources, config);
  // `importExtension` is the way round a tsconfig that cannot be read.
  const around = (folder: string): Surroundings =>
    surroundingsOf(sources, folder, runner, importExtension ? [] : findings);
  const choiceFor = (project: Surroundings): ExtensionChoice | undefined =>
    importExtension ? { extension: importExtension, reason: "toolc.yaml says so" } : extensionFor(project);
  const project = around(generated);
  return {
    imports: {
      extension: choiceFor(project)?.extension ?? DEFAULT_IMPORTS.extension,
      loadsBy: needsRequire(project) ? "require" : "import",
    },
    executorImports: executors ? choiceFor(around(executors)) : undefined,
    runner,
    jest: project.jest,
    isModule: project.isModule,
    findings,
  };
}

/** What lies around a folder of code. */
interface Surroundings {
  isDeno: boolean;
  /** Absent where there is no tsconfig that can be read. */
  options?: TsConfigJson.CompilerOptions;
  /** Whether tsc writes JavaScript. */
  emits: boolean;
  /** The nearest package.json. */
  manifest?: Json;
  isModule: boolean;
  hasTsNode: boolean;
  runner?: TestRunner;
  jest?: JestSettings;
}

function surroundingsOf(
  sources: Sources,
  folder: string,
  runner: TestRunner | undefined,
  findings: Finding[],
): Surroundings {
  const manifests = manifestsOf(sources, folder);
  const [file] = findUp(sources, folder, [...DENO_FILES, "tsconfig.json"]);
  const isDeno = file !== undefined && DENO_FILES.includes(posix.basename(file));
  const tsconfig = file && !isDeno ? tsconfigFor(sources, file, `${folder}/index.ts`, findings) : undefined;
  const options = tsconfig && (tsconfig.config.compilerOptions ?? {});
  const hasBuild = file !== undefined && sources.exists(posix.join(file, "../tsconfig.build.json"));
  return {
    isDeno,
    options,
    emits: hasBuild || (options !== undefined && !options.noEmit && !options.emitDeclarationOnly),
    manifest: manifests[0],
    isModule: childOf(manifests[0], "type") === "module",
    hasTsNode: manifests.some((one) => dependsOn(one, "ts-node") || dependsOn(one, "ts-node-dev")),
    runner,
    jest: runner === "jest" ? jestSettingsOf(sources, folder) : undefined,
  };
}

export function followsNode({ module, moduleResolution }: TsConfigJson.CompilerOptions): boolean {
  return /^node(1[6-9]|[2-9]\d|next)$/i.test(moduleResolution ?? module ?? "");
}

/** Here tsc leaves `import()` as it is, which jest runs only with a flag. */
function needsRequire({ options = {}, isModule, jest }: Surroundings): boolean {
  return followsNode(options) && !isModule && jest !== undefined && !jest.isEsm;
}

/** Node needs `.js` in what tsc writes, and most tools take it for `.ts`. So it goes only for one that does not. */
function extensionFor(project: Surroundings): ExtensionChoice | undefined {
  const { options = {}, manifest, isModule, emits, jest } = project;
  const choose = (extension: ImportExtension, reason: string): ExtensionChoice => ({ extension, reason });
  if (project.isDeno) return choose("ts", "this is a Deno project");
  if (needsRequire(project)) return choose("none", JEST_REASON);
  if (options.rewriteRelativeImportExtensions)
    return choose("ts", "the tsconfig has `rewriteRelativeImportExtensions`");
  if (options.allowImportingTsExtensions && (followsNode(options) || project.runner === "node"))
    return choose("ts", "the tsconfig has `allowImportingTsExtensions`");
  if (followsNode(options)) return choose("js", "the tsconfig follows Node's rules for modules");

  const hasNextPlugin = Array.isArray(options.plugins) && options.plugins.some((one) => one?.name === "next");
  if (hasNextPlugin || dependsOn(manifest, "next"))
    return choose("none", "Next.js does not take .js for .ts");
  if (METRO_PACKAGES.some((name) => dependsOn(manifest, name)))
    return choose("none", "Metro does not take .js for .ts");
  if (options.jsx && !emits && options.moduleResolution?.toLowerCase() === "bundler")
    return choose("none", "the tsconfig is like that of Next.js, which does not take .js for .ts");

  const module = options.module?.toLowerCase();
  if (isModule && emits && module !== "commonjs")
    return choose("js", "Node needs that in the ES modules that tsc writes");
  if (jest && !jest.mapsJs) return choose("none", JEST_REASON);
  if (project.hasTsNode && module === "commonjs") return choose("none", "ts-node does not take .js for .ts");
  return project.options && choose("js", "nothing that toolc knows in this project needs another ending");
}
