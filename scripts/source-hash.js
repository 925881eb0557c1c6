import { createHash } from "node:crypto";
import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const SOURCES = [
  "generator",
  "runtime",
  "templates",
  "scripts",
  "package.json",
  "package-lock.json",
  "tsdown.config.ts",
];

const root = fileURLToPath(new URL("..", import.meta.url));

function hashInto(hash, path) {
  const file = join(root, path);
  if (!statSync(file).isDirectory()) return hash.update(path).update(readFileSync(file));
  for (const name of readdirSync(file).sort()) hashInto(hash, `${path}/${name}`);
}

/** Stands for all that goes into dist/, the versions of the bundled libraries included. */
export function sourceHash() {
  const hash = createHash("sha256");
  for (const source of SOURCES) hashInto(hash, source);
  return hash.digest("hex");
}
