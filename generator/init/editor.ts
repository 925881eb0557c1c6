import { existsSync } from "node:fs";
import { dirname, join, relative, sep } from "node:path";

/**
 * The comment by which editors find the JSON Schema of a file. It points into the installed package, so it
 * works offline and follows upgrades. Both paths are absolute.
 */
export function editorComment(root: string, file: string, schema: "contract" | "toolc"): string {
  const path = join(installedPackage(root), "schemas", `${schema}.schema.json`);
  return `yaml-language-server: $schema=${relative(dirname(file), path).split(sep).map(encodeURIComponent).join("/")}`;
}

/** Where toolc is, in a workspace that hoists it, or else where `npm install` will put it. */
function installedPackage(root: string): string {
  const inside = (folder: string): string => join(folder, "node_modules", "toolc");
  for (let folder = root; folder !== dirname(folder); folder = dirname(folder)) {
    if (existsSync(inside(folder))) return inside(folder);
  }
  return inside(root);
}
