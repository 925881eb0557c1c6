import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";

/** The files under a folder, hidden ones and `node_modules` apart, as sorted paths with `/` separators. */
function listFiles(directory: string, leftOut: readonly string[], isBehindLink = false): string[] {
  if (leftOut.includes(directory) || !existsSync(directory)) return [];
  return readdirSync(directory, { withFileTypes: true })
    .filter(({ name }) => !name.startsWith(".") && name !== "node_modules")
    .flatMap((entry) => {
      const path = join(directory, entry.name);
      const isLink = entry.isSymbolicLink();
      const target = isLink ? statSync(path, { throwIfNoEntry: false }) : entry;
      if (target?.isFile()) return entry.name;
      // One link deep, since links may form a loop.
      if (!target?.isDirectory() || (isLink && isBehindLink)) return [];
      return listFiles(path, leftOut, isLink || isBehindLink).map((file) => `${entry.name}/${file}`);
    })
    .sort();
}

/** The text of each source file, by default of TypeScript, under a folder, by path. A missing folder has none. */
export function readSourceFiles(
  directory: string,
  leftOut: readonly string[] = [],
  wanted = /\.[cm]?tsx?$/i,
): Map<string, string> {
  const paths = listFiles(directory, leftOut).filter((path) => wanted.test(path));
  return new Map(paths.map((path) => [path.normalize("NFC"), readFileSync(join(directory, path), "utf8")]));
}
