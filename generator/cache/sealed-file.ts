import { randomUUID } from "node:crypto";
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { digest } from "./digest.js";
import { makeIgnoredFolder } from "./own-folder.js";

/** Set by the build. It covers the runtime too, so no cache outlives a change of `GENERATED_FORMAT`. */
declare const TOOLC_SOURCE_HASH: string | undefined;

/** Run from its sources, toolc trusts only what the same process wrote. */
const BUILD = typeof TOOLC_SOURCE_HASH === "string" ? TOOLC_SOURCE_HASH : randomUUID();

/**
 * The file's first line. It fails to match where the rest is damaged or half written, or comes from another
 * project, another toolc or another Node, which may know other letters and patterns.
 */
function sealOf(root: string, body: Uint8Array): string {
  return `${digest(JSON.stringify([BUILD, process.version, root, digest(body)]))}\n`;
}

/** Undefined unless the file is there and whole. */
export function readSealed(root: string, file: string): Buffer | undefined {
  try {
    const bytes = readFileSync(file);
    const start = bytes.indexOf("\n") + 1;
    const body = bytes.subarray(start);
    return bytes.toString("utf8", 0, start) === sealOf(root, body) ? body : undefined;
  } catch {
    return undefined;
  }
}

export function writeSealed(root: string, file: string, body: Buffer): void {
  try {
    makeIgnoredFolder(dirname(file));
    // Always a new file: never through a link, nor into one that another run is writing.
    rmSync(file, { force: true });
    writeFileSync(file, Buffer.concat([Buffer.from(sealOf(root, body)), body]), { flag: "wx" });
  } catch {
    // The next run does the work again.
  }
}
