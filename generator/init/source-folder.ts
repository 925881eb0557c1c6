import { dirname, resolve } from "node:path";
import type { TsConfigJson } from "get-tsconfig";
import { findUp } from "../config/find-up.js";
import { tsconfigFor } from "../config/tsconfig.js";
import type { Sources } from "../load/sources.js";

/** The settings for a folder's code, with `rootDir` as a path from the project's root. */
export function compilerOptionsFor(sources: Sources, folder: string): TsConfigJson.CompilerOptions {
  const [file] = findUp(sources, folder, ["tsconfig.json"]);
  // `generate` reports a tsconfig that cannot be read.
  const project = file && tsconfigFor(sources, file, `${folder}/index.ts`, []);
  if (!project) return {};
  const { rootDir, ...options } = project.config.compilerOptions ?? {};
  if (typeof rootDir !== "string") return options;
  return { ...options, rootDir: sources.nameOf(resolve(dirname(project.path), rootDir)) };
}

/** What the paths of new code start with. Code outside `rootDir` is an error to tsc. */
export function sourceFolder(sources: Sources): string {
  const { rootDir } = compilerOptionsFor(sources, ".");
  if (rootDir && !sources.isOutside(rootDir)) return `${rootDir}/`;
  return sources.exists("src") && sources.exists("tsconfig.json") ? "src/" : "";
}
