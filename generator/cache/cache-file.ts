import { randomUUID } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Cache } from "./cache.js";
import { digest } from "./digest.js";

/** Set by the build. It covers the runtime too, so no cache outlives a change of `GENERATED_FORMAT`. */
declare const TOOLC_SOURCE_HASH: string | undefined;

/** Run from its sources, toolc trusts only what the same process wrote. */
const BUILD = typeof TOOLC_SOURCE_HASH === "string" ? TOOLC_SOURCE_HASH : randomUUID();
const FILE = "results";

/** A `node_modules` of our own making would have npm take the folder for a package. */
function cacheFolder(root: string): string {
  return join(root, existsSync(join(root, "node_modules")) ? "node_modules/.cache/toolc" : ".toolc-cache");
}

/**
 * The file's first line. It fails to match where the rest is damaged or half written, or comes from another
 * project, another toolc or another Node, which may know other letters and patterns.
 */
function sealOf(root: string, body: Uint8Array): string {
  return `${digest(JSON.stringify([BUILD, process.version, root, digest(body)]))}\n`;
}

/** Empty unless the file is there and whole. */
export function readCache(root: string): Cache {
  try {
    const bytes = readFileSync(join(cacheFolder(root), FILE));
    const start = bytes.indexOf("\n") + 1;
    const body = bytes.subarray(start);
    const isWhole = bytes.toString("utf8", 0, start) === sealOf(root, body);
    return new Cache(isWhole ? new Map(JSON.parse(body.toString())) : undefined);
  } catch {
    return new Cache();
  }
}

export function writeCache(root: string, cache: Cache): void {
  if (!cache.hasChanged) return;
  const folder = cacheFolder(root);
  const body = Buffer.from(JSON.stringify([...cache.current]));
  try {
    if (mkdirSync(folder, { recursive: true })) writeFileSync(join(folder, ".gitignore"), "*\n");
    // Always a new file: never through a link, nor into one that another run is writing.
    rmSync(join(folder, FILE), { force: true });
    writeFileSync(join(folder, FILE), Buffer.concat([Buffer.from(sealOf(root, body)), body]), { flag: "wx" });
  } catch {
    // The next build does the work again.
  }
}
