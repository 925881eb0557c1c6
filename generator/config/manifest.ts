import { childOf, type Json } from "../../runtime/core/json.js";
import type { Sources } from "../load/sources.js";
import type { Config, TestRunner } from "./config.js";
import { findUp } from "./find-up.js";

/** Each package.json in a folder and above it, nearest first: a workspace's root may hold the tools of all. */
export function manifestsOf(sources: Sources, folder: string): (Json | undefined)[] {
  return [...findUp(sources, folder, ["package.json"])].map((file) => sources.open(file).parsed.value);
}

export function dependsOn(manifest: Json | undefined, name: string): boolean {
  return ["dependencies", "devDependencies"].some(
    (key) => childOf(childOf(manifest, key), name) !== undefined,
  );
}

/** The runner that the generated tests are written for, if there are to be any. */
export function testRunnerOf(sources: Sources, { tests, generated }: Config): TestRunner | undefined {
  if (tests !== true) return tests || undefined;
  for (const manifest of manifestsOf(sources, generated)) {
    if (dependsOn(manifest, "vitest")) return "vitest";
    if (dependsOn(manifest, "jest")) return "jest";
    // Node's own runner is no dependency.
    if (/\s--test(\s|$)/.test(String(childOf(childOf(manifest, "scripts"), "test")))) return "node";
  }
  return "vitest";
}
