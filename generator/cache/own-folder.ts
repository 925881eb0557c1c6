import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";

/** What `toolc serve` keeps in a project. */
export const OWN_FOLDER = ".toolc";

/** Makes a folder that git ignores, unless it is there. */
export function makeIgnoredFolder(folder: string): void {
  if (mkdirSync(folder, { recursive: true })) writeFileSync(join(folder, ".gitignore"), "*\n");
}
