// Builds dist/, unless it was built from the sources as they are now.
import { existsSync, mkdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { sourceHash } from "./source-hash.js";

const ABANDONED_LOCK_MS = 60_000;

const root = fileURLToPath(new URL("..", import.meta.url));
const stamp = join(root, "dist/.source-hash");
const lock = join(root, "node_modules/.toolc-build-lock");

/** Test files run side by side, and each asks for a build. */
async function takeLock() {
  while (!mkdirSync(lock, { recursive: true })) {
    const takenAt = statSync(lock, { throwIfNoEntry: false })?.mtimeMs ?? Date.now();
    if (Date.now() - takenAt > ABANDONED_LOCK_MS) return;
    await setTimeout(100);
  }
}

const digest = sourceHash();
const isFresh = () => existsSync(stamp) && readFileSync(stamp, "utf8") === digest;

if (!isFresh()) {
  await takeLock();
  try {
    if (!isFresh()) {
      const { build } = await import("tsdown");
      await build({ cwd: root, logLevel: "warn" });
      writeFileSync(stamp, digest);
    }
  } finally {
    rmSync(lock, { recursive: true, force: true });
  }
}
