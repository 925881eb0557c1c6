import { existsSync } from "node:fs";
import { join } from "node:path";
import { Cache } from "./cache.js";
import { readSealed, writeSealed } from "./sealed-file.js";

/** A `node_modules` of our own making would have npm take the folder for a package. */
function cacheFile(root: string): string {
  const folder = existsSync(join(root, "node_modules")) ? "node_modules/.cache/toolc" : ".toolc-cache";
  return join(root, folder, "results");
}

/** Empty unless the file is there and whole. */
export function readCache(root: string, file = cacheFile(root)): Cache {
  const body = readSealed(root, file);
  return new Cache(body && new Map(JSON.parse(body.toString())));
}

export function writeCache(root: string, cache: Cache, file = cacheFile(root)): void {
  if (cache.hasChanged) writeSealed(root, file, Buffer.from(JSON.stringify([...cache.current])));
}
