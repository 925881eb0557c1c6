import { execFileSync } from "node:child_process";
import { mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

/** Packs the package once, for every test file. */
export function setup(project) {
  const folder = mkdtempSync(join(tmpdir(), "toolc-pack-"));
  const cwd = join(import.meta.dirname, "../..");
  execFileSync("npm", ["pack", "--silent", "--pack-destination", folder], { cwd });
  project.provide("tarball", join(folder, readdirSync(folder)[0]));
  return () => rmSync(folder, { recursive: true });
}
