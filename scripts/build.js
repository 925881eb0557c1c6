// Builds dist/, unless it was built from the sources as they are now.
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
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
const ABANDONED_LOCK_MS = 60_000;

const root = fileURLToPath(new URL("..", import.meta.url));
const stamp = join(root, "dist/.source-hash");
const lock = join(root, "node_modules/.toolc-build-lock");

function hashInto(hash, path) {
  if (!statSync(path).isDirectory()) return hash.update(path).update(readFileSync(path));
  for (const name of readdirSync(path).sort()) hashInto(hash, join(path, name));
}

/** Test files run side by side, and each asks for a build. */
async function takeLock() {
  while (!mkdirSync(lock, { recursive: true })) {
    const takenAt = statSync(lock, { throwIfNoEntry: false })?.mtimeMs ?? Date.now();
    if (Date.now() - takenAt > ABANDONED_LOCK_MS) return;
    await setTimeout(100);
  }
}

const hash = createHash("sha256");
for (const source of SOURCES) hashInto(hash, join(root, source));
const digest = hash.digest("hex");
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
