import { dirname, join, resolve } from "node:path";
import type { Sources } from "../load/sources.js";

/** The files with these names in a folder and above it, nearest first. They may lie above the project's root. */
export function* findUp(
  sources: Sources,
  folder: string,
  names: readonly string[],
): Generator<string, undefined> {
  for (let path = resolve(sources.root, folder); ; path = dirname(path)) {
    yield* names.map((name) => sources.nameOf(join(path, name))).filter((file) => sources.exists(file));
    if (path === dirname(path)) return;
  }
}
